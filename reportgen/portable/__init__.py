"""Plain functions that the product runs, and that reproduction scripts print as they are.

They import only each other and public libraries.
"""
