import numpy as np
import pytest

import ogi
from tests.support import spec

NULL = {"control": 0, "null": {"means.1": 0.3}}


def trial(**changes):
    given = {"means": [0.3, 0.3], "arms": None, "sweep": {"means.1": [0.3, 0.5]}, "horizon": 80}
    return ogi.simulate(spec(**given | {"policies": ["uniform"], "estimate": "sample"} | changes))


def test_the_error_of_plain_power_is_binomial():
    row = trial().summary(control=0).iloc[1]
    assert row.rejects_se == pytest.approx(np.sqrt(row.rejects * (1 - row.rejects) / 39))


@pytest.mark.slow
def test_the_error_of_calibrated_power_matches_its_spread_over_seeds():
    rows = [
        trial(seed=seed, runs=600, checkpoints=1).summary(**NULL).iloc[1] for seed in range(150)
    ]
    spread = np.std([row.rejects for row in rows])
    assert np.mean([row.rejects_se for row in rows]) == pytest.approx(spread, rel=0.2)
    assert spread > 1.3 * np.sqrt(0.25 / 600)  # The binomial error alone is too small.


@pytest.mark.parametrize("mean", [0.1, 0.5])
def test_a_null_point_needs_an_arm_that_equals_the_control(mean):
    results = trial(sweep={"means.1": [0.1, 0.3, 0.5]})
    with pytest.raises(ogi.OgiError, match=f"that arm's mean is {mean}, and the control's is 0.3"):
        results.summary(control=0, null={"means.1": mean})


def test_other_arms_may_be_worse_at_the_null_point():
    assert trial(means=[0.3, 0.3, 0.1]).summary(**NULL).rejects[0] <= 0.05
