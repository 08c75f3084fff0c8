"""This module sets up the simulation of one series, and guesses what it will cost."""

from collections.abc import Collection
from functools import partial

from ogi.common import limits
from ogi.core.engine.simulation import Simulation, seconds_per_run
from ogi.core.environment.instances import InstanceSampler, drawn_means, fixed_means
from ogi.core.families.distribution import parameters_of
from ogi.core.metrics import METRICS
from ogi.experiments.runner.outcome_tables import rows_per_run
from ogi.experiments.setting import Setting
from ogi.experiments.spec.series import Series
from ogi.experiments.user_code.function import UserFunction
from ogi.experiments.user_code.world import World

_BELIEFS_AT_ONCE = 2**20


def _keeps_beliefs(metrics: Collection[str]) -> bool:
    return any(METRICS[name].needs_beliefs for name in metrics)


def simulation_of(
    setting: Setting, series: Series, world: World | None, metrics: Collection[str]
) -> Simulation:
    """Return all that is needed to play the series in this setting."""
    runs_at_once = world.runs_at_once(setting) if world else limits.RUNS
    if _keeps_beliefs(metrics):
        beliefs_per_run = setting.arms * len(setting.checkpoints)
        runs_at_once = min(runs_at_once, max(1, _BELIEFS_AT_ONCE // beliefs_per_run))
    return Simulation(
        problem=series.problem(setting),
        instances=_instance_sampler(setting, world),
        seed=setting.seed,
        checkpoints=setting.checkpoints,
        metrics=metrics,
        runs_at_once=runs_at_once,
    )


def _instance_sampler(setting: Setting, world: World | None) -> InstanceSampler:
    if world:
        return partial(world.instances, setting)
    if setting.means:
        return fixed_means(setting.means, setting.plays)
    laws = setting.truth or setting.prior
    parameters = parameters_of(laws, setting.arms)
    return drawn_means(laws[0].draws, parameters, setting.seed, setting.plays)


def likely_seconds(
    setting: Setting, series: Series, world: World | None, metrics: Collection[str]
) -> float:
    """Guess roughly how long one run takes to play and to store."""
    problem = series.problem(setting)
    if isinstance(series.policy, UserFunction):
        nanoseconds_per_pull = 30.0 + 10.0 * problem.arms
    else:
        nanoseconds_per_pull = series.policy.nanoseconds_per_pull(problem)
    if world and not world.is_steady:
        nanoseconds_per_pull += 10.0 * problem.arms
    seconds = seconds_per_run(problem, nanoseconds_per_pull) + 1e-7 * rows_per_run(setting, metrics)
    if world:
        seconds += 3e-5
    if _keeps_beliefs(metrics):
        seconds += 2e-6 * setting.arms * len(setting.checkpoints)
    return seconds
