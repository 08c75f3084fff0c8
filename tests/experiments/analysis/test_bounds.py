import math

import pytest

from ogi import OgiError
from ogi.experiments.analysis.bounds import lower_bound
from tests.support import experiment


@pytest.mark.parametrize(
    ("changes", "constant", "power"),
    [
        ({"means": [0.5, 0.25, 0.5]}, 0.25 / (0.25 * math.log(0.5) + 0.75 * math.log(1.5)), 1),
        ({"means": [1, 0.5, 0]}, 0, 1),
        ({"family": "gaussian", "means": [3, 1, 0], "plays": 2}, 2 / 1, 1),
        ({"family": "gaussian", "means": [1, 0, -1], "noise_sd": [9, 1, 2]}, 2 / 1 + 2 * 4 / 2, 1),
        ({"arms": 3}, 0.5 * 2 / 4, 2),
        ({"arms": 1000}, 0.5 * 999 / 1001, 2),
        ({"arms": 1}, 0, 2),
        ({"arms": 2, "truth": {"alpha": 2, "beta": 1}}, 4 * (1 / 4 - 1 / 5), 2),
        (
            {"family": "gaussian", "arms": 2, "prior": {"sd": 3}, "noise_sd": 2},
            4 / 3 / (2 * math.sqrt(math.pi)),
            2,
        ),
    ],
    ids=str,
)
def test_constants_worked_by_hand(changes, constant, power):
    assert lower_bound(experiment(**changes).setting).at(100) == pytest.approx(
        constant * math.log(100) ** power, rel=1e-4
    )


def test_unequal_priors_have_no_bound():
    with pytest.raises(OgiError, match="one distribution"):
        lower_bound(experiment(prior=[{}, {}, {"alpha": 2}]).setting)
