"""The split of the coming batch among a test's arms, for `ogi next` and `ogi.next_batch`."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ogi.advice.answers import Answer, Answers, answered
from ogi.advice.readings import doubt_warning, readings_of
from ogi.advice.shares import evened, in_whole_pulls, overlapping, top_two_shares
from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import ModelOptions, SplitOptions
from ogi.common.tables import as_records
from ogi.common.types import Floats, Integers, Progress
from ogi.common.validation import Share, count, validated
from ogi.common.words import listed, option
from ogi.core.agent.forced_pulls import least_pulls
from ogi.core.engine.allocation import allocate
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.registry import POLICIES, known_policy_name, policy_name
from ogi.core.problem import Problem, problem_of, share_refusal
from ogi.inference.counts import Counts
from ogi.inference.joint_posterior import Posterior
from ogi.inference.priors import pulls_so_far


@dataclass(frozen=True, kw_only=True)
class Decision(Answer):
    """The split of one test's batch. Its records start with the arms that it favours."""

    order: Integers  # The arms' places in the file.
    maximised: Problem  # In this problem, higher is always better.
    rule: PolicyConfig
    rehearsal: list[dict[str, Any]] = field(default_factory=list)


def decide(posterior: Posterior, request: SplitOptions) -> Decision:
    rule = POLICIES[known_policy_name(request.policy)]()
    problem = _maximised_problem(posterior, request, rule)
    seed = validated(request.seed, count(0, 2**53), option("seed"))
    tie_breaks = np.random.default_rng(seed).random(problem.arms)
    if posterior.effective.doubts:
        pulls = _average_split(posterior, problem, request, rule, seed)
    else:
        pulls = _split(posterior, problem, request, rule, seed)
    pulls = evened(pulls, posterior.kinds, tie_breaks)

    columns = {"arm": np.array(posterior.counts.names, object), "pulls_next": pulls}
    records = as_records(columns | posterior.summary | {"share": pulls / problem.batch})
    order = np.lexsort([tie_breaks, posterior.summary["expected_loss"], -pulls])

    warnings = [doubt_warning(doubt) for doubt in posterior.effective.doubts]
    if problem.min_share and not least_pulls(problem, problem.batch):
        warnings.append(f"a batch of {problem.batch:,} is too small to give every arm a pull")
    if request.top is not None:
        top = validated(request.top, count(1, limits.ARMS), option("top"))
        hidden = pulls[order[top:]].sum()
        order = order[:top]
        if hidden:
            warnings.append(
                f"{hidden:,} of the pulls go to arms that {option('top')} does not show"
            )
    assumptions = []
    if request.goal == "reward":
        assumptions.append(_horizon_words(problem, request))
    assumptions.append(_rule_words(problem, request, rule, posterior))
    idle = [posterior.counts.names[arm] for arm in np.flatnonzero(pulls == 0)]
    if idle:
        assumptions.append(
            f"No traffic: {listed(idle)}. The verdict learns nothing of an arm that does not run, "
            f"so its interval stays wide; {option('min_share')} keeps every arm in the test"
        )
    return Decision(
        posterior=posterior,
        records=[records[arm] for arm in order],
        own_assumptions=assumptions,
        own_warnings=warnings,
        order=order,
        maximised=problem,
        rule=rule,
    )


def _horizon(counts: Counts, request: SplitOptions, batch: int) -> int:
    if request.remaining is None:
        return min(batch + pulls_so_far(counts), limits.HORIZON)
    horizon = validated(request.remaining, count(1, limits.HORIZON), option("remaining"))
    if horizon < batch:
        raise OgiError(
            f"{option('batch')} ({batch:,}) is more than {option('remaining')} ({horizon:,}), "
            "which includes this batch"
        )
    return horizon


