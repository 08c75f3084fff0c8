"""A rehearsal plays the remaining pulls on means drawn from the posteriors, to find the gain."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ogi.common.errors import OgiError
from ogi.common.estimates import estimate
from ogi.common.types import Floats, Progress
from ogi.common.words import option
from ogi.core.engine.loop import play_runs
from ogi.core.engine.simulation import Heartbeat, Simulation, seconds_per_run
from ogi.core.environment.instances import drawn_means
from ogi.core.environment.outcome import Outcome
from ogi.core.policies.config import PolicyConfig
from ogi.core.policies.greedy import Greedy, Uniform
from ogi.core.policies.thompson import Thompson
from ogi.core.problem import Problem

_FEWEST_RUNS = 50
_MOST_RUNS = 2000
_USUAL_SECONDS = 8.0  # For one test, and many tests share _USUAL_SECONDS_IN_ALL.
_USUAL_SECONDS_IN_ALL = 120.0
_MOST_SECONDS = 600.0
_SECONDS_TO_START = 0.05


class Entrant(NamedTuple):
    """A rule for splitting the pulls, and the problem as that rule sees it."""

    rule: PolicyConfig
    problem: Problem


def _entrants(advice: Entrant) -> dict[str, Entrant]:
    rival = replace(advice.problem, counts_pending=False)
    even = replace(rival, min_share=1.0 / rival.arms, fits_prior=False)
    return {
        "advice": advice,
        "an even split": Entrant(Uniform(), even),
        "Thompson sampling": Entrant(Thompson(), rival),
        "greedy": Entrant(Greedy(), rival),
    }


def rehearsals(
    splits: list[Entrant], seed: int, progress: Progress
) -> Iterator[list[dict[str, Any]]]:
    """Yield the gains of each test's rule, or refuse if together they would take too long."""
    entrants = [_entrants(advice) for advice in splits]
    costs = np.array([sum(seconds_per_run(*one) for one in test.values()) for test in entrants])
    budget = min(_USUAL_SECONDS, _USUAL_SECONDS_IN_ALL / len(splits))
    runs = np.clip(budget / costs, _FEWEST_RUNS, _MOST_RUNS).astype(int)
    if (runs * costs + _SECONDS_TO_START).sum() > _MOST_SECONDS:
        fewer = ", or give it fewer tests" if len(splits) > 1 else ""
        raise OgiError(
            f"{option('rehearse')} would take over {_MOST_SECONDS:.0f} seconds; "
            f"lower {option('remaining')}{fewer}"
        )
    horizons = [advice.problem.horizon for advice in splits]
    all_steps = len(entrants[0]) * np.dot(runs, horizons)
    steps_done = 0

    def heartbeat(steps: int) -> None:
        nonlocal steps_done
        steps_done += steps
        progress(steps_done / all_steps)

    for of_test, own_runs in zip(entrants, runs.tolist(), strict=True):
        outcomes = {
            name: play_out(*one, own_runs, seed, heartbeat) for name, one in of_test.items()
        }
        yield _gains({name: outcome.regret[:, -1] for name, outcome in outcomes.items()})


def _gains(regrets: dict[str, Floats]) -> list[dict[str, Any]]:
    """Return the advice's gain over each rival, paired run by run, with its 95% interval."""
    of_advice = regrets.pop("advice")
    records = []
    for name, of_rival in regrets.items():
        gain = estimate([of_rival - of_advice])
        low, high = map(float, gain.interval)
        records.append(
            {"over": name, "gain": float(gain.mean), "low": low, "high": high, "runs": gain.runs}
        )
    return records


def play_out(
    rule: PolicyConfig, problem: Problem, runs: int, seed: int, heartbeat: Heartbeat
) -> Outcome:
    """Play the rule on means drawn from the posteriors, recording the first batch and the end."""
    truth = problem.model.posterior_parameters()
    simulation = Simulation(
        problem=problem,
        instances=drawn_means(problem.family.distribution.draws, truth, seed, plays=1),
        seed=seed,
        checkpoints=sorted({problem.batch, problem.horizon}),
        metrics=["pulls"],
    )
    outcome, _ = play_runs(simulation, rule.build(problem), range(runs), heartbeat)
    return outcome
