"""The kind `text`: a chapter that the team wrote itself. It needs no data."""
