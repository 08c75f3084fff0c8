"""A run can record these metrics at its checkpoints.

Specs, stored results and figures all read this list.
"""

from typing import NamedTuple


class Metric(NamedTuple):
    """A metric's name is also that of its stored table, and of its figure."""

    label: str  # For a figure's axis.
    source: str  # The field of a run's `Outcome` that it comes from.
    # Whether it is the source's growth since the last checkpoint, for each pull.
    is_per_pull: bool = False
    is_share: bool = False
    is_gain: bool = False  # Whether more is better.
    is_by_arm: bool = False
    needs_beliefs: bool = False  # Whether it is found afterwards, from a copy of every belief.


METRICS = {
    "regret": Metric("Mean regret", "regret"),
    "posterior_regret": Metric("Mean regret", "posterior_regret"),
    "weighted_regret": Metric("Mean regret", "weighted_regret"),
    "best_arm": Metric(
        "Pulls of a best arm", "best_pulls_so_far", is_per_pull=True, is_share=True, is_gain=True
    ),
    "pulls": Metric("Share of pulls", "pulls_so_far", is_share=True, is_by_arm=True),
    "reward": Metric("Mean reward", "reward_so_far", is_per_pull=True, is_gain=True),
    "simple_regret": Metric("Simple regret", "simple_regret"),
    "wrong": Metric("Wrong recommendations", "wrong", is_share=True),
    "p_best": Metric(
        "P(best) of the recommended arm", "p_best", is_share=True, is_gain=True, needs_beliefs=True
    ),
    "expected_loss": Metric("Expected loss", "expected_loss", needs_beliefs=True),
}
# These two are stored where they apply, and stand in for regret in its means.
POSTERIOR_REGRET = "posterior_regret"
WEIGHTED_REGRET = "weighted_regret"
REGRETS = ("regret", POSTERIOR_REGRET, WEIGHTED_REGRET)
OPTIONAL_METRICS = tuple(name for name in METRICS if name not in REGRETS)
# The last ones are drawn from what is stored anyway.
FIGURES = ("regret", *OPTIONAL_METRICS, "distribution", "rejects", "stopping", "heat_map")
