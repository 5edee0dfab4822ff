"""Opens a file, whatever its format, and gives its cells as they lie in it."""
