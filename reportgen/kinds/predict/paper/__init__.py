"""A prediction's words, tables and figures. These need its record, and no data."""
