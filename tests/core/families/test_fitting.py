import math

import numpy as np
import pytest

from ogi.core.families.registry import FAMILIES
from ogi.core.posteriors import Totals
from tests.plain.fitting import fitted_moments

PULLS = np.array([400.0, 90, 1500, 30, 700, 260, 55, 1000])


@pytest.mark.parametrize(
    ("family", "reward"),
    [
        ("bernoulli", [60, 30, 420, 3, 150, 90, 9, 310]),
        ("bernoulli", [80, 19, 310, 5, 141, 50, 12, 195]),
        ("poisson", [600, 170, 2900, 40, 1000, 560, 70, 2100]),
        ("gaussian", [60, -30, 420, 3, -150, 90, 9, 10]),
        ("gaussian", [41, 8, 160, 2, 66, 30, 5, 95]),
    ],
)
def test_the_fitted_prior_is_near_the_exact_posterior_mean(family, reward):
    reward = np.array(reward, float)
    first, second = np.array(FAMILIES[family].fitted_prior(Totals(PULLS, reward), np.ones(8)))[:, 0]
    if family == "bernoulli":
        found = first / (first + second), math.sqrt(1 / first + 1 / second)
    elif family == "poisson":
        found = first / second, first**-0.5
    else:
        found = first, second
    assert found == pytest.approx(fitted_moments(family, PULLS, reward), rel=0.03)
