"""Lay out indices as tables, by state or by lookahead."""

import math

import numpy as np

from ogi.common import limits
from ogi.common.tables import Columns
from ogi.common.validation import count, validated
from ogi.core.families.distribution import Distribution, parameters_of
from ogi.core.families.family import ArmsModel, Family
from ogi.core.indices.exact import parse_lookahead
from ogi.core.indices.request import IndexRequest
from ogi.core.indices.scaled import scaled_odds


def index_table(
    asked: IndexRequest, family: Family, prior: Distribution, noise_sd: float, pulls: int
) -> Columns:
    """Tabulate the index of every state.

    The columns that name a state come first, then its posterior's parameters, then its index.
    """
    parameters = parameters_of([prior], 1)
    names, totals = family.table_rows(
        parameters, validated(pulls, count(0, limits.TABLE_PULLS), "pulls")
    )
    model = ArmsModel(family, parameters, totals, np.full(len(totals.pulls), noise_sd))
    posteriors, _ = model.posteriors()
    first, second = family.parameters(posteriors.beliefs)
    distributions = dict(zip(family.distribution.model_fields, (first, second), strict=True))
    return names | distributions | asked.indices(family.states(first, second, noise_sd))


def convergence(
    family: Family, distribution: Distribution, discount: float, deepest: int, noise_sd: float
) -> Columns:
    """Return OGI(K) for K up to `deepest`, beside the Gittins index and scaled OGI."""
    first, second = vars(distribution).values()
    state = family.states(first, second, noise_sd)
    depths = np.unique(np.geomspace(1, parse_lookahead(deepest), 25).round())
    # Digits below the solvers' tolerance differ between processors.
    digits = 4 - math.floor(math.log10(abs(state.index(discount) - state.index(0.0)) or 1.0))
    indices = [round(float(state.index(discount, depth)), digits) for depth in depths]
    gittins = round(float(state.index(discount, math.inf)), digits)
    odds = scaled_odds(discount / (1.0 - discount), state.weight)
    scaled = round(float(state.index(odds / (1.0 + odds))), digits)
    return {
        "posterior": str(distribution),
        "discount": discount,
        "lookahead": depths.astype(int),
        "index": indices,
        "gittins": gittins,
        "scaled": scaled,
    }
