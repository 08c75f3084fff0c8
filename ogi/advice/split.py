"""The split of the coming batch among a test's arms, for `ogi next` and `ogi.next_batch`."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ogi.advice.answers import Answer, Answers, fitted, part_of, read_file
from ogi.advice.assumptions import assumptions_of
from ogi.advice.shares import evened, in_whole_pulls, overlapping, top_two_shares
from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.option_groups import FileOptions, JudgingOptions, PriorOptions, SplitOptions
from ogi.common.tables import as_records
from ogi.common.types import Integers, Progress
from ogi.common.validation import Share, count, validated
from ogi.common.words import listed, option
from ogi.core.agent.forced_pulls import least_pulls
from ogi.core.engine.allocation import allocate
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.registry import POLICIES, known_policy_name, policy_name
from ogi.core.problem import Problem, share_refusal
from ogi.inference.counts import Counts
from ogi.inference.joint_posterior import Posterior
from ogi.inference.priors import pulls_so_far


def rule_of(request: SplitOptions) -> PolicyConfig:
    return POLICIES[known_policy_name(request.policy)]()


@dataclass(frozen=True, kw_only=True)
class Decision(Answer):
    """The split of one test's batch. Its records start with the arms that it favours."""

    order: Integers  # The arms' places in the file.
    maximised: Problem  # In this problem, higher is always better.
    rule: PolicyConfig
    rehearsal: list[dict[str, Any]] = field(default_factory=list)


def decide(posterior: Posterior, request: SplitOptions, progress: Progress) -> Decision:
    """Split the batch among the arms of one test."""
    problem = _maximised_problem(posterior, request)
    seed = validated(request.seed, count(0, 2**53), option("seed"))
    tie_breaks = np.random.default_rng(seed).random(problem.arms)
    pulls = evened(_split(posterior, problem, request, seed, progress), posterior.kinds, tie_breaks)

    columns = {"arm": np.array(posterior.counts.names, object), "pulls_next": pulls}
    records = as_records(columns | posterior.summary | {"share": pulls / problem.batch})
    order = np.lexsort([tie_breaks, posterior.summary["expected_loss"], -pulls])

    warnings = list(posterior.warnings)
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
    assumptions = assumptions_of(posterior)
    if request.goal == "reward":
        assumptions.append(_horizon_words(problem, request))
    assumptions.append(_rule_words(problem, request, posterior))
    idle = [posterior.counts.names[arm] for arm in np.flatnonzero(pulls == 0)]
    if idle:
        assumptions.append(
            f"No traffic: {listed(idle)}. The verdict learns nothing of an arm that does not run, "
            f"so its interval stays wide; {option('min_share')} keeps every arm in the test"
        )
    return Decision(
        posterior=posterior,
        records=[records[arm] for arm in order],
        assumptions=assumptions,
        warnings=warnings,
        order=order,
        maximised=problem,
        rule=rule_of(request),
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


def _maximised_problem(posterior: Posterior, request: SplitOptions) -> Problem:
    batch = validated(request.batch, count(1, limits.NEXT_PULLS), option("batch"))
    counts = posterior.counts
    model = posterior.as_maximised(posterior.independent())
    problem = Problem(
        family=model.family,
        prior=model.prior,
        noise_sd=model.noise_sd,
        history=model.totals,
        horizon=_horizon(counts, request, batch),
        batch=batch,
        counts_pending=rule_of(request).counts_pending,
        min_share=validated(request.min_share, Share, option("min_share")),
    )
    refusal = share_refusal(problem, option("min_share"))
    if refusal:
        raise OgiError(refusal)
    refusal = rule_of(request).refusal(problem)
    if refusal:
        raise OgiError(f"{policy_name(request.policy)} cannot split this batch: {refusal}")
    # A rehearsal fits the prior again after each batch, as the user will.
    can_refit = model.family is counts.family and not (counts.periods or posterior.typical_lift)
    return replace(problem, fits_prior=posterior.is_fitted and can_refit)


def _split(
    posterior: Posterior, problem: Problem, request: SplitOptions, seed: int, progress: Progress
) -> Integers:
    least = least_pulls(problem, problem.batch)
    if request.goal == "winner":
        return in_whole_pulls(top_two_shares(posterior.summary["p_best"]), problem.batch, least)
    rule = rule_of(request)
    problem = replace(problem, fits_prior=False)
    policy = rule.build_for_one_batch(problem)
    forced = np.full(problem.arms, least)
    pulls = allocate(problem, policy, forced, seed, rule.ignores_step_in_batch, progress)
    if posterior.counts.periods:
        leaders = np.flatnonzero(posterior.kinds == posterior.kinds[posterior.leader])
        return overlapping(pulls, leaders)
    return pulls


def _horizon_words(problem: Problem, request: SplitOptions) -> str:
    words = f"Horizon: {problem.horizon - problem.batch:,} pulls after this batch"
    if request.remaining is None:
        return f"{words}, as many as so far ({option('remaining')} sets it)"
    return words


def _rule_words(problem: Problem, request: SplitOptions, posterior: Posterior) -> str:
    is_by_policy = request.goal == "reward"
    if is_by_policy:
        words = f"Rule: {rule_of(request).label()}"
    else:
        words = "Rule: top-two shares, to find the best arm"
    least = least_pulls(problem, problem.batch)
    if least:
        words += f", with at least {least:,} pulls for each arm"
    if is_by_policy and posterior.counts.periods:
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
    judging: JudgingOptions,
    file_options: FileOptions,
    prior: PriorOptions,
    progress: Progress = lambda share: None,
) -> Advice:
    """Read the file, then fit each of its tests and split its batch."""
    file = read_file(source, file_options, prior, judging.by)
    advice = Advice(file, {})
    of_splits = (lambda share: None) if request.rehearse else progress
    for number, (test, counts) in enumerate(file.tests.items()):
        with advice.naming(test):
            posterior = fitted(counts, prior, judging)
            of_test = part_of(of_splits, number, len(file.tests))
            advice.by_test[test] = decide(posterior, request, of_test)
    if request.rehearse:
        from ogi.advice.rehearsal import rehearsals  # A plain split does without the simulator.

        decisions = advice.by_test.values()
        splits = [(decision.rule, decision.maximised) for decision in decisions]
        for decision, gains in zip(
            decisions, rehearsals(splits, request.seed, progress), strict=True
        ):
            decision.rehearsal.extend(gains)
    return advice
