"""The kind `optimize`: which inputs give the best outcome?"""
