"""`ogi simulate` and `ogi trace`, the commands that play a spec."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ogi.cli.flags import Assignments, FormatOption, Plot, flag
from ogi.cli.output import Format, note, progress_bar, say, show
from ogi.common.tables import Table, as_records


def simulate(
    specs: Annotated[
        list[str], Argument(metavar="SPEC...", help="YAML files, or names of shipped configs.")
    ],
    out: Annotated[Path, Option(help="Results go to OUT/<name>.", metavar="DIR")] = Path("results"),
    runs: Annotated[str | None, flag("N", "Override the spec's number of runs.")] = None,
    horizon: Annotated[str | None, Option(metavar="T", help="Override the spec's horizon.")] = None,
    seed: Annotated[str | None, Option(metavar="S", help="Override the spec's seed.")] = None,
    assignments: Assignments = None,
    jobs: Annotated[int | None, flag("N", "Workers on this machine. [default: every core]")] = None,
    scheduler: Annotated[str | None, flag("ADDRESS", "Use this Dask scheduler's workers.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Discard the stored results and start again.")
    ] = False,
    redo: Annotated[
        list[str] | None,
        flag("NAME", "Discard the stored results of a label, or of a policy's every series."),
    ] = None,
    resume: Annotated[
        bool, Option("--resume", help="Trust your code's stored runs after replaying a sample.")
    ] = False,
    quiet: Annotated[bool, Option("--quiet", help="Print no progress and no summary.")] = False,
) -> None:
    """Run experiments, or finish or extend stored ones.

    A spec that names a .py file runs that file.
    """
    from ogi.experiments.analysis.estimates import summary_table
    from ogi.experiments.analysis.study_analysis import StudyAnalysis
    from ogi.experiments.runner.choice import chosen_workers
    from ogi.experiments.runner.execution import Job, execute, writing
    from ogi.experiments.runner.warm_up import warm_up
    from ogi.experiments.spec.overrides import changes_from
    from ogi.experiments.spec.study import read_studies

    changes = changes_from(assignments or [])
    flags = {"runs": runs, "horizon": horizon, "seed": seed}
    changes += [(key, value, f"--{key}") for key, value in flags.items() if value is not None]
    job = Job(read_studies(specs, changes), out, note, overwrite, redo or [], resume)
    try:
        with chosen_workers(jobs, scheduler, note) as workers, ExitStack() as locks:
            with progress_bar("checking stored runs", quiet, transient=True) as progress:
                locks.enter_context(job.planned(workers, progress))
            with progress_bar("compiling", quiet, transient=True):
                warm_up(job.plans, workers, note)
            for plan in job.plans:
                with progress_bar(plan.study.name, quiet) as progress:
                    execute(plan, workers, note, progress)
                analysis = StudyAnalysis(plan.stored())
                with writing(plan):
                    records = analysis.save_summaries()
                note(*analysis.notes)
                if not quiet:
                    say(f"{plan.study.title}: final regret, stored in {plan.folder}")
                    show(summary_table(records), Format.table)
                    say()
    except KeyboardInterrupt:
        note(f"interrupted. {job.how_to_carry_on()}")
        raise typer.Exit(130) from None


def trace(
    spec: Annotated[str, Argument(metavar="SPEC", help="A YAML file, or a shipped config's name.")],
    policy: Annotated[str | None, flag("LABEL", "The policy, if the spec has several.")] = None,
    run: Annotated[str, Option(metavar="N|worst", help="The run's number, from 0.")] = "0",
    plot: Plot = None,
    form: FormatOption = Format.table,
    assignments: Assignments = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where the results are.")] = Path("results"),
) -> None:
    """Play one run of one policy, and list its pulls with the posteriors behind them.

    A spec that names a .py file runs that file.
    """
    from ogi.experiments.spec.overrides import changes_from
    from ogi.experiments.spec.study import read_study
    from ogi.experiments.traced_run import traced_run

    traced = traced_run(read_study(spec, changes_from(assignments or [])), policy, run, out)
    if plot:
        from ogi.common.plots.canvas import draw_to
        from ogi.experiments.plots.trace import trace_figure

        draw_to(plot, trace_figure, traced)
    if form is Format.table:
        say(f"{traced.experiment.title}: {traced.label}, run {traced.run}")
    styles = dict.fromkeys(["reward", "regret", "mean", "sd", "score"], ".5g")
    show(Table(as_records(traced.columns), styles=styles), form)
    note(*traced.notes)
