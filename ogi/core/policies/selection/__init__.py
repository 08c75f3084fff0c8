"""There are three ways to find the arm with the highest index.

`select` picks the quickest that is exact for it.
"""
