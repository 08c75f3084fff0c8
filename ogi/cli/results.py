"""`ogi plot`, `ogi summary` and `ogi report` show stored results.

They read stored tables, and never run a user's code.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ogi.cli.flags import FormatOption, flag, with_groups
from ogi.cli.output import Format, note, say, show
from ogi.common.errors import OgiError, refuse_unknown, suggestion
from ogi.common.files import FIGURE_FORMATS, replace_file
from ogi.common.tables import markdown_text
from ogi.core.metrics import FIGURES, METRICS

if TYPE_CHECKING:
    from ogi.experiments.analysis.study_analysis import StudyAnalysis

Folder = Annotated[Path, Argument(metavar="DIR", help="One experiment, or a folder of them.")]
Policies = Annotated[
    list[str] | None, Option("--policy", metavar="LABEL", help="Only this policy. Repeat for more.")
]
Baseline = Annotated[
    str | None, Option(metavar="LABEL", help="Add paired differences from this policy.")
]
Control = Annotated[
    str | None, flag("ARM", "Test the other arms against this one, by name or number from 0.")
]
Null = Annotated[
    list[str] | None,
    flag("KEY=VALUE", "With --control: calibrate the test at this point of the sweep."),
]
Stop = Annotated[
    str | None, flag("METRIC=X", "Stop each run at p_best=0.95, or at expected_loss=0.001.")
]
_METRIC_HELP = f"One of {', '.join(FIGURES)}. [default: all that are stored]"


FigureFormat = StrEnum("FigureFormat", FIGURE_FORMATS)  # type: ignore[misc]


def _open(
    folder: Path, labels: list[str] | None, baseline: str | None
) -> list[tuple["StudyAnalysis", str | None]]:
    """Return each study that has something to show, with the baseline if it has that policy."""
    from ogi.experiments.analysis.study_analysis import StudyAnalysis, has_policy
    from ogi.experiments.store.stored import open_study, result_folders

    studies = [open_study(path) for path in result_folders(folder)]
    points = [stored for study in studies for _, stored in study.points]
    known = [series.label for stored in points for series in stored.manifest.series]
    for label in [*(labels or []), baseline]:
        if label is not None and not any(has_policy(study, label) for study in studies):
            raise OgiError(f"{folder} has no policy labelled '{label}'; {suggestion(label, known)}")
    opened = []
    for study in studies:
        own_labels = [label for label in labels or [] if has_policy(study, label)]
        own_baseline = baseline if baseline and has_policy(study, baseline) else None
        if labels and not own_labels:
            note(f"{study.folder} has none of those policies, so it is left out")
            continue
        if own_baseline != baseline:
            note(f"{study.folder} has no policy '{baseline}', so it gets no differences")
        if own_labels and own_baseline:
            own_labels.append(own_baseline)
        analysis = StudyAnalysis(study, own_labels)
        note(*analysis.notes)
        if analysis.points:
            opened.append((analysis, own_baseline))
    if not opened:
        raise OgiError(f"{folder} has no finished runs to compare yet; run ogi simulate again")
    return opened


def _assigned(assignments: list[str] | str | None, flag_name: str) -> dict[str, Any] | None:
    from ogi.experiments.spec.overrides import parse_assignment

    if isinstance(assignments, str):
        assignments = [assignments]
    return dict(parse_assignment(text, flag_name) for text in assignments or []) or None


@dataclass(frozen=True)
class PlotFlags:
    """Each is by default what the spec's `plot` says."""

    metric: Annotated[list[str] | None, flag("NAME", _METRIC_HELP)] = None
    log_x: Annotated[bool | None, flag(None, "The scale of the x axis.", "--log-x/--linear-x")] = (
        None
    )
    log_y: Annotated[bool | None, flag(None, "The scale of the y axis.", "--log-y/--linear-y")] = (
        None
    )
    ylim: Annotated[tuple[float, float] | None, flag("LOW HIGH", "The range of the y axis.")] = None
    bound: Annotated[
        bool | None, flag(None, "Draw the asymptotic lower bound on regret.", "--bound/--no-bound")
    ] = None
    bands: Annotated[bool | None, flag(None, "Draw 95% intervals.", "--bands/--no-bands")] = None
    control: Control = None
    null: Null = None
    stop: Stop = None
    width: Annotated[
        float | None, flag("INCHES", "The width. One column of a paper is about 3.3.")
    ] = None
    height: Annotated[float | None, flag("INCHES", "The height of the whole figure.")] = None
    font_size: Annotated[float | None, flag("PT", "The font size. [default: 8.5]")] = None
    title: Annotated[str | None, flag("TEXT", "Override the spec's title.")] = None
    xlabel: Annotated[str | None, flag("TEXT", "The horizontal axis's label.")] = None
    ylabel: Annotated[str | None, flag("TEXT", "The vertical axis's label.")] = None
    bare: Annotated[
        bool | None, flag(None, "No heading, caption or detail panel.", "--bare/--no-bare")
    ] = None
    math: Annotated[
        bool | None, flag(None, "Read $...$ in labels as mathematics.", "--math/--no-math")
    ] = None


def _draw(
    analysis: "StudyAnalysis", given: dict[str, Any], target: Callable[[Path], Path]
) -> Iterator[Path]:
    from ogi.common.plots import canvas
    from ogi.experiments.plots.charts import charts
    from ogi.experiments.plots.drawing import as_figure

    for path, chart in charts(analysis, given):
        with canvas.style(chart.options.font_size):
            canvas.save(as_figure(chart), target(path))
        yield target(path)


