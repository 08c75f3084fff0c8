"""A file of arms may have these columns, which are known by their headings.

Each column plays a *role*, such as the successes. In a list of headings, commas separate the
headings, and semicolons separate the likelier ones from the less likely.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from ogi.common.types import Floats

_PULLS = (
    "trial, impressions, visitors, views, visits, sessions, users, pulls, plays, games, shown, "
    "samples, n, total; impr, unique visitors, total visitors, total users, participants, "
    "exposures, delivered, recipients, sample size"
)
_SUCCESSES = (
    "success, clicks, conversions, wins, converted, purchases, orders, signups; "
    "link clicks, unique clicks, clicks all, conv, unique conversions, total conversions, "
    "transactions, installs, leads"
)


class Layout(NamedTuple):
    """A set of roles that is enough to describe an arm."""

    roles: tuple[str, ...]
    # This gives each row's pulls and reward. It is None if the rows are posteriors.
    totals: Callable[..., tuple[Floats, Floats]] | None
    rank: int = 0  # Of the layouts that fit a file, those of the lowest rank are used.

    @property
    def is_raw(self) -> bool:
        """Whether each row is one pull."""
        return len(self.roles) == 1

    def totals_from(self, values: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        assert self.totals
        return self.totals(*(values[role] for role in self.roles))


class Schema(NamedTuple):
    layouts: tuple[Layout, ...]
    headings: Mapping[str, str]  # By role.
    usual_roles: tuple[str, str]  # Of the outcomes and the pulls, for messages.
    whole_roles: tuple[str, ...] = ()
    signed_roles: tuple[str, ...] = ()
    measured_roles: tuple[str, ...] = ()  # Not counts, so 1.234 has a decimal point.


def _one_pull_a_row(role: str, rank: int) -> Layout:
    return Layout((role,), lambda reward: (np.ones(len(reward)), reward), rank)


_RATES = Schema(
    layouts=(
        Layout(("successes", "failures"), lambda wins, losses: (wins + losses, wins)),
        Layout(("successes", "trials"), lambda wins, trials: (trials, wins)),
        Layout(("alpha", "beta"), None),
        Layout(("failures", "trials"), lambda losses, trials: (trials, trials - losses), rank=1),
        _one_pull_a_row("successes", rank=2),
    ),
    headings={
        "successes": (
            f"successes; {_SUCCESSES}; outcome, clicked, click, conversion, purchased, result"
        ),
        "failures": "failures; failure, losses, fails, misses",
        "trials": f"trials; {_PULLS}",
        "alpha": "alpha; α",
        "beta": "beta; β",
    },
    usual_roles=("successes", "trials"),
    whole_roles=("trials",),
    measured_roles=("alpha", "beta"),
)
_AMOUNTS = Schema(
    layouts=(
        Layout(("mean", "n"), lambda mean, n: (n, n * mean)),
        Layout(("value", "n"), lambda value, n: (n, value), rank=1),
        _one_pull_a_row("value", rank=2),
    ),
    headings={
        "n": f"n; count, observations, trials, {_PULLS}",
        "mean": "mean; average, avg; revenue per visitor, revenue per user, average order value",
        "sd": "sd; std, stdev, stddev, std dev, standard deviation; variance, var",
        "value": "value; revenue, amount, reward, order value, total revenue",
        "orders": "orders; purchases; transactions; conversions",
    },
    usual_roles=("value", "n"),
    whole_roles=("n",),
    signed_roles=("mean", "value"),
    measured_roles=("mean", "value", "sd"),
)
_COUNTS = Schema(
    layouts=(
        Layout(("events", "exposure"), lambda events, exposure: (exposure, events)),
        Layout(("shape", "rate"), None),
        _one_pull_a_row("events", rank=3),
    ),
    headings={
        "events": (
            "events; event, count, counts, arrivals, incidents, defects, errors; "
            f"successes, {_SUCCESSES}"
        ),
        "exposure": (
            f"exposure; hours, days, weeks, minutes, person years, periods; trials, {_PULLS}"
        ),
        "shape": "shape",
        "rate": "rate",
    },
    usual_roles=("events", "exposure"),
    measured_roles=("exposure", "shape", "rate"),
)
SCHEMAS = {"bernoulli": _RATES, "gaussian": _AMOUNTS, "poisson": _COUNTS}
FAMILY_OF_COUNTS = "poisson"  # It allows several events in one pull.
