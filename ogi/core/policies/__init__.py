"""Each built-in policy has a file here, and `selection` has what they share.

`registry` lists them.
"""
