"""Words, tables and figures, made from the record alone."""
