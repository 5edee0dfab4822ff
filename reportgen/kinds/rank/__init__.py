"""Which is best, and which places would survive other weights?"""
