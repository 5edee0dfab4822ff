"""The fits, their errors and their cross-validation, which scripts print."""