def _maximised_problem(posterior: Posterior, request: SplitOptions, rule: PolicyConfig) -> Problem:
    batch = validated(request.batch, count(1, limits.NEXT_PULLS), option("batch"))
    counts = posterior.counts
    problem = problem_of(
        posterior.as_maximised(posterior.independent()),
        horizon=_horizon(counts, request, batch),
        batch=batch,
        counts_pending=rule.counts_pending,
        min_share=validated(request.min_share, Share, option("min_share")),
    )
    refusal = share_refusal(problem, option("min_share"))
    if refusal:
        raise OgiError(refusal)
    refusal = rule.refusal(problem)
    if refusal:
        raise OgiError(f"{policy_name(request.policy)} cannot split this batch: {refusal}")
    # A rehearsal fits the prior again after each batch, as the user will.
    can_refit = problem.family is counts.family and not (counts.periods or posterior.typical_lift)
    return replace(problem, fits_prior=posterior.is_fitted and can_refit)


def _split(
    posterior: Posterior, problem: Problem, request: SplitOptions, rule: PolicyConfig, seed: int
) -> Integers:
    least = least_pulls(problem, problem.batch)
    if request.goal == "winner":
        return in_whole_pulls(top_two_shares(posterior.summary["p_best"]), problem.batch, least)
    problem = replace(problem, fits_prior=False)
    policy = rule.build_for_one_batch(problem)
    forced = np.full(problem.arms, least)
    pulls = allocate(problem, policy, forced, seed, rule.ignores_step_in_batch)
    if posterior.counts.periods:
        leaders = np.flatnonzero(posterior.kinds == posterior.kinds[posterior.leader])
        return overlapping(pulls, leaders)
    return pulls


def _average_split(
    posterior: Posterior, problem: Problem, request: SplitOptions, rule: PolicyConfig, seed: int
) -> Integers:
    """Average the splits of the readings in doubt. Separate tests together count as one reading."""
    request = replace(request, remaining=problem.horizon)

    def shares(reading: Posterior) -> Floats:
        own_problem = _maximised_problem(reading, request, rule)
        return _split(reading, own_problem, request, rule, seed) / problem.batch

    splits = []
    for doubt in posterior.effective.doubts:
        readings = readings_of(posterior, doubt)
        splits.append(shares(readings.pooled))
        if doubt.is_opposed and readings.by_value:
            splits.append(np.mean([shares(one) for one in readings.by_value.values()], axis=0))
        else:
            splits.append(shares(readings.within))
    least = least_pulls(problem, problem.batch)
    return in_whole_pulls(np.mean(splits, axis=0), problem.batch, least)


def _horizon_words(problem: Problem, request: SplitOptions) -> str:
    words = f"Horizon: {problem.horizon - problem.batch:,} pulls after this batch"
    if request.remaining is None:
        return f"{words}, as many as so far ({option('remaining')} sets it)"
    return words


def _rule_words(
    problem: Problem, request: SplitOptions, rule: PolicyConfig, posterior: Posterior
) -> str:
    is_by_policy = request.goal == "reward"
    if is_by_policy:
        words = f"Rule: {rule.label()}"
    else:
        words = "Rule: top-two shares, to find the best arm"
    least = least_pulls(problem, problem.batch)
    if least:
        words += f", with at least {least:,} pulls for each arm"
    if is_by_policy and posterior.counts.periods and not posterior.effective.doubts:
        words += ", and no arm gets more pulls than the leader"
    if posterior.lower_is_better:
        words += "; lower is better"
    if is_by_policy and problem.family is not posterior.counts.family:
        words += ", and the split uses normal approximations"
    return words


Advice = Answers[Decision]


def advise(
    source: Any,
    request: SplitOptions,
    options: ModelOptions,
    progress: Progress = lambda share: None,
) -> Advice:
    """Split the batch of each of a file's tests, and rehearse the splits if that is asked for."""
    split = partial(decide, request=request)
    if not request.rehearse:
        return answered(source, options, split, progress)
    # A plain split does without the simulator.
    from ogi.advice.rehearsal import Entrant, rehearsals

    advice = answered(source, options, split)
    decisions = advice.by_test.values()
    splits = [Entrant(decision.rule, decision.maximised) for decision in decisions]
    for decision, gains in zip(decisions, rehearsals(splits, request.seed, progress), strict=True):
        decision.rehearsal.extend(gains)
    return advice
