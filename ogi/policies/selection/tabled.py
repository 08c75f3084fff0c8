"""Index policies whose lookahead is too deep to solve at each step. They interpolate a table instead."""

import math
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from ogi.families.beliefs import Posteriors
from ogi.families.priors import priors
from ogi.families.setting import Setting
from ogi.indices import interpolation
from ogi.indices.interpolation import LEVELS_PER_OCTAVE, ScoreTable, cubic_weights, log_score
from ogi.numerics.compilation import Floats, Record, Records, compiled, compiled_methods, fields, inlined, records
from ogi.policies.selection.schedule import Schedule
from ogi.policies.selection.scoreboard import Scoreboard, scoreboard

MOST_BERNOULLI_ODDS = 2.0**17
_sharing = Lock()


@compiled_methods
class TabledIndex(NamedTuple):
    table: ScoreTable
    schedule: Schedule
    seen: Records  # For each arm, the posterior and the first level that `log_scores` were read for.
    log_scores: Floats

    def fill_scores(self, posteriors: Posteriors, t: int, stream: Record, scores: Floats) -> None:
        _fill_indices(self, posteriors, t, scores)


@inlined
def _level(tabled: TabledIndex, odds: float) -> float:
    """Where the odds stand among the table's levels: between two if they rise at each step, else on one."""
    if tabled.schedule.rate > 0.0:
        return LEVELS_PER_OCTAVE * math.log2(odds / tabled.table.odds[0])
    level = 0
    while tabled.table.odds[level] != odds:
        level += 1
    return float(level)


@compiled
def _fill_indices(tabled: TabledIndex, posteriors: Posteriors, t: int, scores: Floats) -> None:
    odds = tabled.schedule.odds_at(t)
    if odds == 0.0:
        for arm in range(len(scores)):
            scores[arm] = posteriors.beliefs[arm].mean
        return
    first, weights = cubic_weights(_level(tabled, odds))
    for arm in range(len(scores)):
        belief, seen, known = posteriors.beliefs[arm], tabled.seen[arm], tabled.log_scores[arm]
        if (seen.first, seen.weight, seen.alpha) != (first, belief.weight, belief.alpha):
            seen.first, seen.weight, seen.alpha, seen.sd = (
                first,
                belief.weight,
                belief.alpha,
                posteriors.posterior_sd(arm),
            )
            for k in range(4):
                if k == 1 or tabled.schedule.rate > 0.0:
                    known[k] = log_score(tabled.table, first + k, belief)
        exponent = weights[0] * known[0] + weights[1] * known[1] + weights[2] * known[2] + weights[3] * known[3]
        scores[arm] = belief.mean + seen.sd * math.exp(exponent)


def _places(low: float, high: float, per_octave: int = interpolation.NODES_PER_OCTAVE) -> range:
    """Every node that interpolation between `low` and `high` can touch."""
    margin = 3 * interpolation.WIDEST_SKIP
    return range(math.floor(per_octave * math.log2(low)) - margin, math.ceil(per_octave * math.log2(high)) + margin)


def _levels(schedule: Schedule, horizon: int) -> tuple[float, ...]:
    if schedule.rate == 0.0:
        return tuple(sorted({schedule.odds_at(2**k) for k in range(horizon.bit_length())}))
    first = schedule.odds_at(1) or schedule.odds_at(2)
    places = _places(first, max(first, schedule.odds_at(horizon)), LEVELS_PER_OCTAVE)
    return tuple(2.0 ** (k / LEVELS_PER_OCTAVE) for k in places)


@lru_cache(maxsize=32)
def _shared_table(family: str, lookahead: int, odds: tuple[float, ...], rows: range, columns: range) -> ScoreTable:
    nodes = interpolation.BernoulliNodes if family == "bernoulli" else interpolation.GaussianNodes
    unsolved = np.full((len(odds), len(rows), len(columns)), np.nan)
    return ScoreTable(nodes(lookahead), np.array(odds), (rows[0], columns[0]), unsolved)


def tabled_policy(setting: Setting, lookahead: float, schedule: Schedule) -> Scoreboard:
    beliefs = priors(setting).beliefs
    axes = [beliefs.prior_alpha, beliefs.prior_beta] if setting.family == "bernoulli" else [beliefs.prior_weight]
    rows, columns = [*(_places(axis.min(), axis.max() + setting.horizon) for axis in axes), range(1)][:2]
    depth = int(min(lookahead, interpolation.ENDLESS))
    with _sharing:
        table = _shared_table(setting.family, depth, _levels(schedule, setting.horizon), rows, columns)
    seen = records(setting.arms, fields(first="i8", weight="f8", alpha="f8", sd="f8"))
    return scoreboard(setting, TabledIndex(table, schedule, seen, np.zeros((setting.arms, 4))))


def table_refusal(setting: Setting, lookahead: float, schedule: Schedule) -> str | None:
    odds = schedule.odds_at(setting.horizon)
    if setting.family == "bernoulli" and lookahead == math.inf and odds > MOST_BERNOULLI_ODDS:
        return (
            f"its discount reaches 1 - 1/{odds + 1:,.0f}, and Bernoulli Gittins tables past "
            f"1 - 1/{MOST_BERNOULLI_ODDS:,.0f} would take too long; lower the horizon or the discount, "
            "or use ogi with a finite lookahead, or gittins_approx"
        )
    return None
