"""`ogi plot`, `ogi summary` and `ogi report`. They read stored tables, and never run a user's code."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ogi.cli.output import Format, note, say, show
from ogi.errors import OgiError, suggestion

if TYPE_CHECKING:
    from ogi.analysis.findings import Findings

Folder = Annotated[Path, Argument(metavar="DIR", help="One experiment, or a folder of them.")]
Policies = Annotated[list[str] | None, Option("--policy", metavar="LABEL", help="Only this policy. Repeat for more.")]
Baseline = Annotated[str | None, Option(metavar="LABEL", help="Add paired differences from this policy.")]


class Picture(StrEnum):
    png = "png"
    pdf = "pdf"
    svg = "svg"


def _open(folder: Path, labels: list[str] | None, baseline: str | None) -> list[tuple["Findings", str | None]]:
    """Each study that has something to show, with the baseline if it has that policy."""
    from ogi.analysis.findings import Findings, has_policy
    from ogi.store.stored import open_study, result_folders

    studies = [open_study(path) for path in result_folders(folder)]
    for label in [*(labels or []), *([] if baseline is None else [baseline])]:
        if not any(has_policy(study, label) for study in studies):
            known = [
                series.label for study in studies for _, stored in study.points for series in stored.manifest.series
            ]
            raise OgiError(f"no policy in {folder} has the label '{label}'; {suggestion(label, known)}")
    opened = []
    for study in studies:
        own_labels = [label for label in labels or [] if has_policy(study, label)]
        own_baseline = baseline if baseline is not None and has_policy(study, baseline) else None
        if labels and not own_labels:
            note(f"{study.folder} has none of those policies, so it is left out")
            continue
        if own_baseline != baseline:
            note(f"{study.folder} has no policy '{baseline}', so it gets no differences")
        findings = Findings(study, [*own_labels, own_baseline] if own_labels and own_baseline else own_labels)
        for text in findings.notes:
            note(text)
        opened += [(findings, own_baseline)] if findings.points else []
    if not opened:
        raise OgiError(f"{folder} has no finished runs to compare yet; run ogi simulate again")
    return opened


def plot(
    folder: Folder,
    out: Annotated[Path | None, Option(metavar="DIR", help="Where figures go. [default: beside the results]")] = None,
    picture: Annotated[Picture, Option("--format", case_sensitive=False, help="The kind of file.")] = Picture.png,
    labels: Policies = None,
    log_x: Annotated[bool | None, Option("--log-x/--linear-x", help="The time axis. [default: the spec's]")] = None,
    bound: Annotated[
        bool | None, Option("--bound/--no-bound", help="The asymptotic lower bound. [default: the spec's]")
    ] = None,
    baseline: Baseline = None,
) -> None:
    """Draw mean regret against time, with 95% bands."""
    from ogi.plots.canvas import save
    from ogi.plots.regret import charts

    for findings, own_baseline in _open(folder, labels, baseline):
        for path, chart in charts(findings, own_baseline, log_x, bound):
            target = (out / path.relative_to(folder) if out else path).with_suffix(f".{picture}")
            save(chart.figure(), target)
            say(str(target))


def summary(
    folder: Folder,
    baseline: Baseline = None,
    form: Annotated[Format, Option("--format", case_sensitive=False, help="How to print it.")] = Format.table,
    labels: Policies = None,
) -> None:
    """Tabulate final regret.

    The columns are the mean, its standard error, quantiles, the share of pulls on the best arm, and CPU time.
    """
    from ogi.analysis.estimates import summary_table
    from ogi.tables import markdown_text

    opened = _open(folder, labels, baseline)
    alone = opened[0][0].study.folder == folder
    summaries = [(findings.study, findings.summary(own_baseline)) for findings, own_baseline in opened]
    if form in (Format.csv, Format.json):
        rows = [
            ({} if alone else {"experiment": study.name}) | record for study, records in summaries for record in records
        ]
        show(summary_table(rows), form)
        return
    for number, (study, records) in enumerate(summaries):
        if number:
            say()
        if form is Format.table:
            say(f"{study.title}: final regret, from {study.folder}")
        elif not alone:
            say(f"% {study.name}" if form is Format.latex else f"### {markdown_text(study.title)}\n")
        show(summary_table(records), form)


def report(
    folder: Folder,
    published: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV of published regrets to compare with.")
    ] = None,
) -> None:
    """Write DIR/README.md, with every figure and table."""
    from ogi.analysis import report as page

    path = folder / "README.md"
    if path.exists() and not path.read_bytes().startswith(page.MARK.encode()):
        raise OgiError(f"{path} was not written by ogi; move it away first")
    path.write_bytes(page.report(folder, [findings for findings, _ in _open(folder, None, None)], published).encode())
    say(str(path))