@with_groups
def plot(
    folder: Folder,
    *,
    out: Annotated[
        Path | None, flag("DIR", "Where figures go. [default: beside the results]")
    ] = None,
    picture: Annotated[
        FigureFormat, Option("--format", case_sensitive=False, help="The kind of file.")
    ] = FigureFormat["png"],
    labels: Policies = None,
    baseline: Baseline = None,
    style: PlotFlags,
) -> None:
    """Draw mean regret, or another metric, with 95% bands. The spec's `plot` gives the defaults."""

    def target(path: Path) -> Path:
        return (out / path.relative_to(folder) if out else path).with_suffix(f".{picture}")

    given = asdict(style) | {"metric": style.metric or None}
    given |= {"null": _assigned(style.null, "--null"), "stop": _assigned(style.stop, "--stop")}
    if style.stop and not style.metric:
        given["metric"] = ["stopping"]
    for analysis, own_baseline in _open(folder, labels, baseline):
        for path in _draw(analysis, given | {"baseline": own_baseline}, target):
            say(str(path))


def summary(
    folder: Folder,
    baseline: Baseline = None,
    form: FormatOption = Format.table,
    labels: Policies = None,
    columns: Annotated[str | None, flag("A,B", "Only these columns or stored metrics.")] = None,
    compact: Annotated[
        bool, Option("--compact", help="Mean ± se, with a column for each experiment.")
    ] = False,
    metric: Annotated[
        str | None, flag("NAME", "With --compact: a stored metric in place of regret.")
    ] = None,
    transpose: Annotated[
        bool, Option("--transpose", help="With --compact: a column for each policy.")
    ] = False,
    control: Control = None,
    level: Annotated[
        float, Option(metavar="P", help="With --control: the test's significance level.")
    ] = 0.05,
    null: Null = None,
    stop: Stop = None,
    math: Annotated[
        bool, Option("--math", help="With --format latex: keep $...$ in labels.")
    ] = False,
) -> None:
    """Tabulate final regret.

    The columns are the mean, its standard error, quantiles, the share of pulls on the best arm, and
    CPU time.
    """
    from ogi.experiments.analysis.compact import compact_table
    from ogi.experiments.analysis.estimates import summary_table
    from ogi.experiments.analysis.stopping import stopping_rule
    from ogi.experiments.analysis.trial import trial_of

    names = [name.strip() for name in columns.split(",")] if columns else []

    def show_summary(records: list[dict[str, Any]]) -> None:
        is_for_reading = form not in (Format.csv, Format.json) and "estimate" not in names
        table = summary_table(records, names_estimate_once=is_for_reading)
        show(table.only(names) if names else table, form, math)

    trial = trial_of(control, level, _assigned(null, "--null"))
    rule = stopping_rule(_assigned(stop, "--stop")) if stop else None
    if compact and (columns or baseline is not None or trial or rule):
        raise OgiError(
            "--compact shows mean ± se alone, so it takes no --columns, --baseline, "
            "--control or --stop"
        )
    if (metric or transpose) and not compact:
        raise OgiError("--metric and --transpose go with --compact; without it, use --columns")
    refuse_unknown([metric or "regret"], METRICS, "there is no metric '{}'")
    opened = _open(folder, labels, baseline)
    alone = opened[0][0].study.folder == folder
    if compact:
        points = [analysis.named_points(with_study=not alone) for analysis, _ in opened]
        comparisons = {name: one for own in points for name, one in own.items()}
        show(compact_table(comparisons, metric or "regret", transpose), form, math)
        return
    summaries = [
        (analysis, analysis.summary(own_baseline, trial, rule, names))
        for analysis, own_baseline in opened
    ]
    if form in (Format.csv, Format.json):
        named = [
            {"experiment": analysis.study.name} | record
            for analysis, records in summaries
            for record in records
        ]
        show_summary(summaries[0][1] if alone else named)
        return
    for number, (analysis, records) in enumerate(summaries):
        study = analysis.study
        if number:
            say()
        if form is Format.table:
            say(f"{study.title}: final regret, from {study.folder}")
        elif form is Format.latex and not alone:
            say(f"% {study.name}")
        elif not alone:
            say(f"### {markdown_text(study.title)}\n")
        show_summary(records)


def report(
    folder: Folder,
    published: Annotated[
        list[Path] | None,
        flag("FILE", "A CSV of published regrets to compare with. Repeat for more."),
    ] = None,
) -> None:
    """Draw every figure afresh, and write DIR/README.md with them and their tables."""
    from ogi.experiments.analysis import report as page
    from ogi.experiments.store.files import REPORT, is_report, is_users_file

    def target(path: Path) -> Path:
        if is_users_file(path.with_suffix(".png")):
            raise OgiError(f"{path}.png was not drawn by ogi; move it away first")
        return path.with_suffix(".png")

    path = folder / REPORT
    if path.exists() and not is_report(path):
        raise OgiError(f"{path} was not written by ogi; move it away first")
    studies = []
    for analysis, _ in _open(folder, None, None):
        drawn = list(_draw(analysis, {}, target))
        of_whole_study = [figure for figure in drawn if figure.parent == analysis.study.folder]
        studies.append((analysis, of_whole_study or drawn))
    replace_file(path, page.report(folder, studies, published or []).encode())
    say(str(path))
