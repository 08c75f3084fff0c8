from collections import Counter
from xml.etree import ElementTree

import pytest

import ogi
from ogi.experiments.runner.tasks import Task
from tests.support import spec, write_spec


def mine(arms, t, rng, a=1.0, b=0.0):
    return arms.mean + a * arms.sd + b / (1 + arms.pulls)


TUNING = spec(
    policies=[{"name": mine}, "thompson"], sweep={"policies.0.a": [1, 2, 3], "policies.0.b": [0, 1]}
)


def test_a_baseline_is_played_once_and_drawn_once(monkeypatch):
    labels = []
    run = Task.run

    def recorded(task, *arguments, **keywords):
        labels.append(task.series.label)
        return run(task, *arguments, **keywords)

    monkeypatch.setattr(Task, "run", recorded)
    results = ogi.simulate(TUNING, jobs=1)
    assert Counter(labels) == {"mine": 6, "Thompson": 1}
    alone = ogi.simulate(spec(policies=["thompson"])).summary()["mean"][0]
    assert results.summary().query("policy == 'Thompson'")["mean"].tolist() == [alone] * 6
    assert {line.get_label() for line in results.plot().get_lines()} == {
        "mine, b 0",
        "mine, b 1",
        "Thompson",
    }


def test_two_swept_keys_give_a_heat_map(cli):
    results = ogi.simulate(TUNING, "results", jobs=1)
    means = results.summary().query("policy == 'mine'")["mean"].to_numpy().reshape(3, 2)
    assert results.plot(metric="heat_map").images[0].get_array().tolist() == pytest.approx(means.T)
    cli("plot", "results", "--format", "svg")
    texts = "".join(ElementTree.parse("results/small/heat_map.svg").getroot().itertext())
    assert "Final regret" in texts


def test_colours_may_be_chosen_and_a_users_is_no_shade_of_another():
    policies = [{"name": "thompson", "colour": "#1070B0"}, "ogi", {"name": mine, "a": [1, 2]}]
    colours = {
        line.get_label(): line.get_color()
        for line in ogi.simulate(spec(policies=policies), jobs=1).plot().get_lines()
    }
    assert colours.pop("Thompson") == "#1070B0"
    assert not set(colours.values()) & {"#0072B2", "#6699CC"}
    with pytest.raises(ogi.OgiError, match="is no colour"):
        ogi.simulate(spec(policies=[{"name": "ogi", "colour": "bleu"}]))


def test_latex_keeps_mathematics_if_asked(cli):
    cli("simulate", write_spec(policies=[{"name": "ogi", "label": r"$\alpha_1$ & co"}]))
    assert r"$\alpha_1$ \& co" in cli("summary", "results", "--format", "latex", "--math").out
    assert r"\$" in cli("summary", "results", "--format", "latex").out


def test_swept_keys_are_put_in_words():
    results = ogi.simulate(spec(means=[0.3, 0.3, 0.1], sweep={"means.1": [0.5, 0.6]}))
    assert results.plot().get_xlabel() == "Arm 1's mean"
    assert repr(results.experiments[0]).startswith("small, arm 1's mean 0.5")
