"""A clustering's words, tables and figures."""
