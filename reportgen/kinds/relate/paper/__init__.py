"""Words, tables, figures and files, made from the record alone."""
