"""The words, tables and files that set the parts side by side."""
