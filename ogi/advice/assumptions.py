"""Say in words what a posterior rests on."""

import math

import numpy as np

from ogi.common.words import option
from ogi.inference.joint_posterior import Posterior

_NOTABLE_INFLATION = 1.25
_UNEVEN = 3.0  # Shares are very uneven if one arm has had this many times another's pulls.


def assumptions_of(posterior: Posterior) -> list[str]:
    counts = posterior.counts
    lines = [_prior_words(posterior)]
    if posterior.typical_lift:
        lines[0] += f", with a typical lift of {100.0 * posterior.typical_lift:.6g}%"
    pulls = counts.totals.pulls[counts.totals.pulls > 0]
    if counts.reading.segments:
        lines.append(
            f"Segments: arms are compared within each {' and '.join(counts.reading.segments)}, and "
            "their means are for the whole test's mix"
        )
    lines += _breakdown_words(posterior)
    if posterior.effective.of_clusters.max() >= _NOTABLE_INFLATION:
        lines.append(_cluster_words(posterior))
    if counts.sd_degrees_of_freedom < math.inf and posterior.has_sds_from_file:
        lines.append(
            "Sd: guessed from the orders, so the intervals are wide; a column sd narrows them"
        )
    if counts.periods and len(counts.periods.labels) == 1:
        lines.append(
            f"Periods: only {counts.periods.labels[0]}, which cannot show how periods vary; "
            "the intervals allow for the noise that is usual"
        )
    elif counts.periods:
        labels = counts.periods.labels
        lines.append(
            f"Periods: {len(labels):,}, from {labels[0]} to {labels[-1]}; "
            "arms are compared within them, and their effects are averaged over them"
        )
        lines += _noise_words(posterior)
    elif pulls.size and pulls.max() >= _UNEVEN * pulls.min():
        lines.append(
            "Risk: the shares are very uneven, so if they changed over time, good and bad days can "
            "pass for good and bad arms; a row for each arm and date prevents that"
        )
    return lines


def _cluster_words(posterior: Posterior) -> str:
    counts = posterior.counts
    assert counts.units
    number = len(np.unique(counts.units.clusters))
    kind = f"values of '{counts.cluster_heading}'" if counts.cluster_heading else "rows"
    effect = float(f"{posterior.effective.of_clusters.mean():.2g}")
    return (
        f"Clusters: the {number:,} {kind} are the units, with a design effect of about "
        f"{effect:,g}; the intervals allow for it, unless {option('no_clusters', True)} is given"
    )


def _breakdown_words(posterior: Posterior) -> list[str]:
    lines = []
    for heading, inflation in posterior.effective.of_breakdowns.items():
        if inflation.max() < _NOTABLE_INFLATION:
            continue
        widening = f"the intervals are up to {math.sqrt(inflation.max()):.2g} times as wide"
        if posterior.counts.reading.is_settled:
            lines.append(f"Values: the lift varies among those of '{heading}', so {widening}")
        else:
            lines.append(
                f"Pooled: '{heading}' may be a segment or an outcome, and it affects the lift, so "
                f"{widening}; {option('segment', heading)} or {option('no_segments', True)} "
                "says which"
            )
    return lines


def _prior_words(posterior: Posterior) -> str:
    model = posterior.pooled
    if posterior.distribution:
        return f"Prior: {posterior.distribution}, as given"
    if not posterior.is_fitted:
        return "Prior: none, since the file gives posteriors"
    if posterior.counts.periods:
        return "Prior: fitted to all the arms' counts"
    parameters = ", ".join(f"{float(f'{values[0]:.4g}'):g}" for values in model.prior)
    source = "fitted to all the arms' counts"
    if not model.totals.pulls.any():
        source = "for want of any counts"
    return f"Prior: {model.family.distribution.title}({parameters}), {source}"


def _noise_words(posterior: Posterior) -> list[str]:
    noise = posterior.fitted.period_noise
    if noise is None or noise.inflation < _NOTABLE_INFLATION:
        return []
    family = posterior.counts.family
    size = f"{noise.sd:.2g}"
    if not family.has_noise_sd:
        mean = posterior.means.mean(keepdims=True)
        share = noise.sd * (family.link.variance(mean) / mean).item()
        size = f"{100.0 * float(f'{share:.2g}'):g}% of the mean"
    return [
        "Noise: the arms vary from period to period more than chance allows, with an sd of about "
        f"{size}; the intervals allow for it, and narrow with more periods rather than more pulls"
    ]
