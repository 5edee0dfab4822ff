"""`from_model`: the analysis of a model that the user has fitted."""
