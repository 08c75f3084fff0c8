"""Amounts have no natural scale, so a spec must not assume N(0, 1) in silence."""

import pytest

import ogi
from tests.support import experiment, spec

WITH_SD = "arm,n,mean,sd\nA,40,120,30\nB,50,135,40\nC,30,110,25\n"


def setting_of(tmp_path, text, prior=None, **changes):
    path = tmp_path / "amounts.csv"
    path.write_text(text)
    prior = {"file": str(path)} | (prior or {})
    return experiment(family="gaussian", arms=None, prior=prior, **changes).setting


@pytest.mark.filterwarnings("error")
def test_a_files_sds_are_used_and_its_prior_is_fitted(tmp_path):
    setting = setting_of(tmp_path, WITH_SD)
    assert setting.noise_sd == [30, 40, 25]
    means = [one.mean for one in setting.prior]
    assert 110 < means[2] < 120 < means[0] < 130 < means[1] < 135  # Each moves towards the others.


def test_what_is_given_stands_in_place_of_the_files(tmp_path):
    with pytest.warns(ogi.OgiWarning, match="used in place of the file's"):
        setting = setting_of(tmp_path, WITH_SD, {"mean": 100, "sd": 10}, noise_sd=10)
    assert setting.noise_sd == [10]
    assert setting.prior[0].mean == pytest.approx((100 + 40 * 120) / 41)


def test_a_file_with_no_sd_still_runs(tmp_path):
    setting = setting_of(tmp_path, "arm,n,mean\nA,4,12\nB,5,13\n")
    assert setting.noise_sd == [1]
    assert 12 < setting.prior[0].mean < setting.prior[1].mean < 13


def by_posterior(arms, t, rng):
    return arms.mean + arms.sd


def by_average(arms, t, rng):
    return (arms.known_reward + 100) / (arms.known_pulls + 1)


def fixed(means, **changes):
    return spec(**{"family": "gaussian", "means": means, "arms": None, "runs": 2} | changes)


@pytest.mark.parametrize("policy", ["ogi", "thompson", by_posterior])
def test_a_worse_mean_far_above_an_unstated_prior_is_refused(policy):
    with pytest.raises(ogi.OgiError, match=r"`prior: \{mean: 4.5, sd: 1\}`.*prior: fitted"):
        ogi.simulate(fixed([5, 4], policies=[policy]))


@pytest.mark.parametrize(
    "given",
    [
        fixed([-5, -4]),
        fixed([10, 0]),
        fixed([5, 5]),
        fixed([5, 4], prior={"mean": 0, "sd": 1}),
        fixed([5, 4], policies=["ucb1", by_average, {"name": "ogi", "prior": "fitted"}]),
        fixed([5, 4], policies=[{"name": "ogi", "prior": {"mean": 4}}]),
    ],
)
def test_where_the_prior_does_no_harm_or_was_chosen(given):
    assert set(ogi.simulate(given).summary().runs) == {2}


def test_a_stored_experiment_still_takes_runs(tmp_path):
    ogi.simulate(fixed([5, 4], prior={"mean": 0, "sd": 1}), tmp_path)
    assert set(ogi.simulate(fixed([5, 4], runs=5), tmp_path).summary().runs) == {5}
