"""Signs that a live bandit's rewards contradict a prior or an sd that it was given.

The thresholds are set so that a right model passes all of a run's checks with a chance well above
99%.
"""

import numpy as np

from ogi.common.errors import warn
from ogi.common.types import Floats, Mask, Records
from ogi.core.engine.live import LiveAgent
from ogi.core.problem import Problem

_FIRST_GAP = 64
_LONGEST_GAP = 10_000
_PRIOR_TAIL = 1e-4  # Shared among the arms.
_LOG_SURPRISE = 12.0  # By Chernoff's bound, chance gives n · KL this large once in e^12 times.


class Diagnostics:
    """Checks that grow rarer as the bandit runs. Each warning is given once."""

    def __init__(self, steps: int) -> None:
        self._first_step = steps
        self.next_step = steps + _FIRST_GAP
        self._given: set[str] = set()

    def check(self, problem: Problem, agent: LiveAgent, is_given: Mask, steps: int) -> None:
        """`is_given` tells which arms have a prior that the user chose and the policy uses."""
        self.next_step = steps + min(max((steps - self._first_step) // 2, _FIRST_GAP), _LONGEST_GAP)
        found = {}
        if is_given.any() and not problem.fits_prior:
            found["prior"] = _contradicted_prior(problem, agent, is_given)
        if problem.family.has_noise_sd and not problem.fits_noise:
            found["noise"] = _contradicted_noise(agent.spreads, problem.noise_sd)
        for kind, text in found.items():
            if text and kind not in self._given:
                self._given.add(kind)
                warn(text)


def _contradicted_prior(problem: Problem, agent: LiveAgent, is_given: Mask) -> str | None:
    """Look for an average that no mean within the prior's range is likely to give."""
    family = problem.family
    pulls, reward = agent.known
    averages = reward / np.maximum(pulls, 1e-300)
    priors, _ = problem.model.posteriors()  # A live bandit's counts are not part of its problem.
    tail = _PRIOR_TAIL / problem.arms
    low, high = family.quantile(priors.beliefs, np.array([[tail], [1.0 - tail]]))
    surprise = pulls * family.divergence(averages, np.clip(averages, low, high), problem.noise_sd)
    surprise[(pulls < 1.0) | ~is_given] = 0.0
    if not surprise.max() > _LOG_SURPRISE + np.log(problem.arms):
        return None
    arm = surprise.argmax()
    fitted = 'noise_sd="fitted"' if family.has_noise_sd else 'prior="fitted"'
    return (
        f"an arm's rewards average {averages[arm]:.4g}, but its prior allows means from about "
        f"{low[arm]:.3g} to {high[arm]:.3g}, so the bandit may keep to a poor arm. "
        f"Give it {fitted}, or a prior on the scale of the rewards"
    )


def _contradicted_noise(spreads: Records, noise_sds: Floats) -> str | None:
    """The margins are wide, since skewed rewards such as revenue have a very uncertain variance."""
    degrees_of_freedom = spreads["degrees_of_freedom"].sum()
    deviations = spreads["squares"] - spreads["total"] ** 2 / np.maximum(spreads["pulls"], 1e-300)
    chi_squared = (deviations / noise_sds**2).sum()
    is_too_wide = chi_squared > 4.0 * degrees_of_freedom + 400.0
    is_too_narrow = degrees_of_freedom >= 300.0 and 0.0 < chi_squared < degrees_of_freedom / 25.0
    if not degrees_of_freedom or not (is_too_wide or is_too_narrow):
        return None
    sd = np.sqrt(deviations.sum() / degrees_of_freedom)
    harm = "is too sure of itself" if is_too_wide else "explores far too much"
    return (
        f"the rewards have an sd of about {sd:.3g}, but noise_sd is {np.median(noise_sds):.3g}, "
        f'so the bandit {harm}. Give it noise_sd="fitted"'
    )
