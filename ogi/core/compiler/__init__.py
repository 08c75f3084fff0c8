"""The only code that talks to Numba."""
