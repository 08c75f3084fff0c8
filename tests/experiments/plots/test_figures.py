import errno
import itertools
import math
import os
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread

import ogi
from ogi.common.plots import text as plot_text
from tests.support import run_ogi, spec, write_spec


def axes_of(results, **options):
    return results.plot(Figure().subplots(), **options)


def by_label(axes):
    return dict(
        zip(
            [text.get_text() for text in axes.get_legend().get_texts()],
            axes.get_lines(),
            strict=True,
        )
    )


def test_curves_bands_and_legend():
    results = ogi.simulate(spec(runs=3000, policies=["ogi", "uniform", "thompson"]))
    axes, final = axes_of(results), results.summary().set_index("policy")
    lines = by_label(axes)
    assert list(lines) == ["Uniform", "Thompson", "OGI(1)"]
    means = (
        results.posterior_regret.query("policy == 'Thompson'").groupby("t").posterior_regret.mean()
    )
    np.testing.assert_allclose(lines["Thompson"].get_xydata()[1:], means.reset_index())
    top_of_band = axes.collections[0].get_paths()[0].vertices[:, 1].max()
    half_width = top_of_band - final["mean"]["Uniform"]
    assert half_width == pytest.approx(1.96 * final.se["Uniform"], rel=0.02)  # It is a little skew.
    assert "3 Bernoulli arms; prior Beta(1, 1); 50 steps; 3,000 runs" in results.plot().get_title()
    paired = by_label(axes_of(results, baseline="OGI(1)"))["Thompson"].get_ydata()[-1]
    assert paired == pytest.approx(final["mean"]["Thompson"] - final["mean"]["OGI(1)"])


def test_a_policy_keeps_its_colour_and_differs_in_grey():
    variants = {"name": "ogi", "offset": [7, 50, 100, 150]}
    one = by_label(axes_of(ogi.simulate(spec(policies=["thompson", "ids", variants]))))
    other = by_label(
        axes_of(
            ogi.simulate(
                spec(family="gaussian", policies=[{"name": "ogi", "offset": 7}, "thompson"])
            )
        )
    )
    assert one["Thompson"].get_color() == other["Thompson"].get_color()
    assert (
        len({line.get_marker() for line in one.values()})
        == len({line.get_color() for line in one.values()})
        == 6
    )


def test_a_sweep_draws_final_regret_against_the_swept_value():
    results = ogi.simulate(spec(sweep={"arms": [2, 9, 4]}))
    final = results.summary().query("policy == 'Thompson'").sort_values("arms")
    np.testing.assert_allclose(
        by_label(axes_of(results))["Thompson"].get_xydata(), final[["arms", "mean"]]
    )


def test_a_sweeps_label_stays_off_the_axis_of_steps(cli):
    cli("simulate", write_spec(sweep={"arms": [2, 3]}, plot={"xlabel": "Variants"}))
    paths = cli("plot", "results", "--format", "svg").out.splitlines()
    assert ["Variants" in Path(path).read_text("utf-8") for path in paths] == [False, False, True]


def test_files(cli):
    cli("simulate", write_spec(means=[0.5, 0.4, 0.3]))
    for form in ("png", "pdf", "svg"):
        assert (
            cli(
                "plot", "results", "--format", form, "--bound", "--log-x", "--baseline", "Thompson"
            ).status
            == 0
        )
    pdf = Path("results/small/regret.pdf").read_bytes()
    assert b"/Type3" not in pdf
    assert b"/FontFile2" in pdf
    texts = " ".join(ElementTree.parse("results/small/regret.svg").getroot().itertext())
    assert "Lai-Robbins bound" in texts
    differences = " ".join(ElementTree.parse("results/small/difference.svg").getroot().itertext())
    assert "minus that of Thompson" in differences
    pixels = imread("results/small/difference.png")[..., :3]
    for line in ogi.load("results").plot().get_lines():
        assert (abs(pixels - to_rgb(line.get_color())).max(axis=-1) < 0.01).sum() > 500


