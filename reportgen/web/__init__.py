"""The local page: a thin layer that edits a study's files, and runs what the command line runs."""
