"""Which groups are there, and are they real?"""
