"""The tests themselves, which scripts print."""
