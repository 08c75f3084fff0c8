import numpy as np
import pytest
import yaml
from matplotlib.text import Text

import ogi
from ogi.experiments.analysis.captions import describe_setting, key_label
from tests.support import experiment, spec, write_spec


@pytest.mark.parametrize(
    ("means", "words"),
    [
        ([0.9] + [0.85] * 7, "means 0.9, 0.85 (7 times)"),
        ([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8], "means 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8"),
        ([number / 50 for number in range(1, 41)], "40 means from 0.02 to 0.8"),
    ],
)
def test_a_caption_gives_the_means(means, words):
    assert words in describe_setting(experiment(arms=None, means=means).setting)


@pytest.mark.parametrize(("policies", "has_model"), [([], False), (["ogi"], True)])
def test_a_caption_gives_the_specs_prior_only_if_a_policy_must_use_it(policies, has_model):
    def waits(rng, arms, horizon):
        return np.ones(arms), rng.exponential(size=(horizon, arms))

    def at_random(arms, t, rng):
        return rng.random(arms.pulls.shape)

    spec = {"family": "gaussian", "arms": 2, "horizon": 5, "runs": 2, "world": waits}
    results = ogi.simulate(spec | {"policies": [at_random, *policies]}, jobs=1)
    caption = " ".join(text.get_text() for text in results.plot().findobj(Text))
    assert "world waits" in caption
    assert "Gaussian" not in caption
    assert "noise" not in caption
    assert ("prior" in caption) == has_model


def test_a_parameter_keeps_its_letter_case():
    assert [key_label(key) for key in ("policies.Hedged.c", "prior.sd")] == ["c", "Prior sd"]


def test_one_number_is_written_one_way_in_a_compact_table(cli):
    policies = ["thompson", {"name": "epsilon_greedy"}]
    cli("simulate", write_spec(policies=policies, sweep={"policies.1.epsilon": [0, 1]}))
    row = cli("summary", "results/small", "--compact", "--format", "csv").out.splitlines()[1]
    _, first, second = row.split(",")
    assert first == second


def test_a_compact_table_names_a_swept_parameter_alone(cli):
    cli("simulate", write_spec(policies=["ogi"], sweep={"policies.ogi.offset": [1, 2]}))
    table = cli("summary", "results/small", "--compact", "--format", "csv").out
    assert table.splitlines()[0] == "policy,offset 1,offset 2"


def test_a_world_that_pays_its_own_rewards_has_no_noise_of_the_familys():
    def title(world):
        return ogi.simulate(spec(family="gaussian", world=world), jobs=1).plot().get_title()

    assert "noise sd 1" in title(lambda rng, arms, horizon: [0, 0, 1])
    paying = title(lambda rng, arms, horizon: ([0, 0, 1], rng.laplace(size=(horizon, arms))))
    assert "noise" not in paying
    assert "Gaussian" not in paying


@pytest.mark.parametrize(
    ("sweep", "caption"),
    [
        (
            {"means": [[0.1, 0.2], [0.1, 0.2, 0.3]]},
            "Bernoulli arms; prior Beta(1, 1); 50 steps; 40",
        ),
        ({"means": [[0.1, 0.2], [0.1, 0.3]]}, "2 Bernoulli arms; prior Beta(1, 1); 50 steps; 40"),
        ({"arms": [2], "family": ["bernoulli", "gaussian"]}, "2 arms; 50 steps; 40"),
        (
            {"arms": [2, 3], "runs": [4, 9]},
            "Bernoulli arms; prior Beta(1, 1); 50 steps; at least 4",
        ),
    ],
)
def test_a_sweeps_caption_states_only_what_its_points_share(sweep, caption):
    results = ogi.simulate(spec(arms=None, sweep=sweep, policies=["thompson"]))
    assert f"\n{caption} runs." in results.plot().get_title()


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("prior", {"alpha": 1, "beta": 20}, "alpha 1, beta 20"),
        ("means", [0.9, 0.85, 0.85, 0.85], "0.9, 0.85 (3 times)"),
        ("delay", {"mean": [1, 2, 3, 4]}, "mean (1, 2, 3, 4)"),
    ],
)
def test_a_swept_mapping_or_list_is_put_in_words(cli, key, value, words):
    cli("simulate", write_spec(arms=4, policies=["thompson"], sweep={key: [value]}))
    assert f"{key} {words}" in cli("summary", "results/small", "--compact").out
    assert f"| {words} |" in cli("summary", "results/small", "--format", "markdown").out
    (tick,) = ogi.load("results").plot().get_xticklabels()
    assert tick.get_text().replace("\n", " ") == words
    (record,) = cli("summary", "results/small", "--format", "json").records
    assert yaml.safe_load(record[key]) == value
