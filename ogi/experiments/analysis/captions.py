"""The captions and axis labels of figures and reports."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ogi.common.words import counted, in_words, key_words, listed, value_words, with_repeats_counted
from ogi.core.metrics import FIGURES, METRICS
from ogi.experiments.analysis.comparison import Comparison
from ogi.experiments.analysis.estimates import Metric
from ogi.experiments.analysis.own_metric import name_of
from ogi.experiments.setting import Batch, Delay, Setting
from ogi.experiments.spec.plot_options import PlotOptions
from ogi.experiments.store.manifest import StoredSeries

_LISTED = 10
_TICK_LETTERS = 16


def _listed(values: list[Any], noun: str) -> str:
    """List the values. Runs of equal ones are counted, and a long list of numbers is a range."""
    if len(values) > 1:
        noun += "s"
    words = with_repeats_counted(
        f"{value:g}" if isinstance(value, float) else str(value) for value in values
    )
    if len(words) <= _LISTED:
        return f"{noun} {', '.join(words)}"
    if isinstance(values[0], float):
        return f"{len(values):,} {noun} from {min(values):g} to {max(values):g}"
    return f"{len(values):,} {noun}"


def _batch_words(batch: Batch) -> str:
    if isinstance(batch, dict):
        return (
            f"batches that start at {batch['first']:,} and grow by a factor of {batch['growth']:g}"
        )
    sizes = batch if isinstance(batch, list) else [batch]
    return f"batches of {listed([f'{size:,}' for size in sizes], _LISTED)}"


def _delay_words(delay: Delay) -> str:
    if isinstance(delay, dict):
        return f"geometric delays with {_listed(delay['mean'], 'mean')}"
    return f"delay {delay:,}"


def describe(*comparisons: Comparison) -> str:
    """Describe an experiment in words. Of a sweep's points, state only what they all share."""
    first, *others = (_facts_of(comparison) for comparison in comparisons)
    shared = {
        key: words for key, words in first.items() if all(one.get(key) == words for one in others)
    }
    runs = {comparison.runs for comparison in comparisons}
    at_least = "at least " if len(runs) > 1 else ""
    return f"{_joined(shared)}; {at_least}{counted(min(runs), 'run')}"


def describe_setting(setting: Setting) -> str:
    return _joined(_facts(setting))


def _facts_of(comparison: Comparison) -> dict[str, str]:
    left_out = set()
    # A user's world and policies may together have a model that is nothing like the spec's.
    if comparison.setting.world and all(series.code_digest for series in comparison.series):
        left_out |= {"family", "prior", "noise_sd"}
    if comparison.spec.world_pays_rewards:
        left_out |= {"family", "noise_sd"}
    return {key: words for key, words in _facts(comparison.setting).items() if key not in left_out}


def _facts(setting: Setting) -> dict[str, str]:
    """Return the words for each key that is worth stating."""
    world = {
        f"world.{key}": in_words("world" if key == "name" else key, value)
        for key, value in (setting.world or {}).items()
    }
    facts = {
        "arms": f"{setting.arms:,}",
        "family": setting.family.title,
        "means": setting.means and _listed(setting.means, "mean"),
        "truth": setting.truth and _listed(setting.truth, "true distribution"),
        **world,
        "prior": _listed(setting.prior, "prior"),
        "noise_sd": setting.family.has_noise_sd and _listed(setting.noise_sd, "noise sd"),
        "horizon": counted(setting.horizon, "step"),
        "plays": setting.plays > 1 and f"{setting.plays:,} plays a step",
        "delay": setting.delay and _delay_words(setting.delay),
        "batch": setting.batch != 1 and _batch_words(setting.batch),
    }
    return {key: str(words) for key, words in facts.items() if words}


def _joined(facts: dict[str, str]) -> str:
    others = dict(facts)
    arms = [others.pop(key) for key in ("arms", "family") if key in others]
    words = " ".join([*arms, "arm" if facts.get("arms") == "1" else "arms"])
    for key, fact in others.items():
        is_parameter = key.startswith("world.") and key != "world.name"
        words += f", {fact}" if is_parameter and "world.name" in facts else f"; {fact}"
    return words


QUANTITIES = {
    name: metric.label
    for name, metric in METRICS.items()
    if name in FIGURES and not metric.is_by_arm
}


def estimate_caption(comparisons: Iterable[Comparison], metric: Metric) -> str:
    """Return the sentence, after a space, that says how mean regret is estimated."""
    if metric != "regret":
        return ""
    labels: dict[str, dict[str, None]] = defaultdict(dict)
    for comparison in comparisons:
        for series in comparison.series:
            labels[comparison.estimate_of(series)][series.label] = None
    usual, *others = sorted(labels, key=lambda name: (name == "sample", -len(labels[name])))
    words = f" Means are of {usual} regret"
    for name in others:
        extent = " at some points" if labels[name].keys() & labels[usual].keys() else ""
        words += f", or of {name} regret{extent} for {listed(list(labels[name]))}"
    return f"{words}."


def band_caption(comparisons: Iterable[Comparison], metric: Metric, options: PlotOptions) -> str:
    words = estimate_caption(comparisons, metric)
    if not options.bands:
        return words
    pairing = "" if options.baseline is None else ", paired run by run"
    return f"{words} Bands are 95% intervals{pairing}."


def quantity_label(quantity: str, baseline: StoredSeries | None) -> str:
    if baseline:
        return f"{quantity}\nminus that of {baseline.label:.40}"
    return quantity


def is_quantity(metric: Metric) -> bool:
    """Tell whether the metric has one mean at each checkpoint."""
    return callable(metric) or metric in QUANTITIES


def quantity_of(metric: Metric) -> str:
    if not callable(metric):
        return QUANTITIES[metric]
    words = name_of(metric).replace("_", " ").strip()
    return words[:1].upper() + words[1:]


def final_quantity(metric: Metric) -> str:
    return "Final regret" if metric == "regret" else quantity_of(metric)


def key_label(key: str) -> str:
    words = key_words(key)
    if key.startswith(("policies.", "world.")):
        return words  # A parameter's name keeps its letter case, since c and C may differ.
    return words[0].upper() + words[1:]


def value_label(value: Any) -> str:
    """Label a swept value's tick. A long one takes several lines."""
    if isinstance(value, str):
        return textwrap.fill(value_words(value), _TICK_LETTERS, max_lines=5, placeholder=" …")
    return f"{value:,g}"
