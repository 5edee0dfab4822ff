"""The kind `forecast`: what comes next in a series."""
