"""A prepared table as the arrays that models take."""
