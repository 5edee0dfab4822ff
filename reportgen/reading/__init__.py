"""From a file as its user saved it to a typed table, with a record of each decision.

`files` gives a grid of cells, `layout` finds the table in it, and `cells` types each column.
"""
