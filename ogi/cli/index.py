"""`ogi index` computes the indices of posteriors."""

import signal
from typing import Annotated

import typer
from typer import Argument, Option

from ogi.cli import ranking
from ogi.cli.flags import FormatOption, Plot, with_groups
from ogi.cli.output import Format, show
from ogi.common.option_groups import IndexOptions, PriorOptions
from ogi.common.tables import Table, as_records

app = typer.Typer(
    help="Compute indices, or rank the arms in a spreadsheet.",
    epilog="Example: ogi index bernoulli --alpha 3 --beta 2 --discount 0.99 --lookahead inf",
    no_args_is_help=True,
)
app.command(epilog="Example: ogi index arms counts.csv --next 100")(ranking.arms)
_PAPERS_FAMILIES = ("bernoulli", "gaussian")
_DIGITS = dict.fromkeys(["discount", "index", "lower", "upper"], ".12g")


@app.callback()
def _stop_at_once_on_ctrl_c(context: typer.Context) -> None:
    # Python's own handler would wait for a compiled call, and one deep index can take a minute.
    previous = signal.signal(signal.SIGINT, signal.SIG_DFL)
    context.call_on_close(lambda: signal.signal(signal.SIGINT, previous))


def _show_index(family: str, index: IndexOptions, form: Format, **posterior: float) -> None:
    from ogi.core.families.registry import FAMILIES
    from ogi.core.indices.request import index_request

    request = index_request(index)
    first, second, *_ = posterior.values()
    states = FAMILIES[family].states(first, second, posterior.get("noise_sd", 1.0))
    columns = posterior | request.columns() | request.indices(states)
    show(Table(as_records(columns), styles=_DIGITS), form)


@app.command(
    epilog="Example: ogi index bernoulli --alpha 3 --beta 2 --discount 0.99 --lookahead inf"
)
@with_groups
def bernoulli(
    alpha: Annotated[float, Option(metavar="A", help="Successes, the prior's included.")],
    beta: Annotated[float, Option(metavar="B", help="Failures, the prior's included.")],
    index: IndexOptions,
    form: FormatOption = Format.table,
) -> None:
    """Compute the index of a Beta posterior. Bounds on a Gittins index are rigorous."""
    _show_index("bernoulli", index, form, alpha=alpha, beta=beta)


@app.command(epilog="Example: ogi index gaussian --mean 0 --sd 1 --step 500")
@with_groups
def gaussian(
    mean: Annotated[float, Option(metavar="M", help="The posterior mean.")],
    sd: Annotated[float, Option(metavar="S", help="The posterior sd.")],
    index: IndexOptions,
    noise_sd: Annotated[float, Option(metavar="S", help="The sd of one reward.")] = 1.0,
    form: FormatOption = Format.table,
) -> None:
    """Compute the index of a normal posterior.

    Bounds on a Gittins index include an estimate of quadrature error.
    """
    _show_index("gaussian", index, form, mean=mean, sd=sd, noise_sd=noise_sd)


@app.command(epilog="Example: ogi index poisson --shape 6 --rate 2 --discount 0.95 --lookahead inf")
@with_groups
def poisson(
    shape: Annotated[float, Option(metavar="A", help="Events, the prior's included.")],
    rate: Annotated[float, Option(metavar="B", help="Pulls or exposure, the prior's included.")],
    index: IndexOptions,
    form: FormatOption = Format.table,
) -> None:
    """Compute the index of a Gamma posterior."""
    _show_index("poisson", index, form, shape=shape, rate=rate)


@app.command(
    epilog=(
        "Example: "
        "ogi index table bernoulli --pulls 100 --discount 0.99 --lookahead inf --format csv"
    )
)
@with_groups
def table(
    name: Annotated[str, Argument(metavar="FAMILY", help="The kind of arm, such as bernoulli.")],
    pulls: Annotated[int, Option(metavar="N", help="Every state with up to this many pulls.")],
    index: IndexOptions,
    prior: PriorOptions,
    form: FormatOption = Format.table,
    plot: Plot = None,
) -> None:
    """Tabulate the index of every state up to some number of pulls."""
    from ogi.advice.answers import given_for
    from ogi.core.families.registry import family_named
    from ogi.core.indices.request import index_request
    from ogi.experiments.analysis.index_records import index_table

    asked = index_request(index)
    family = family_named(name)
    distribution = given_for(family, prior).distribution or family.distribution()
    noise_sd = prior.noise_sd or 1.0
    columns = index_table(asked, family, distribution, noise_sd, pulls)
    if plot:
        from ogi.common.plots import canvas
        from ogi.experiments.plots import indices

        caption = f"A {family.title} arm; prior {distribution}"
        if family.has_noise_sd:
            caption += f"; noise sd {noise_sd:g}"
        canvas.draw_to(plot, indices.table_figure, columns, str(asked), f"{caption}.")
    styles = dict.fromkeys(["index", "lower", "upper"], "#.9g")
    show(Table(as_records(columns), styles=styles), form)


@app.command(
    epilog="Example: ogi index convergence --discount 0.9 --discount 0.99 --plot convergence.png"
)
@with_groups
def convergence(
    discounts: Annotated[list[float], Option("--discount", metavar="G", help="Repeat for more.")],
    prior: PriorOptions,
    deepest: Annotated[int, Option(metavar="K", help="The greatest lookahead.")] = 1000,
    form: FormatOption = Format.table,
    plot: Plot = None,
) -> None:
    """Show OGI(K) as it falls to the Gittins index.

    It shows the paper's two families, and any other whose prior is given.
    """
    from ogi.common.validation import validated
    from ogi.core.families.registry import FAMILIES
    from ogi.experiments.analysis import index_records

    noise_sd = 1.0 if prior.noise_sd is None else prior.noise_sd
    curves = []
    for family in FAMILIES.values():
        names = family.distribution.model_fields
        given = {name: value for name, value in prior.parameters.items() if name in names}
        if given or family.name in _PAPERS_FAMILIES:
            distribution = validated(given, family.distribution, "prior")
            curves += [
                index_records.convergence(family, distribution, discount, deepest, noise_sd)
                for discount in discounts
            ]
    if plot:
        from ogi.common.plots import canvas
        from ogi.experiments.plots import indices

        canvas.draw_to(plot, indices.convergence_figure, curves)
    show(Table([record for curve in curves for record in as_records(curve)]), form)
