"""Say in words what a posterior rests on."""

from ogi.inference.joint_posterior import Posterior

_NOTABLE_INFLATION = 1.25
_UNEVEN = 3.0  # Shares are very uneven if one arm has had this many times another's pulls.


def assumptions_of(posterior: Posterior) -> list[str]:
    """Describe the prior, and what is assumed about time."""
    counts = posterior.counts
    lines = [_prior_words(posterior)]
    if posterior.typical_lift:
        lines[0] += f", with a typical lift of {100.0 * posterior.typical_lift:.6g}%"
    pulls = counts.totals.pulls[counts.totals.pulls > 0]
    if counts.periods:
        labels = counts.periods.labels
        lines.append(
            f"Periods: {len(labels):,}, from {labels[0]} to {labels[-1]}; "
            "arms are compared within them, and their effects are assumed not to change over time"
        )
        lines += _noise_words(posterior)
    elif pulls.size and pulls.max() >= _UNEVEN * pulls.min():
        lines.append(
            "Risk: the shares are very uneven, so if they changed over time, good and bad days can "
            "pass for good and bad arms; a row for each arm and date prevents that"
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
