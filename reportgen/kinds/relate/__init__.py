"""The kind `relate`: is this tied to that, and how strongly?"""
