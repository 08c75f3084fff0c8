"""A report is a Markdown page of everything in a folder of results."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ogi.common.tables import Table, markdown_text, style_for
from ogi.experiments.analysis.captions import describe
from ogi.experiments.analysis.estimates import summary_table
from ogi.experiments.analysis.published import AGREEMENT, against_published
from ogi.experiments.analysis.published_file import read_published
from ogi.experiments.analysis.stopping import stopping_rule
from ogi.experiments.analysis.study_analysis import StudyAnalysis
from ogi.experiments.analysis.trial import Trial
from ogi.experiments.store.files import REPORT_MARK

_CONVERGENCE = Path("convergence", "convergence")
_INTRODUCTION = (
    "Regret is at the horizon, with its standard error (se) and quantiles over the runs."
)
_SHOWN_LOOKAHEADS = 6


def report(
    folder: Path, studies: list[tuple[StudyAnalysis, list[Path]]], published: list[Path]
) -> str:
    """Return the page. Each study comes with its figures."""
    blocks = [REPORT_MARK, "# Results", _INTRODUCTION]
    if published:
        blocks += _published([analysis for analysis, _ in studies], published)
    for analysis, figures in studies:
        blocks += _section(folder, analysis, figures)
    return "\n\n".join(block.rstrip() for block in [*blocks, *_convergence(folder)]) + "\n"


def _figure(folder: Path, path: Path, title: str) -> list[str]:
    if path.exists():
        return [f"![{markdown_text(title)}]({quote(path.relative_to(folder).as_posix())})"]
    return []


def _section(folder: Path, analysis: StudyAnalysis, figures: list[Path]) -> Iterator[str]:
    study = analysis.study
    first = analysis.comparisons[0]
    yield f"## {markdown_text(study.title)}"
    setting = describe(*analysis.comparisons)
    yield markdown_text(f"{first.spec.description} {setting}.".strip())
    yield from (f"**Note:** {markdown_text(note)}." for note in analysis.notes)
    for figure in figures:
        yield from _figure(folder, figure, study.title)
    baseline = first.default_baseline
    plot = first.plot
    trial = None if plot.control is None else Trial(plot.control, null=plot.null)
    stop = stopping_rule(plot.stop) if plot.stop else None
    # Times differ between machines, and this page should not.
    hidden = ("cpu_seconds", "difference_se", "sample_mean", "sample_se")
    records = [
        {key: value for key, value in record.items() if key not in hidden}
        for record in analysis.summary(baseline, trial, stop)
    ]
    yield summary_table(records).markdown()
    if baseline:
        yield markdown_text(f"Differences are from {baseline}, paired run by run.")


def _published(studies: list[StudyAnalysis], paths: list[Path]) -> Iterator[str]:
    published = {case: value for path in paths for case, value in read_published(path).items()}
    pairs: list[tuple[str, dict[str, Any]]] = [
        (case, {"experiment": name} | record)
        for analysis in studies
        for name, comparison in analysis.named_points().items()
        for case, value in published.items()
        for record in against_published(comparison, value)
    ]
    matched = {case for case, _ in pairs}
    disagreeing = {case for case, record in pairs if record["verdict"] != "agrees"}
    yield "## Against published values"
    files = " and ".join(f"`{path.as_posix()}`" for path in paths)
    tally = f"{len(matched - disagreeing)} agree with ours, {len(disagreeing)} disagree"
    if len(matched) < len(published):
        tally += f" and {len(published) - len(matched)} have no experiment here"
    yield (
        f"Of the {len(published)} values in {files}, {tally}. "
        f"Two means agree if they differ by less than {AGREEMENT} combined standard errors."
    )
    if pairs:
        least = min(record["our se"] for _, record in pairs)
        ours = style_for(min(10.0 * least, 0.1), largest=1.0)
        styles = {"ours": ours, "our se": ours, "published": "g", "its se": "g"}
        styles["difference in se"] = ".1f"
        yield Table([record for _, record in pairs], styles=styles).markdown()
    if any(value.se is None for value in published.values()):
        yield "A value that was published without its standard error is given ours."


def _convergence(folder: Path) -> Iterator[str]:
    """Yield a section from the output of `ogi index convergence`, if it was saved here."""
    path = folder / _CONVERGENCE.with_suffix(".csv")
    if not path.exists():
        return
    rows = list(csv.DictReader(path.read_text("utf-8").splitlines()))
    depths = list(dict.fromkeys(row["lookahead"] for row in rows))
    shown = {*depths[:2], *depths[:: -max(1, len(depths) // (_SHOWN_LOOKAHEADS - 2))]}
    records: dict[tuple[str, str], dict[str, object]] = {}
    for row in rows:
        start = {
            "posterior": row["posterior"],
            "discount": row["discount"],
            "Gittins": float(row["gittins"]),
        }
        if "scaled" in row:
            start["Scaled OGI"] = float(row["scaled"])
        record = records.setdefault((row["posterior"], row["discount"]), start)
        if row["lookahead"] in shown:
            record[f"OGI({row['lookahead']})"] = float(row["index"])
    table = Table(list(records.values()))
    yield "## OGI(K) falls to the Gittins index"
    yield "Lemma 3.2. These are computed, not simulated."
    yield from _figure(folder, path.with_suffix(".png"), "OGI(K) against K")
    yield Table(table.records, styles=dict.fromkeys(table.columns, ".4f")).markdown()
