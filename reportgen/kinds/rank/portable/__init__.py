"""What reproduce.py prints as well."""
