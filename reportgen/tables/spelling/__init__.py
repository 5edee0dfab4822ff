"""Numbers and dates as people type them.

reproduce.py prints these modules, so that it reads every cell as the paper did. They may therefore
import nothing from this package.
"""
