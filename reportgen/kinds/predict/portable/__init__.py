"""Plain functions that the product runs, and that reproduce.py prints as they are."""
