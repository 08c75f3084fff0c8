"""Which arm to show next, given each arm's posterior."""

from typing import Any

import numpy as np
from scipy import special

from ogi import limits
from ogi.analysis.index_records import Question, as_records
from ogi.engine.loop import Player
from ogi.errors import OgiError
from ogi.families import quadrature
from ogi.families.beliefs import Posteriors
from ogi.families.priors import priors
from ogi.families.setting import BetaLaw, Law, NormalLaw, Setting
from ogi.indices.api import checked
from ogi.numerics.compilation import Floats, Integers, call
from ogi.policies.ogi import optimistic_policy
from ogi.policies.selection.tabled import table_refusal


def advise(
    names: list[str], posteriors: list[Law], noise_sd: float, asked: Question, batch: int | None, seed: int
) -> list[dict[str, Any]]:
    """A record for each arm, by falling index. The first is the next arm; `seed` breaks ties."""
    setting = Setting(
        family="bernoulli" if isinstance(posteriors[0], BetaLaw) else "gaussian",
        arms=len(posteriors),
        horizon=1,
        checkpoints=[1],
        prior=posteriors,
        noise_sd=[noise_sd],
        seed=int(checked("seed", seed, 0, 2**53)),
    )
    first, second = setting.parameters(posteriors)
    columns = {"arm": np.array(names, object), **_description(setting.family, first, second)}
    columns |= asked.indices(setting.family, first, second, noise_sd) | {"p_best": best_chances(setting)}
    order = np.lexsort([np.random.default_rng(seed).random(setting.arms), -columns["index"]])
    if batch is not None:
        columns["pulls_next"] = _split(
            setting, asked, int(order[0]), int(checked("--next", batch, 1, limits.NEXT_PULLS))
        )
    records = as_records(columns)
    return [records[arm] for arm in order]


def _description(family: str, first: Floats, second: Floats) -> dict[str, Floats]:
    ends = np.array([[0.025], [0.975]])
    if family == "gaussian":
        mean, sd, (low, high) = first, second, first + second * special.ndtri(ends)
    else:
        mean, (low, high) = first / (first + second), special.betaincinv(first, second, ends)
        sd = np.sqrt(first * second / (first + second + 1.0)) / (first + second)
    return {"mean": mean, "sd": sd, "interval_low": low, "interval_high": high}


def _fill_best_chances(grid: quadrature.Grid, posteriors: Posteriors, chances: Floats) -> None:
    for arm in range(len(chances)):
        posteriors.learn(arm, 0.0, 0.0)
    quadrature.lay_grid(grid, posteriors)
    quadrature.best_chances(grid, chances)


def best_chances(setting: Setting) -> Floats:
    """P(each arm is best), under the setting's prior."""
    chances = np.zeros(setting.arms)
    try:
        call(_fill_best_chances, quadrature.empty_grid(setting.arms, 2.0), priors(setting), chances)
    except ArithmeticError as error:
        raise OgiError(f"P(best) cannot be computed: {error}") from None
    return chances / chances.sum()


def _split(setting: Setting, asked: Question, next_arm: int, batch: int) -> Integers:
    """The policy's own pulls in one batch, where each pending pull counts as a reward equal to the posterior mean.

    The first pull is the arm already named, so that a tie, or a table's small error, cannot contradict the ranking.
    """
    pulls, posteriors = np.zeros(setting.arms, np.int64), list(setting.prior)
    pulls[next_arm], posteriors[next_arm] = 1, _with_pending_pull(posteriors[next_arm], setting.noise_sd[0])
    if batch == 1:
        return pulls
    rest = setting.model_copy(
        update={"prior": posteriors, "horizon": batch - 1, "checkpoints": [batch - 1], "batch": batch}
    )
    schedule = asked.schedule._replace(start=asked.schedule.odds_at(2))
    if refusal := table_refusal(rest, asked.lookahead, schedule):
        raise OgiError(f"--next cannot use this index: {refusal}")
    outcome = Player(rest, optimistic_policy(rest, asked.lookahead, schedule), True, range(1)).play()
    return pulls + outcome.pulls[0].astype(np.int64)


def _with_pending_pull(law: Law, noise_sd: float) -> Law:
    if isinstance(law, NormalLaw):
        return law.model_copy(update={"sd": (law.sd**-2 + noise_sd**-2) ** -0.5})
    growth = 1.0 + 1.0 / (law.alpha + law.beta)
    return law.model_copy(update={"alpha": law.alpha * growth, "beta": law.beta * growth})
