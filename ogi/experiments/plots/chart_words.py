"""These words label the charts of stored results."""

from typing import Any

from ogi.common.words import key_words
from ogi.core.metrics import METRICS
from ogi.experiments.store.manifest import StoredSeries

QUANTITIES = {name: metric.label for name, metric in METRICS.items() if not metric.is_by_arm}


def band_caption(words: str, baseline: StoredSeries | None) -> str:
    """Add what the bands are to the words for a setting."""
    pairing = ", paired run by run" if baseline else ""
    return f"{words}. Bands are 95% intervals{pairing}."


def quantity_label(quantity: str, baseline: StoredSeries | None) -> str:
    """Return the label of a quantity's axis."""
    if baseline:
        return f"{quantity}\nminus that of {baseline.label:.40}"
    return quantity


def final_quantity(metric: str) -> str:
    """Name a metric's value at the horizon."""
    return "Final regret" if metric == "regret" else QUANTITIES[metric]


def key_label(key: str) -> str:
    """Return the label of a swept key's axis."""
    words = key_words(key)
    return words[0].upper() + words[1:]


def value_label(value: Any) -> str:
    """Return the label of a swept value's tick."""
    return value if isinstance(value, str) else f"{value:,g}"
