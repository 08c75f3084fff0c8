"""Indices as records to print: of given posteriors, of every state up to some pulls, and of every lookahead."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ogi import limits
from ogi.errors import OgiError
from ogi.families.setting import BetaLaw, Law
from ogi.indices.api import bernoulli_bounds, bernoulli_index, checked, gaussian_bounds, gaussian_index, parse_lookahead
from ogi.policies.selection.schedule import DEFAULT_OFFSET, Schedule, fixed, rising

Columns = dict[str, Any]


@dataclass(frozen=True)
class Question:
    """Which index is wanted."""

    schedule: Schedule  # From the coming pull on.
    discount: float
    step: int | None
    lookahead: float
    tolerance: float | None

    def indices(self, family: str, first: Any, second: Any, noise_sd: float = 1.0) -> Columns:
        """Of the posteriors with these alphas and betas, or means and sds."""
        noise = {} if family == "bernoulli" else {"noise_sd": noise_sd}
        if self.lookahead < math.inf:
            index: Any = bernoulli_index if family == "bernoulli" else gaussian_index
            return {"index": index(first, second, self.discount, self.lookahead, **noise)}
        bounds: Any = bernoulli_bounds if family == "bernoulli" else gaussian_bounds
        estimate, lower, upper = bounds(first, second, self.discount, tolerance=self.tolerance, **noise)
        return {"index": estimate, "lower": lower, "upper": upper}

    def columns(self) -> Columns:
        return {"discount": self.discount, "lookahead": "inf" if self.lookahead == math.inf else int(self.lookahead)}

    def __str__(self) -> str:
        name = "Gittins index" if self.lookahead == math.inf else f"OGI({self.lookahead:.0f})"
        return f"{name} at discount {self.discount:.12g}" + (f" (step {self.step:,})" if self.step else "")


def question(
    discount: float | None,
    step: int | None,
    offset: float | None,
    lookahead: str | float,
    tolerance: float | None = None,
) -> Question:
    if (discount is None) == (step is None):
        raise OgiError("give either --discount or --step" + (", not both" if step is not None else ""))
    depth = parse_lookahead(lookahead)
    if tolerance is not None and depth < math.inf:
        raise OgiError("--tolerance is for --lookahead inf; other indices are solved in full")
    if discount is not None:
        if offset is not None:
            raise OgiError("--offset goes with --step, not with --discount")
        checked("discount", discount, 0.0, 1.0 - 1e-14, "at least 0 and below 1")
        return Question(fixed(discount), discount, None, depth, tolerance)
    start = checked("step", step or 0, 1, 1e13) + checked(
        "offset", DEFAULT_OFFSET if offset is None else offset, 0, limits.OFFSET
    )
    return Question(rising(float(start) - 1.0), 1.0 - 1.0 / float(start), step, depth, tolerance)


def as_records(columns: Columns) -> list[dict[str, Any]]:
    values = [array.ravel().tolist() for array in np.broadcast_arrays(*columns.values())]
    return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]


def index_table(asked: Question, prior: Law, noise_sd: float, pulls: int) -> Columns:
    """A Gaussian row is for an arm whose mean is still the prior's: at any other mean, add the difference."""
    checked("pulls", pulls, 0, limits.TABLE_PULLS)
    if isinstance(prior, BetaLaw):
        total, successes = np.tril_indices(pulls + 1)
        states = {"successes": successes, "failures": total - successes}
        alpha, beta = prior.alpha + states["successes"], prior.beta + states["failures"]
        return states | {"alpha": alpha, "beta": beta} | asked.indices("bernoulli", alpha, beta)
    counts = np.arange(pulls + 1)
    sd = 1.0 / np.sqrt(
        prior.sd**-2 + counts / checked("noise sd", noise_sd, limits.SMALLEST_SD, limits.LARGEST_REWARD) ** 2
    )
    return {"pulls": counts, "mean": prior.mean, "sd": sd} | asked.indices("gaussian", prior.mean, sd, noise_sd)


def convergence(law: Law, discount: float, deepest: int, noise_sd: float = 1.0) -> Columns:
    """OGI(K) for K from 1 to `deepest`, beside the Gittins index that it falls to (Lemma 3.2)."""
    family, (first, second) = "bernoulli" if isinstance(law, BetaLaw) else "gaussian", vars(law).values()
    depths = np.unique(np.geomspace(1, parse_lookahead(deepest), 25).round().astype(int))

    def index(depth: float) -> float:
        return float(question(discount, None, None, depth).indices(family, first, second, noise_sd)["index"])

    indices = [index(depth) for depth in depths]
    return {
        "posterior": str(law),
        "discount": discount,
        "lookahead": depths,
        "index": indices,
        "gittins": index(math.inf),
    }
