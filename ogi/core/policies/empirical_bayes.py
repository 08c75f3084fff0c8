"""This is the finite-horizon index under a prior that is fitted to the arms' own counts."""

from ogi.core.policies.finite_horizon import FiniteHorizon


class EmpiricalBayes(FiniteHorizon):
    """The highest finite-horizon index, under a prior that it fits as the counts grow."""

    title = "Empirical Bayes"
    refit = 1.3
