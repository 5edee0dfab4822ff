"""From a dataset to tuned, evaluated models: splits, encoding, search, evaluation, prediction."""
