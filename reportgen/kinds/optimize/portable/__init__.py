"""The search, which scripts print."""
