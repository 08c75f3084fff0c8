"""ogi computes optimistic Gittins indices, and runs experiments on Bayesian multi-armed bandits."""

import lazy_loader

__version__ = "0.6.0"

# The names in __init__.pyi load on first use, so that `ogi --help` needs neither Numba nor pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