@pytest.mark.slow
def test_a_figure_does_not_depend_on_how_the_processor_rounds_logarithms(cli, monkeypatch):
    cli(
        "simulate",
        write_spec(means=[0.6, 0.5, 0.4], horizon=10_000, runs=3, checkpoints=100, spacing="log"),
    )
    exact, rng, drawn = np.log10, np.random.default_rng(0), set()

    def off_in_the_last_bit(values):
        return np.nextafter(
            exact(values), exact(values) * rng.choice([0.5, 1, 2], np.shape(values))
        )

    for _ in range(4):
        assert cli("plot", "results", "--bound", "--log-x").status == 0
        drawn.add(Path("results/small/regret.png").read_bytes())
        monkeypatch.setattr(np, "log10", off_in_the_last_bit)
    assert len(drawn) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"runs": 1},
        {"horizon": 1},
        {"arms": 1},
        {"horizon": 1000, "checkpoints": 1, "plot": {"log_x": True}},
        {"sweep": {"family": ["bernoulli", "gaussian"], "prior": [{}]}},
        {"family": "gaussian", "prior": {"sd": 1e-12}},
    ],
    ids=str,
)
def test_degenerate_results_are_drawn_without_complaint(cli, changes):
    cli("simulate", write_spec(**changes))
    outcome = cli("plot", "results", "--baseline", "Thompson")
    assert (outcome.status, outcome.err) == (0, "")


def test_it_draws_on_a_callers_axes_as_pandas_does():
    results = ogi.simulate(
        spec(means=[0.5, 0.4, 0.3], plot={"bound": True}, policies=[{"name": "ogi", "label": "$5"}])
    )
    with matplotlib.rc_context({"font.size": 17, "font.family": "serif"}):
        axes = axes_of(results)
    assert sorted(axes.get_legend_handles_labels()[1]) == ["Lai-Robbins bound", r"\$5"]
    assert axes.get_title() == ""
    for text in (axes.xaxis.label, axes.get_legend().get_texts()[0]):
        assert (text.get_size(), text.get_family(), text.get_parse_math()) == (17, ["serif"], True)
    axes.plot([0, 900], [0, 900])
    assert axes.get_xlim()[1] > 900


def test_three_small_panels_hold_their_labels_and_legends():
    results = ogi.simulate(spec(metrics=["best_arm"], policies=["thompson", "ogi", "bayes_ucb"]))
    figure = Figure((6.75, 2.2), layout="constrained")
    first, second, third = figure.subplots(1, 3)
    results.plot(first, baseline="Thompson")
    results.plot(second, "distribution")
    results.plot(third, "best_arm", legend=False)
    figure.draw_without_rendering()
    for axes in (first, second):
        assert all(
            figure.bbox.contains(*corner)
            for corner in axes.yaxis.label.get_window_extent().corners()
        )
        assert all(
            axes.bbox.contains(*corner)
            for corner in axes.get_legend().get_window_extent().corners()
        )
    assert third.get_legend() is None
    assert sorted(third.get_legend_handles_labels()[1]) == ["Bayes-UCB", "OGI(1)", "Thompson"]


def test_a_users_policy_never_gets_nearly_the_colour_of_another_line():
    def mine(arms, t, rng, width=0):
        return arms.mean

    lines = by_label(
        axes_of(
            ogi.simulate(
                spec(
                    policies=[
                        {"name": mine, "width": list(range(6))},
                        "ogi",
                        "thompson",
                        "kl_ucb",
                        "ucb1",
                    ]
                ),
                jobs=1,
            )
        )
    )
    for (label, one), (_, other) in itertools.permutations(lines.items(), 2):
        assert (
            not label.startswith("mine")
            or math.dist(to_rgb(one.get_color()), to_rgb(other.get_color())) >= 0.3
        )


def test_size_labels_and_mathematics(cli):
    cli(
        "simulate",
        write_spec(
            plot={"width": 3.3, "xlabel": "$t$ in $"}, sweep={"arms": [2, 100]}, metrics="reward"
        ),
    )
    assert (
        len(
            cli(
                "plot", "results", "--bare", "--height", 2, "--font-size", 7, "--format", "svg"
            ).out.split()
        )
        == 6
    )
    svg = ElementTree.parse("results/small/reward_sweep.svg").getroot()
    texts = list(svg.itertext())
    assert (svg.get("width"), svg.get("height")) == ("237.6pt", "144pt")
    assert "$t$ in $" in texts
    assert not any("Bands" in text for text in texts)
    cli("plot", "results", "--math", "--xlabel", r"$\Delta$", "--format", "svg")
    assert "Δ" in "".join(ElementTree.parse("results/small/sweep.svg").getroot().itertext())
    assert cli("plot", "results", "--math", "--xlabel", r"$\nonsense$").refused("between dollars")
    results = ogi.load("results")
    assert [axes_of(results, log_x=log_x).get_xscale() for log_x in (None, False)] == [
        "log",
        "linear",
    ]


