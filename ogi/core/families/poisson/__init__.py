"""Poisson arms pay counts of events, and their beliefs are Gamma distributions.

A Poisson pull is the limit of very many Bernoulli trials, and a Gamma distribution that of a Beta
distribution. With `TRIALS` trials the two differ by less than rounding, so the Bernoulli solvers
serve here.
"""

TRIALS = 2.0**120
