"""Finds the table among a file's cells: its header, its samples, and what is neither."""
