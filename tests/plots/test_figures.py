from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import ogi
from tests.support import spec, write_spec


def axes_of(results, **options):
    return results.plot(Figure().subplots(), **options)


def by_label(axes):
    return dict(zip([text.get_text() for text in axes.get_legend().get_texts()], axes.get_lines(), strict=True))


def test_curves_bands_and_legend():
    results = ogi.simulate(spec(runs=3000, policies=["ogi", "uniform", "thompson"]))
    axes, final = axes_of(results), results.summary().set_index("policy")
    lines = by_label(axes)
    assert list(lines) == ["Uniform", "Thompson", "OGI(1)"]
    means = results.regret.query("policy == 'Thompson'").groupby("t").regret.mean()
    np.testing.assert_allclose(lines["Thompson"].get_xydata()[1:], means.reset_index())
    top_of_band = axes.collections[0].get_paths()[0].vertices[:, 1].max()
    assert top_of_band == pytest.approx(final["mean"]["Uniform"] + 1.96 * final.se["Uniform"], rel=1e-4)
    assert "3 Bernoulli arms; prior Beta(1, 1); 50 steps; 3,000 runs" in axes.get_title()
    paired = by_label(axes_of(results, baseline="OGI(1)"))["Thompson"].get_ydata()[-1]
    assert paired == pytest.approx(final["mean"]["Thompson"] - final["mean"]["OGI(1)"])


def test_a_policy_keeps_its_colour_and_differs_in_grey():
    variants = {"name": "ogi", "offset": [7, 50, 100, 150]}
    one = by_label(axes_of(ogi.simulate(spec(policies=["thompson", "ids", variants]))))
    other = by_label(
        axes_of(ogi.simulate(spec(family="gaussian", policies=[{"name": "ogi", "offset": 7}, "greedy", "ids"])))
    )
    assert all(one[label].get_color() == other[label].get_color() for label in ("IDS", "OGI(1), offset 7"))
    assert len({line.get_marker() for line in one.values()}) == len({line.get_color() for line in one.values()}) == 6


def test_a_sweep_draws_final_regret_against_the_swept_value():
    results = ogi.simulate(spec(sweep={"arms": [2, 9, 4]}))
    final = results.summary().query("policy == 'Thompson'").sort_values("arms")
    np.testing.assert_allclose(by_label(axes_of(results))["Thompson"].get_xydata(), final[["arms", "mean"]])


def test_files(cli):
    cli("simulate", write_spec(means=[0.5, 0.4, 0.3]))
    for form in ("png", "pdf", "svg"):
        assert cli("plot", "results", "--format", form, "--bound", "--log-x", "--baseline", "Thompson").status == 0
    pdf = Path("results/small/regret.pdf").read_bytes()
    assert b"/Type3" not in pdf
    assert b"/FontFile2" in pdf
    texts = " ".join(ElementTree.parse("results/small/regret.svg").getroot().itertext())
    assert "Lai-Robbins bound (asymptotic)" in texts
    assert Path("results/small/difference.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "changes",
    [
        {"runs": 1},
        {"horizon": 1},
        {"arms": 1},
        {"sweep": {"family": ["bernoulli", "gaussian"], "prior": [{}]}},
        {"family": "gaussian", "prior": {"sd": 1e-12}},
    ],
    ids=str,
)
def test_degenerate_results_are_drawn_without_complaint(cli, changes):
    cli("simulate", write_spec(**changes))
    outcome = cli("plot", "results", "--baseline", "Thompson")
    assert (outcome.status, outcome.err) == (0, "")
