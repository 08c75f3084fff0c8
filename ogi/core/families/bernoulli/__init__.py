"""Bernoulli arms pay 0 or 1, and their beliefs are Beta distributions."""
