"""A study is a checked spec. It has one experiment, or one for each point of its sweep."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from os import PathLike
from typing import Annotated, Any

from pydantic import Field

from ogi.common import limits
from ogi.common.document import Document, plain_values, yaml_value
from ogi.common.errors import Keys, OgiError, suggestion
from ogi.common.validation import Name, Title, count, one_of, unknown_key
from ogi.common.words import swept_words
from ogi.core.engine.simulation import Simulation
from ogi.core.environment.instances import InstanceSampler, drawn_means, fixed_means
from ogi.core.families.distribution import Parameters, parameters_of
from ogi.core.metrics import METRICS, OPTIONAL_METRICS, POSTERIOR_REGRET, WEIGHTED_REGRET
from ogi.core.policies.config import PolicyConfig
from ogi.experiments.setting import Setting
from ogi.experiments.spec.overrides import override
from ogi.experiments.spec.plot_options import PlotOptions
from ogi.experiments.spec.point_names import point_names
from ogi.experiments.spec.read_setting import KEYS, read_setting, read_world
from ogi.experiments.spec.series import Series, read_series
from ogi.experiments.spec.shipped import find_spec
from ogi.experiments.spec.yaml_file import read_document
from ogi.experiments.store.manifest import SweepPoint
from ogi.experiments.user_code.world import World

Source = str | PathLike[str] | Mapping[str, Any]
_SWEEPABLE = (*KEYS, "runs", "policies")
_KEYS = ("name", "title", "description", *_SWEEPABLE, "metrics", "estimate", "sweep", "plot")
_Runs = count(1, limits.RUNS)
_Description = Annotated[str, Field(max_length=2000)]
_Metric = one_of(METRICS)
_Estimate = one_of(["best", "sample"])
DEFAULT_RUNS = 1000
_BELIEFS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    description: str
    setting: Setting
    runs: int
    series: list[Series]
    plot: PlotOptions
    point: dict[str, Any]  # The swept values, if any.
    metrics: tuple[str, ...]
    world: World | None
    arm_names: list[str]
    estimate: str  # Of mean regret: "best", or "sample".
    states_prior: bool

    @property
    def true_prior(self) -> Parameters | None:
        """The prior of posterior regret, if that is computed."""
        return self.setting.true_prior if self.estimate == "best" else None

    @property
    def allows_twins(self) -> bool:
        return self.estimate == "best" and self.setting.can_have_twins

    def tables(self, has_twins: bool | None = False) -> tuple[str, ...]:
        """Return a series' tables that go by checkpoint."""
        estimates = [] if self.true_prior is None else [POSTERIOR_REGRET]
        if has_twins and self.allows_twins:
            estimates.append(WEIGHTED_REGRET)
        return "regret", *estimates, *self.metrics

    @property
    def beliefs_per_run(self) -> int:
        """How many beliefs a run must keep for the metrics that are found afterwards."""
        if any(METRICS[name].needs_beliefs for name in self.metrics):
            return self.setting.arms * len(self.setting.checkpoints)
        return 0

    def simulation(self, series: Series) -> Simulation:
        setting = self.setting
        runs_at_once = self.world.runs_at_once(setting) if self.world else limits.RUNS
        if self.beliefs_per_run:
            runs_at_once = min(runs_at_once, max(1, _BELIEFS_AT_ONCE // self.beliefs_per_run))
        return Simulation(
            problem=series.problem(setting),
            instances=self._instance_sampler(),
            true_noise_sd=setting.problem().noise_sd,
            true_prior=self.true_prior,
            seed=setting.seed,
            checkpoints=setting.checkpoints,
            metrics=self.metrics,
            runs_at_once=runs_at_once,
        )

    def _instance_sampler(self) -> InstanceSampler:
        setting = self.setting
        if self.world:
            return partial(self.world.instances, setting)
        if setting.means:
            return fixed_means(setting.means, setting.plays)
        distributions = setting.truth or setting.prior
        parameters = parameters_of(distributions, setting.arms)
        return drawn_means(distributions[0].draws, parameters, setting.seed, setting.plays)


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    experiments: list[Experiment]

    @property
    def is_sweep(self) -> bool:
        return bool(self.experiments[0].point)

    def with_named_points(self, stored: Sequence[SweepPoint] = ()) -> "Study":
        """Name the points of a sweep, and so their folders."""
        names = point_names([experiment.point for experiment in self.experiments], stored)
        pairs = zip(self.experiments, names, strict=True)
        return replace(self, experiments=[replace(one, name=name) for one, name in pairs])


def read_study(source: Source, changes: Iterable[tuple[str, Any, str]] = ()) -> Study:
    """Read and check a spec.

    `changes` are dotted keys, their values, and how to name each change in a message.
    """
    if isinstance(source, Mapping):
        document = Document(plain_values(source))
    else:
        document = read_document(find_spec(source))
    for key, value, flag in changes:
        override(document, key, plain_values(value), flag)
        sweep = document.values.get("sweep")
        if isinstance(sweep, dict):
            sweep.pop(key, None)  # Setting a swept key picks that one value.
    for key in sorted(document.values.keys() - set(_KEYS)):
        document.complain(*unknown_key((key,), _KEYS))
    if not document.values.get("name"):
        document.values["name"] = document.path.stem if document.path else "experiment"
    name = document.read("name", Name)
    title = document.read("title", Title, name)
    experiments = [_experiment(document, name, title, point) for point in _points(document)]
    document.raise_problems()
    study = Study(name, title, [experiment for experiment in experiments if experiment])
    return study.with_named_points() if study.is_sweep else study


def read_studies(sources: Iterable[Source], changes: list[tuple[str, Any, str]]) -> list[Study]:
    """Read several specs. The faults of all the specs come at once."""
    studies = []
    faults = []
    for source in sources:
        try:
            studies.append(read_study(source, changes))
        except OgiError as error:
            faults += str(error).split("\n")
    if faults:
        raise OgiError("\n".join(dict.fromkeys(faults)))
    return studies


def _points(document: Document) -> list[dict[str, Any]]:
    sweep = document.read("sweep", dict[str, list[Any]], {}) or {}
    known_problems = len(document.problems)
    for key, values in sweep.items():
        if key.partition(".")[0] not in _SWEEPABLE:
            document.complain(*unknown_key(("sweep", key), _SWEEPABLE))
        if not values or len({repr(yaml_value(value)) for value in values}) < len(values):
            document.complain(
                ("sweep", key), f"sweep.{key} must list at least one value, and none twice"
            )
    size = math.prod(map(len, sweep.values()))
    if size > limits.SWEEP_POINTS:
        document.complain(
            ("sweep",), f"the sweep has {size:,} points, and the limit is {limits.SWEEP_POINTS}"
        )
    if len(document.problems) > known_problems:
        return [{}]
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def _experiment(whole: Document, name: str, title: str, point: dict[str, Any]) -> Experiment | None:
    document = replace(whole, values=plain_values(whole.values), arm_names=[])
    swept: list[Keys] = []
    for key, value in point.items():
        swept += override(document, key, plain_values(value), whole.place_of(("sweep", key)))
    setting = read_setting(document)
    runs = document.read("runs", _Runs, DEFAULT_RUNS)
    world = None
    if setting and (entry := document.values.get("world")) is not None:
        world = document.attempt(("world",), read_world, entry, document.folder, setting)
    if setting and world:
        record = {"name": world.function.name} | world.function.recorded_parameters()
        setting = setting.model_copy(update={"world": record})
    named = document.values.get("metrics") and document.read_list("metrics", _Metric)
    series = read_series(document, setting, swept)
    if world and not world.keeps_whole_counts:
        _complain_of_whole_counts(document, series)
    description = document.read("description", _Description, "")
    estimate = document.read("estimate", _Estimate, "best")
    plot = document.read("plot", PlotOptions, PlotOptions())
    if not (setting and runs and plot):
        return None
    pulls = setting.pulls * runs * len(series)
    if pulls > limits.TOTAL_PULLS:
        document.complain(
            ("runs",),
            f"this is {pulls:.1e} pulls in all, and the limit is {limits.TOTAL_PULLS:.0e}",
        )
    if plot.baseline is not None and plot.baseline not in [one.label for one in series]:
        _complain_of_baseline(document, plot.baseline, series)
    shown = {key: shown_value(value) for key, value in point.items()}
    if shown:
        title = f"{title}, {swept_words(shown)}"
    metrics = _metrics(document, named or [], plot, setting)
    return Experiment(
        name=name,
        title=title,
        description=" ".join((description or "").split()),
        setting=setting,
        runs=runs,
        series=series,
        plot=plot,
        point=shown,
        metrics=metrics,
        world=world,
        arm_names=document.arm_names,
        estimate=estimate,
        states_prior=document.values.get("prior") is not None,
    )


def _metrics(
    document: Document, named: list[str], plot: PlotOptions, setting: Setting
) -> tuple[str, ...]:
    """Return the metrics that the spec names, and those that its figures need."""
    wanted = [*named, *(plot.metric or [])]
    if "stopping" in wanted:
        wanted += ["wrong", *(plot.stop or ["p_best"])]
    metrics = tuple(metric for metric in OPTIONAL_METRICS if metric in wanted)
    rows = setting.arms * len(setting.checkpoints)
    by_arm = [one for one in metrics if METRICS[one].is_by_arm or METRICS[one].needs_beliefs]
    if by_arm and rows > limits.ROWS_PER_RUN:
        cause = f"needs arms · checkpoints = {rows:,} rows a run"
        document.complain(
            ("metrics",), f"{by_arm[0]} {cause}, and the limit is {limits.ROWS_PER_RUN:,}"
        )
    return metrics


def _complain_of_whole_counts(document: Document, series: list[Series]) -> None:
    for one in series:
        if isinstance(one.policy, PolicyConfig) and one.policy.needs_whole_counts:
            cause = "it plans on rewards of 0 or 1, from arms that are never renewed"
            document.complain(("policies",), f"{one.name} cannot play this experiment: {cause}")


def _complain_of_baseline(document: Document, baseline: str, series: list[Series]) -> None:
    """Complain of an unknown baseline, unless a flag replaced the policies that had it."""
    if not (document.problems or isinstance(document.place_of(("policies",)), str)):
        known = suggestion(baseline, [one.label for one in series])
        document.complain(("plot", "baseline"), f"no policy has the label '{baseline}'; {known}")


def shown_value(value: Any) -> int | float | str:
    """Return a swept value as tables and folders show it."""
    value = yaml_value(plain_values(value))
    if isinstance(value, int | float) and math.isfinite(value):
        return value
    return str(value).replace("'", "")
