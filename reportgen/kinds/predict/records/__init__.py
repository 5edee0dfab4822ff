"""A prediction's part of results.json, and the cut-offs by which it is judged."""
