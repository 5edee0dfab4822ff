"""Figures. A kind describes each of its figures as a Chart; `painter` draws any Chart."""
