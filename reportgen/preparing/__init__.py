"""From a typed table to the one that a question needs: the study's steps, and each column's role.

Nothing here needs a target.
"""
