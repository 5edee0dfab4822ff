"""A forecast's words, tables and figures."""
