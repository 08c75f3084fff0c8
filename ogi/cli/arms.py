"""`ogi index arms`: the next arm, from a spreadsheet of counts."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ogi.cli import index_options as options
from ogi.cli.output import Format, say, show
from ogi.errors import OgiError
from ogi.tables import Table, style_for

Column = Annotated[str | None, Option(metavar="HEADING", help="The column with this heading.")]
_HEADINGS = {"interval_low": "95% from", "interval_high": "to", "p_best": "P(best)", "pulls_next": "next pulls"}


def arms(
    file: Annotated[Path, Argument(metavar="FILE.csv", help="A row for each arm.")],
    batch: Annotated[int | None, Option("--next", metavar="N", help="Split the coming N pulls among the arms.")] = None,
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
    arm_column: Column = None,
    successes_column: Column = None,
    failures_column: Column = None,
    trials_column: Column = None,
    alpha_column: Column = None,
    beta_column: Column = None,
    n_column: Column = None,
    mean_column: Column = None,
    decimal: Annotated[
        str | None, Option(metavar=".|,", help="The decimal mark, if the file leaves it in doubt.")
    ] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Such as cp1252 or utf-16.")] = "utf-8",
    seed: Annotated[int, Option(metavar="S", help="Breaks ties.")] = 0,
    form: options.Form = Format.table,
) -> None:
    """Rank the arms in a spreadsheet, and name the next one.

    The columns are arm with successes and failures, successes and trials, or alpha and beta; for Gaussian arms, n and
    mean, with --noise-sd. By default the step is the file's total pulls + 1.
    """
    from ogi.advice.ranking import advise
    from ogi.analysis.index_records import question
    from ogi.sheets.arms_file import ArmsFormat, read_arms

    if decimal not in (None, ".", ","):
        raise OgiError(f"--decimal must be . or , not '{decimal}'")
    named = {"arm": arm_column, "successes": successes_column, "failures": failures_column, "trials": trials_column}
    named |= {"alpha": alpha_column, "beta": beta_column, "n": n_column, "mean": mean_column}
    columns = {role: heading for role, heading in named.items() if heading is not None}
    arms_format = ArmsFormat.model_validate({"columns": columns, "decimal": decimal, "encoding": encoding})
    counts = read_arms(file, arms_format, None if noise_sd is None else "gaussian")
    if counts.family == "gaussian" and noise_sd is None:
        raise OgiError(f"{file} gives n and mean, so its arms are Gaussian; give the sd of one reward with --noise-sd")
    prior = options.prior_from(
        counts.family, alpha=prior_alpha, beta=prior_beta, mean=prior_mean, sd=prior_sd, noise_sd=noise_sd
    )
    posteriors = counts.posteriors(prior if prior.model_fields_set else None, [noise_sd or 1.0])
    if discount is None and step is None:
        step = counts.total_pulls() + 1
    asked = question(discount, step, offset, lookahead, tolerance)
    records = advise(list(counts.arms), posteriors, noise_sd or 1.0, asked, batch, seed)

    if form is Format.table:
        say(f"{asked}; " + ("posteriors as given" if counts.gives_posteriors else f"prior {prior}") + "\n")
    show(_table(records), form)
    if form is Format.table:
        tied = sum(record["index"] == records[0]["index"] for record in records)
        say(
            f"\nNext arm: {records[0]['arm']}"
            + (f" (drawn from {tied} that tie; --seed draws again)" if tied > 1 else "")
        )


def _table(records: list[dict[str, Any]]) -> Table:
    finest = min(record["sd"] for record in records) / 100.0
    style = style_for(finest, max(abs(record["index"]) for record in records))
    rewards = ["mean", "sd", "interval_low", "interval_high", "index", "lower", "upper"]
    return Table(records, _HEADINGS, dict.fromkeys(rewards, style) | {"p_best": ".1%"})
