"""Poisson arms pay counts of events, and their beliefs are Gamma laws.

A Poisson pull is the limit of very many Bernoulli trials, and a Gamma law that of a Beta law. With
`TRIALS` trials the two differ by less than rounding, so the Bernoulli solvers serve here.
"""

TRIALS = 2.0**120
