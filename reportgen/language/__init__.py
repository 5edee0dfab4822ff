"""Numbers, names and conditions as plain text in one language, for prose, tables and figures."""
