"""What the models learned: importances, rules, partial dependence and sensitivity."""
