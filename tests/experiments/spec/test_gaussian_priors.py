"""Amounts have no natural scale, so a spec must not assume N(0, 1) in silence."""

import pytest

import ogi
from tests.support import experiment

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
    means = ogi.verdict(tmp_path / "amounts.csv")["mean"].tolist()
    assert [one.mean for one in setting.prior] == pytest.approx(means, abs=1)


def test_what_is_given_stands_in_place_of_the_files(tmp_path):
    with pytest.warns(ogi.OgiWarning, match="used in place of the file's"):
        setting = setting_of(tmp_path, WITH_SD, {"mean": 100, "sd": 10}, noise_sd=10)
    assert setting.noise_sd == [10]
    assert setting.prior[0].mean == pytest.approx((100 + 40 * 120) / 41)


def test_a_file_with_no_sd_still_runs(tmp_path):
    setting = setting_of(tmp_path, "arm,n,mean\nA,4,12\nB,5,13\n")
    assert setting.noise_sd == [1]
    assert 12 < setting.prior[0].mean < setting.prior[1].mean < 13
