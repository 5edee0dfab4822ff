"""Runs the stages of one question in order, and gathers their records into its Analysis."""
