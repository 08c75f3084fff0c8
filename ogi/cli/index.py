"""`ogi index`: indices of posteriors."""

import signal
from typing import Annotated

import typer
from typer import Argument, Option

from ogi.cli import arms
from ogi.cli import index_options as options
from ogi.cli.output import Format, show
from ogi.tables import Table

app = typer.Typer(
    help="Compute indices, or rank the arms in a spreadsheet.",
    epilog="Example: ogi index bernoulli --alpha 3 --beta 2 --discount 0.99 --lookahead inf",
    no_args_is_help=True,
)
app.command(epilog="Example: ogi index arms counts.csv --next 100")(arms.arms)
_DIGITS = dict.fromkeys(["discount", "index", "lower", "upper"], ".12g")


@app.callback()
def _stop_at_once_on_ctrl_c(context: typer.Context) -> None:
    # Python's own handler would wait for a compiled call, and one deep index can take a minute.
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    context.call_on_close(lambda: signal.signal(signal.SIGINT, previous))


@app.command(epilog="Example: ogi index bernoulli --alpha 3 --beta 2 --discount 0.99 --lookahead inf")
def bernoulli(
    alpha: Annotated[float, Option(metavar="A", help="Successes, the prior's included.")],
    beta: Annotated[float, Option(metavar="B", help="Failures, the prior's included.")],
    discount: options.Discount = None,
    step: options.Step = None,
    offset: options.Offset = None,
    lookahead: options.Lookahead = "1",
    tolerance: options.Tolerance = None,
    form: options.Form = Format.table,
) -> None:
    """The index of a Beta posterior. Bounds on a Gittins index are rigorous."""
    from ogi.analysis.index_records import as_records, question

    asked = question(discount, step, offset, lookahead, tolerance)
    columns = {"alpha": alpha, "beta": beta} | asked.columns() | asked.indices("bernoulli", alpha, beta)
    show(Table(as_records(columns), styles=_DIGITS), form)


@app.command(epilog="Example: ogi index gaussian --mean 0 --sd 1 --step 500")
def gaussian(
    mean: Annotated[float, Option(metavar="M", help="Of the posterior.")],
    sd: Annotated[float, Option(metavar="S", help="Of the posterior.")],
    noise_sd: Annotated[float, Option(metavar="S", help="The sd of one reward.")] = 1.0,
    discount: options.Discount = None,
    step: options.Step = None,
    offset: options.Offset = None,
    lookahead: options.Lookahead = "1",
    tolerance: options.Tolerance = None,
    form: options.Form = Format.table,
) -> None:
    """The index of a normal posterior. Bounds on a Gittins index include an estimate of quadrature error."""
    from ogi.analysis.index_records import as_records, question

    asked = question(discount, step, offset, lookahead, tolerance)
    columns = (
        {"mean": mean, "sd": sd, "noise_sd": noise_sd} | asked.columns() | asked.indices("gaussian", mean, sd, noise_sd)
    )
    show(Table(as_records(columns), styles=_DIGITS), form)


@app.command(epilog="Example: ogi index table bernoulli --pulls 100 --discount 0.99 --lookahead inf --format csv")
def table(
    family: Annotated[options.Family, Argument(case_sensitive=False, help="The kind of arm.")],
    pulls: Annotated[int, Option(metavar="N", help="Every state with up to this many pulls.")],
    discount: options.Discount = None,
    step: options.Step = None,
    offset: options.Offset = None,
    lookahead: options.Lookahead = "1",
    tolerance: options.Tolerance = None,
    prior_alpha: options.PriorAlpha = None,
    prior_beta: options.PriorBeta = None,
    prior_mean: options.PriorMean = None,
    prior_sd: options.PriorSd = None,
    noise_sd: options.NoiseSd = None,
    form: options.Form = Format.table,
    plot: options.Plot = None,
) -> None:
    """The index of every state up to some number of pulls."""
    from ogi.analysis.index_records import as_records, index_table, question

    _check_figure_name(plot)
    asked = question(discount, step, offset, lookahead, tolerance)
    prior = options.prior_from(
        family, alpha=prior_alpha, beta=prior_beta, mean=prior_mean, sd=prior_sd, noise_sd=noise_sd
    )
    columns = index_table(asked, prior, noise_sd or 1.0, pulls)
    if plot:
        from ogi.plots import canvas, indices

        noise = f"; noise sd {noise_sd or 1.0:g}" if family == "gaussian" else ""
        canvas.save(indices.table_figure(columns, str(asked), f"A {family.title()} arm; prior {prior}{noise}."), plot)
    show(Table(as_records(columns), styles=dict.fromkeys(["index", "lower", "upper"], "#.9g")), form)


@app.command(epilog="Example: ogi index convergence --discount 0.9 --discount 0.99 --plot convergence.png")
def convergence(
    discounts: Annotated[list[float], Option("--discount", metavar="G", help="Repeat for more.")],
    deepest: Annotated[int, Option(metavar="K", help="The greatest lookahead.")] = 1000,
    prior_alpha: options.PriorAlpha = None,
    prior_beta: options.PriorBeta = None,
    prior_mean: options.PriorMean = None,
    prior_sd: options.PriorSd = None,
    noise_sd: options.NoiseSd = None,
    form: options.Form = Format.table,
    plot: options.Plot = None,
) -> None:
    """OGI(K) as it falls to the Gittins index, for a prior of each family."""
    from ogi.analysis import index_records

    _check_figure_name(plot)
    laws = [
        options.prior_from("bernoulli", alpha=prior_alpha, beta=prior_beta),
        options.prior_from("gaussian", mean=prior_mean, sd=prior_sd, noise_sd=noise_sd),
    ]
    curves = [
        index_records.convergence(law, discount, deepest, noise_sd or 1.0) for law in laws for discount in discounts
    ]
    if plot:
        from ogi.plots import canvas, indices

        canvas.save(indices.convergence_figure(curves), plot)
    show(Table([record for curve in curves for record in index_records.as_records(curve)]), form)


def _check_figure_name(plot: options.Plot) -> None:
    if plot:
        from ogi.plots.canvas import check_format

        check_format(plot)
