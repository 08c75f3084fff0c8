"""Gaussian arms pay normal rewards of known sd, and their beliefs are normal too."""
