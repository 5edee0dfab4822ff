"""A prediction with several targets, or with `by`: one model for each, written up side by side."""
