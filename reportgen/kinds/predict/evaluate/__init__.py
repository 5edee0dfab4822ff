"""How good the chosen model is, and its answers for the unlabelled rows."""
