"""One module per format, and the output folder that they write into."""
