"""Give a file's arms their prior and their noise sds."""

import math
from typing import Any, NamedTuple

import numpy as np

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.types import Floats
from ogi.common.words import listed, option
from ogi.core.agent.spreads import cautious_variance
from ogi.core.families.distribution import Distribution, Parameters, parameters_of
from ogi.core.families.family import ArmsModel, prior_model
from ogi.core.families.hierarchy import Hierarchy
from ogi.core.posteriors import no_totals
from ogi.inference.counts import Counts

_SURPRISING_SDS = 4.0
_FEWEST_DEGREES_OF_FREEDOM = 2.0  # With fewer, Student's t has no mean.


class Noise(NamedTuple):
    sds: Floats
    warnings: list[str]
    degrees_of_freedom: float = math.inf  # Its degrees of freedom, if it is estimated.


def noise_of(counts: Counts, given: list[float] | None) -> Noise:
    arms = len(counts.names)
    pulls = counts.totals.pulls
    if given and len(given) not in (1, arms):
        raise OgiError(f"there are {arms} arms, but {len(given)} noise sds")
    if given or not counts.family.has_noise_sd:
        overruled = []
        if counts.sds is not None:
            overruled.append("the noise sd given is used in place of the file's")
        return Noise(np.array(np.broadcast_to(given or 1.0, arms)), overruled)
    assert counts.sds is not None, "the reader refuses amounts that have no spread"
    known = counts.sds >= limits.SMALLEST_SD
    pooled = np.sqrt(np.average(counts.sds[known] ** 2, weights=pulls[known]))
    lacking = [repr(counts.names[arm]) for arm in np.flatnonzero(~known)]
    warnings = []
    if lacking:
        warnings.append(f"the others' pooled sd stands in for that of {listed(lacking)}")
    return Noise(np.where(known, counts.sds, pooled), warnings)


def cautious_noise(counts: Counts, given: list[float] | None) -> Noise:
    """Return sds that allow for being estimated."""
    noise = noise_of(counts, given)
    if given or counts.sds is None:
        return noise
    degrees_of_freedom = np.maximum(counts.totals.pulls - 1.0, 0.0)
    if not degrees_of_freedom[counts.sds > 0].any():
        return noise  # Sds beside single pulls must come from elsewhere.
    variances = counts.sds**2
    pooled = np.average(variances, weights=degrees_of_freedom)
    sds = np.sqrt(cautious_variance(variances, degrees_of_freedom, pooled))
    in_all = min(float(degrees_of_freedom.sum()), counts.sd_degrees_of_freedom)
    return Noise(sds, noise.warnings, max(in_all, _FEWEST_DEGREES_OF_FREEDOM))


def given_prior(counts: Counts, distribution: Distribution | None) -> Parameters | None:
    if distribution is None:
        return counts.posteriors
    if counts.posteriors is not None:
        raise OgiError(
            "the file gives posteriors, which already include a prior, so it takes no other"
        )
    return parameters_of([distribution], len(counts.names))


def model_of(counts: Counts, distribution: Distribution | None, noise_sd: Floats) -> ArmsModel:
    """Return the arms under the given prior, or else under the family's default one."""
    prior = given_prior(counts, distribution) or parameters_of(
        [counts.family.distribution()], len(counts.names)
    )
    return ArmsModel(counts.family, prior, counts.totals, noise_sd)


def hierarchy_for(model: ArmsModel, typical_lift: float | None) -> Hierarchy:
    """Return the family's hyperprior, whose median spread may be given as a share of the mean."""
    link = model.family.link
    hierarchy: Any = model.family.hierarchy(model.noise_sd)
    if typical_lift is None:
        return hierarchy
    mean = link.mean_at(link.of_counts(*(values.sum() for values in model.totals)))
    if not mean:
        raise OgiError(f"{option('typical_lift')} is a share of the mean, which is 0 here")
    # The link's slope is 1 / the variance, and the spread of amounts is in noise sds.
    unit = math.sqrt(np.mean(model.noise_sd**2))
    spread = typical_lift * abs(mean) / (link.variance(mean) * unit)
    return hierarchy._replace(median_spread=float(spread))


def prior_warnings(
    model: ArmsModel, names: list[str], distribution: Distribution | None
) -> list[str]:
    """Warn if some amounts contradict their prior, as they do when it is in the wrong units."""
    pulls, reward = model.totals
    before, prior_sds = model._replace(totals=no_totals(len(names))).posteriors()
    prior_means = before.beliefs["mean"]
    averages = np.where(pulls > 0, reward / np.maximum(pulls, 1e-300), prior_means)
    errors = model.noise_sd / np.sqrt(np.maximum(pulls, 1.0))
    surprise = abs(averages - prior_means) / np.hypot(prior_sds, errors)
    if not model.family.has_noise_sd or surprise.max() <= _SURPRISING_SDS:
        return []

    outlier = names[surprise.argmax()]
    used = distribution or model.family.distribution()
    warnings = [f"the mean of {outlier!r} is far outside the prior {used}, which pulls it in"]
    best = averages.argmax()
    after, _ = model.posteriors()
    if best != after.beliefs["mean"].argmax():
        whose = "the prior" if distribution else "the default prior"
        warnings.append(f"{whose} changes the winner: {names[best]!r} has the best average")
    return warnings


def pulls_so_far(counts: Counts) -> int:
    """Count the pulls. A file's posteriors are taken to have grown from the default prior."""
    if counts.posteriors is None:
        return round(counts.totals.pulls.sum())
    given = model_of(counts, None, np.ones(len(counts.names)))
    default = prior_model(counts.family, [counts.family.distribution()], given.noise_sd)
    growth = given.posteriors()[0].beliefs["weight"] - default.posteriors()[0].beliefs["weight"]
    return round(np.maximum(growth, 0.0).sum())


class Given(NamedTuple):
    """What the user has said of the arms. Each part is None if it was not given."""

    distribution: Distribution | None
    noise_sd: list[float] | None
    degrees_of_freedom: float = math.inf  # Of that noise sd, if it is itself an estimate.
    typical_lift: float | None = None
