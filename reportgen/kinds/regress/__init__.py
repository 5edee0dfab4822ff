"""The kind `regress`: what is the equation?"""
