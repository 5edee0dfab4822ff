"""The kind `predict`: tune and compare models, then evaluate and explain the chosen one.

`kind.py` joins it to the product, and `analysis.py` lists its steps.
"""
