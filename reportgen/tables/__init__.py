"""From a file as its user saved it to a typed table, with a record of each decision."""