def test_the_other_charts():
    results = ogi.simulate(spec(metrics=["pulls", "best_arm"], policies=["thompson"], runs=401))
    assert sum(
        line.get_ydata() for line in axes_of(results, metric="pulls").get_lines()
    ) == pytest.approx(1)
    assert (
        axes_of(results, metric="best_arm").get_lines()[0].get_ydata().tolist()
        == results.curve("best_arm")["mean"].tolist()
    )
    assert axes_of(results, metric="rejects", control=0).get_lines()[0].get_xdata() == [
        results.summary(control=0).rejects[0]
    ]


@pytest.mark.slow
def test_it_draws_under_a_notebooks_backend_and_without_latex(cli):
    cli("simulate", write_spec())
    Path("matplotlibrc").write_text("text.usetex: True")
    assert (
        run_ogi("plot", "results", env=os.environ | {"MPLBACKEND": "inline", "PATH": ""}).status
        == 0
    )


def test_a_letter_that_the_font_lacks_comes_from_another(monkeypatch):
    monkeypatch.setattr(plot_text, "_FALLBACK_FAMILIES", ["STIXGeneral"])
    axes = axes_of(ogi.simulate(spec(policies=[{"name": "ogi", "label": "の"}])))
    assert axes.get_legend().get_texts()[0].get_family()[-1] == "STIXGeneral"


def test_a_full_disk_leaves_the_old_figure(cli, monkeypatch):
    def fill_up(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    cli("simulate", write_spec())
    cli("plot", "results")
    before = {
        path: path.read_bytes() for path in Path("results/small").glob("*.*") if path.is_file()
    }
    monkeypatch.setattr(os, "fsync", fill_up)
    assert cli("plot", "results", "--bare").refused("regret.png: No space left")
    assert before == {
        path: path.read_bytes() for path in Path("results/small").glob("*.*") if path.is_file()
    }


@pytest.mark.parametrize(
    "changes", [{"horizon": 14_000}, {"sweep": {"delay": [0, 10, 20, 30, 40, 50, 100, 300]}}]
)
def test_tick_labels_keep_apart_in_a_narrow_panel(changes):
    figure = Figure((2.2, 2), layout="constrained")
    axes = ogi.simulate(spec(runs=2, policies=["thompson"], **changes)).plot(figure.subplots())
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in axes.get_xticklabels()]
    assert len(boxes) >= 3
    assert all(left.x1 < right.x0 for left, right in itertools.pairwise(boxes))


def test_bands_may_be_left_out(cli):
    results = ogi.simulate(spec(), "results")
    assert (len(results.plot().collections), len(results.plot(bands=False).collections)) == (2, 0)
    cli("plot", "results", "--no-bands", "--format", "svg")
    texts = " ".join(ElementTree.parse("results/small/regret.svg").getroot().itertext())
    assert "Bands" not in texts
    assert "of the 95% interval" in texts


def test_a_logarithmic_y_axis_and_its_limits(cli):
    results = ogi.simulate(spec(plot={"ylim": [1, 7]}), "results")
    assert axes_of(results).get_ylim() == (1, 7)
    axes = axes_of(results, log_y=True, ylim=(0.1, 20))
    assert (axes.get_yscale(), axes.get_ylim()) == ("log", (0.1, 20))
    assert all((line.get_ydata() > 0).all() for line in axes.get_lines())
    assert cli("plot", "results", "--log-y", "--ylim", 0.5, 9).status == 0
    assert cli("plot", "results", "--ylim", -2, 2).status == 0
    assert cli("plot", "results", "--ylim", 9, 1).refused("ylim", "lower limit")
    assert cli("plot", "results", "--ylim", 0, "inf").refused("ylim")
    assert cli("plot", "results", "--log-y", "--ylim", 0, 9).refused("above 0")


def test_a_negative_curve_is_never_lost_on_a_logarithmic_axis():
    results = ogi.simulate(spec(policies=["ogi", "uniform"]))
    with pytest.warns(ogi.OgiWarning, match="linear axis"):
        assert axes_of(results, baseline="Uniform", log_y=True).get_yscale() == "linear"


def test_the_distribution_shows_its_tail_down_to_the_worst_run():
    results = ogi.simulate(spec(family="gaussian", policies=["thompson"], runs=3000))
    axes = axes_of(results, metric="distribution")
    regrets = results.regret.query("t == 50").regret
    x, shares = axes.get_lines()[0].get_data()
    assert axes.get_yscale() == "log"
    assert x[-10:].tolist() == sorted(regrets)[-10:]
    assert shares == pytest.approx([(regrets >= value).mean() for value in x])
