"""Turns one column's text into numbers, dates or categories."""
