"""The optimistic Gittins indices and their limit, the Gittins index, as pure functions of a posterior.

Compiled functions take the discount γ as its `odds`, γ / (1 - γ), which keeps its digits as γ nears 1.
"""
