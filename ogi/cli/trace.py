"""`ogi trace` shows what a policy did in one run."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ogi.cli.flags import Assignments, FormatOption, Plot, check_figure_name, flag
from ogi.cli.output import Format, say, show
from ogi.common.tables import Table, as_records

_Out = Annotated[Path, Option(metavar="DIR", help="Where the worst run is looked for.")]


def trace(
    spec: Annotated[str, Argument(metavar="SPEC", help="A YAML file, or a shipped config's name.")],
    policy: Annotated[str | None, flag("LABEL", "The policy, if the spec has several.")] = None,
    run: Annotated[str, Option(metavar="N|worst", help="The run's number, from 0.")] = "0",
    plot: Plot = None,
    form: FormatOption = Format.table,
    assignments: Assignments = None,
    out: _Out = Path("results"),
) -> None:
    """Play one run of one policy, and list its pulls with the beliefs behind them.

    A spec that names a .py file runs that file.
    """
    from ogi.experiments.spec.overrides import changes_from
    from ogi.experiments.spec.study import read_study
    from ogi.experiments.traced_run import traced_run

    check_figure_name(plot)
    traced = traced_run(read_study(spec, changes_from(assignments or [])), policy, run, out)
    if plot:
        from ogi.common.plots.canvas import draw_to
        from ogi.experiments.plots.trace import trace_figure

        draw_to(plot, partial(trace_figure, traced))
    if form is Format.table:
        say(f"{traced.experiment.title}: {traced.label}, run {traced.run}")
    styles = dict.fromkeys(["reward", "regret", "mean", "sd", "score"], ".5g")
    show(Table(as_records(traced.columns), styles=styles), form)
