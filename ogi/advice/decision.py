"""`ogi next`: how to split the coming batch among the arms of one test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ogi import limits
from ogi.advice.dealing import Progress, deal
from ogi.advice.standing import chances_and_losses, description
from ogi.checks import checked, whole
from ogi.errors import OgiError, suggestion
from ogi.families.law import Law
from ogi.numerics.compilation import Integers
from ogi.policies.definition import Definition
from ogi.policies.registry import POLICIES, policy_name
from ogi.problem import Problem
from ogi.sheets.beliefs import noise_of, posterior_parameters, prior_of, pulls_so_far
from ogi.sheets.counts import Counts
from ogi.tables import as_records


@dataclass(frozen=True)
class Request:
    batch: int
    remaining: int | None = None
    policy: str = "finite_horizon"
    min_share: float = 0.0
    lower_is_better: bool = False
    seed: int = 0

    def rule(self) -> Definition:
        if policy_name(self.policy) not in POLICIES:
            raise OgiError(f"there is no policy '{self.policy}'; {suggestion(policy_name(self.policy), POLICIES)}")
        return POLICIES[policy_name(self.policy)]()


@dataclass(frozen=True)
class Decision:
    records: list[dict[str, Any]]  # For each arm, those that the split favours first.
    order: Integers  # Their places in the file.
    assumptions: list[str]
    warnings: list[str]
    shown: Problem  # In the file's own terms.
    played: Problem  # The same, but with higher always better.
    rule: Definition


def decide(
    counts: Counts, law: Law | None, noise_sd: list[float] | None, request: Request, progress: Progress
) -> Decision:
    family, noise, rule = counts.family, noise_of(counts, noise_sd), request.rule()
    batch, seed = (
        int(whole("--batch", request.batch, 1, limits.NEXT_PULLS)),
        int(whole("--seed", request.seed, 0, 2**53)),
    )
    horizon, horizon_words = _horizon(batch, request.remaining, pulls_so_far(counts))
    share = float(checked("--min-share", request.min_share, 0.0, 1.0))
    if share * len(counts.names) > 1.0 + 1e-9:
        raise OgiError(f"--min-share {share:g} for each of {len(counts.names):,} arms is more than the whole batch")
    asked = Problem(
        family,
        prior_of(counts, law),
        noise.sds,
        counts.totals,
        horizon,
        batch,
        counts_pending=rule.counts_pending,
        min_share=share,
    )
    prior = asked.prior_given(counts.totals)
    shown = played = replace(asked, prior=np.broadcast_to(prior, counts.totals.shape))
    if request.lower_is_better:
        other, mirrored, totals, sds = family.mirrored(shown.prior_given(counts.totals), counts.totals, noise.sds)
        played = replace(asked, family=other, prior=mirrored, history=totals, noise_sd=sds)
    if refusal := rule.refusal(played):
        raise OgiError(f"{policy_name(request.policy)} cannot split this batch: {refusal}")

    least = played.least_pulls(batch)
    pulls = deal(played, rule.build(played), np.full(played.arms, least), seed, rule.ignores_step_in_batch, progress)
    lots = np.random.default_rng(seed).random(played.arms)
    (chances, losses), moments = chances_and_losses(played), description(shown)
    columns = {"arm": np.array(counts.names, object), "pulls_next": _evened(pulls, played, lots)}
    columns |= {key: moments[key] for key in ("mean", "interval_low", "interval_high")} | {
        "p_best": chances,
        "expected_loss": losses,
    }
    records = as_records(columns)

    if asked.prior is None:
        rounded: Any = {
            name: float(f"{value:.4g}") for name, value in zip(family.law.model_fields, prior[:, 0], strict=True)
        }
        fitted = family.law.model_construct(**rounded)
        prior_words = f"Prior: {fitted}, " + (
            "fitted to all the arms' counts" if counts.totals[0].any() else "for want of any counts"
        )
    else:
        prior_words = f"Prior: {law}, as given" if law else "Prior: none, since the file gives posteriors"
    rule_words = f"Rule: {rule.label()}" + f", with at least {least:,} pulls for each arm" * bool(least)
    rule_words += "; lower is better" * request.lower_is_better + ", judged on normal approximations" * (
        played.family is not family
    )
    warnings = [noise.account, *(posterior_parameters(counts, law, noise.sds)[1] if law else [])]
    warnings += [f"a batch of {batch:,} is too small to give every arm a pull"] * bool(share and not least)
    refitting = replace(played, prior=None) if asked.prior is None and played.family is family else played
    order = np.lexsort([lots, losses, -columns["pulls_next"]])
    return Decision(
        [records[arm] for arm in order],
        order,
        [prior_words, horizon_words, rule_words],
        list(filter(None, warnings)),
        shown,
        refitting,
        rule,
    )


def _horizon(batch: int, remaining: int | None, so_far: int) -> tuple[int, str]:
    if remaining is None:
        horizon = min(batch + so_far, limits.HORIZON)
        return horizon, f"Horizon: {horizon - batch:,} pulls after this batch, as many as so far (--remaining sets it)"
    horizon = int(whole("--remaining", remaining, 1, limits.HORIZON))
    if horizon < batch:
        raise OgiError(f"--batch ({batch:,}) is more than --remaining ({horizon:,}), which includes this batch")
    return horizon, f"Horizon: {horizon - batch:,} pulls after this batch"


def _evened(pulls: Integers, problem: Problem, lots: Any) -> Integers:
    """Arms that nothing tells apart share their pulls equally. Those with the lowest lots get the odd ones."""
    traits = np.vstack([problem.prior_given(problem.history), problem.history, problem.noise_sd])
    order = np.lexsort([lots, *traits])
    starts = np.flatnonzero(np.r_[True, np.diff(traits[:, order]).any(axis=0)])
    sizes, evened = np.diff(starts, append=len(order)), np.empty_like(pulls)
    each, odd = np.divmod(np.add.reduceat(pulls[order], starts), sizes)
    evened[order] = np.repeat(each, sizes) + (np.arange(len(order)) - np.repeat(starts, sizes) < np.repeat(odd, sizes))
    return evened
