"""Splits the rows, tunes every model on the same folds, and chooses one."""
