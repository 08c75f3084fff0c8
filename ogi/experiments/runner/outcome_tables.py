"""An outcome is stored in these tables."""

from collections.abc import Collection, Sequence

import numpy as np

from ogi.core.environment.outcome import Outcome, metric_of
from ogi.core.metrics import METRICS
from ogi.experiments.setting import Setting
from ogi.experiments.store.parts import TableValues


def rows_per_run(setting: Setting, metrics: Collection[str]) -> int:
    widths = [setting.arms if METRICS[name].is_by_arm else 1 for name in ("regret", *metrics)]
    return setting.arms + len(setting.checkpoints) * sum(widths)


def tables_of(
    outcome: Outcome, setting: Setting, metrics: Collection[str]
) -> dict[str, TableValues]:
    """Lay out the arms at the horizon, the regret, and each of the metrics."""
    arms = range(setting.arms)
    at_horizon = {
        "mean": outcome.means,
        "pulls": outcome.pulls.astype(np.int64),
        "reward": outcome.rewards,
    }
    if setting.stores_best_pulls:
        at_horizon["best_pulls"] = outcome.best_pulls.astype(np.int64)
    tables = {"arms": TableValues({"arm": arms}, at_horizon)}
    pulls_between = np.diff(setting.checkpoints, prepend=0) * setting.plays
    for name in ("regret", *metrics):
        keys: dict[str, Sequence[int]] = {"t": setting.checkpoints}
        if METRICS[name].is_by_arm:
            keys["arm"] = arms
        tables[name] = TableValues(keys, {name: metric_of(outcome, name, pulls_between)})
    return tables
