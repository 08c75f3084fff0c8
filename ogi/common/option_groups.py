"""The commands that read a file of arms, or compute an index, take these options.

Each field is both a flag of the command and a keyword in Python, and its `Flag` holds the help.
This module is loaded by `ogi --help`, so it imports nothing heavy.
"""

from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.words import option


class Flag(NamedTuple):
    """How an option looks on the command line. A switch has no placeholder."""

    placeholder: str | None
    help: str
    opposite: str | None = None  # The flag that turns a switch off.


def _prior_flag(name: str, distribution: str, default: int) -> Flag:
    return Flag("X", f"The {name} of the {distribution} prior. [default: {default}]")


def _column(holds: str) -> Flag:
    return Flag("HEADING", f"The column of {holds}.")


@dataclass(frozen=True, kw_only=True)
class IndexOptions:
    discount: Annotated[float | None, Flag("G", "The discount, at least 0 and below 1.")] = None
    step: Annotated[
        int | None, Flag("T", "Instead of --discount: use 1 - 1/(T + offset), as the policy does.")
    ] = None
    offset: Annotated[
        float | None, Flag("X", "The offset that goes with --step. [default: 100]")
    ] = None
    lookahead: Annotated[
        str, Flag("1|K|inf", "The K of OGI(K). inf gives the Gittins index, with bounds.")
    ] = "1"
    tolerance: Annotated[
        float | None, Flag("SDS", "With inf: the widest gap between the bounds, in posterior sds.")
    ] = None
    remaining: Annotated[
        int | None, Flag("M", "Instead of --discount: the finite-horizon index, M pulls left.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class PriorOptions:
    prior_alpha: Annotated[float | None, _prior_flag("alpha", "Beta", 1)] = None
    prior_beta: Annotated[float | None, _prior_flag("beta", "Beta", 1)] = None
    prior_mean: Annotated[float | None, _prior_flag("mean", "normal", 0)] = None
    prior_sd: Annotated[float | None, _prior_flag("sd", "normal", 1)] = None
    prior_shape: Annotated[float | None, _prior_flag("shape", "Gamma", 1)] = None
    prior_rate: Annotated[float | None, _prior_flag("rate", "Gamma", 1)] = None
    noise_sd: Annotated[float | None, Flag("S", "The sd of one Gaussian reward.")] = None

    @property
    def parameters(self) -> dict[str, float]:
        """The prior's parameters that were given, by the names that its distribution has."""
        return {
            name.removeprefix("prior_"): value
            for name, value in vars(self).items()
            if name.startswith("prior_") and value is not None
        }


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """Reading options that cannot be inferred, such as the encoding and the date order."""

    family: Annotated[
        str | None, Flag("NAME", "The reward distribution, if the columns leave it in doubt.")
    ] = None
    arm_column: Annotated[str | None, _column("the arms' names")] = None
    successes_column: Annotated[str | None, _column("successes, such as clicks or orders")] = None
    failures_column: Annotated[str | None, _column("failures")] = None
    trials_column: Annotated[str | None, _column("trials, such as visitors")] = None
    alpha_column: Annotated[str | None, _column("a Beta posterior's alpha")] = None
    beta_column: Annotated[str | None, _column("a Beta posterior's beta")] = None
    n_column: Annotated[str | None, _column("sample sizes, for amounts")] = None
    mean_column: Annotated[str | None, _column("mean amounts")] = None
    sd_column: Annotated[str | None, _column("the sd of one amount")] = None
    value_column: Annotated[str | None, _column("amounts, such as revenue")] = None
    events_column: Annotated[str | None, _column("counted events, such as defects")] = None
    exposure_column: Annotated[str | None, _column("exposure, such as hours")] = None
    shape_column: Annotated[str | None, _column("a Gamma posterior's shape")] = None
    rate_column: Annotated[str | None, _column("a Gamma posterior's rate")] = None
    orders_column: Annotated[str | None, _column("orders, for revenue that has no sd")] = None
    period_column: Annotated[str | None, Flag("HEADING", "The column of dates or weeks.")] = None
    no_periods: Annotated[bool, Flag(None, "Pool the periods, as if nothing changed.")] = False
    segment: Annotated[
        list[str] | None,
        Flag("COLUMN", "Compare the arms within this column's values. Repeat for more."),
    ] = None
    no_segments: Annotated[bool, Flag(None, "Pool the values of every unused column.")] = False
    no_clusters: Annotated[bool, Flag(None, "Take every pull as independent.")] = False
    cumulative: Annotated[
        bool | None, Flag(None, "Whether the rows are running totals.", "--no-cumulative")
    ] = None
    date_order: Annotated[
        str | None, Flag("dmy|mdy|ymd", "The order of dates such as 03/04/26.")
    ] = None
    wide: Annotated[bool, Flag(None, "Each arm has a column, or a sheet, of its own.")] = False
    skip_bad_rows: Annotated[bool, Flag(None, "Leave out rows that cannot be right.")] = False
    blank_is_zero: Annotated[bool, Flag(None, "Read an empty cell as 0.")] = False
    skip: Annotated[list[str] | None, Flag("ARM", "Leave this arm out. Repeat for more.")] = None
    sheet: Annotated[str | None, Flag("NAME", "The sheet of a workbook.")] = None
    decimal: Annotated[
        str | None, Flag(".|,", "The decimal mark, if the file leaves it in doubt.")
    ] = None
    encoding: Annotated[
        str | None, Flag("NAME", "The text encoding, such as cp1252. [default: UTF-8]")
    ] = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise OgiError(
                f"{option('date_order')} must be dmy, mdy or ymd, not {self.date_order!r}"
            )
        if self.no_periods and self.period_column and not self.cumulative:
            raise OgiError(f"give either {option('period_column')} or {option('no_periods')}")
        if self.segment and self.no_segments:
            raise OgiError(f"give either {option('segment')} or {option('no_segments')}")
        if self.decimal not in (None, ".", ","):
            raise OgiError(f"{option('decimal')} must be '.' or ',', not {self.decimal!r}")

    @property
    def named_columns(self) -> dict[str, str]:
        return {
            name.removesuffix("_column"): heading
            for name, heading in vars(self).items()
            if name.endswith("_column") and heading is not None
        }

    def pooled(self) -> "FileOptions":
        """Return these options for a reader that has no use for periods."""
        order_column = self.period_column if self.cumulative else None  # Running totals need it.
        return replace(self, no_periods=True, period_column=order_column)


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    batch: Annotated[float, Flag("N", "The pulls to split, such as tomorrow's visitors.")]
    remaining: Annotated[
        float | None,
        Flag("M", "All the pulls to come, this batch included. [default: N + those so far]"),
    ] = None
    policy: Annotated[str, Flag("NAME", "The built-in policy that makes the split.")] = (
        "finite_horizon"
    )
    min_share: Annotated[float, Flag("X", "The least share of the batch for each arm.")] = 0.0
    goal: Annotated[str, Flag("reward|winner", "Earn the most, or find the best arm.")] = "reward"
    top: Annotated[int | None, Flag("K", "Show only the first K arms.")] = None
    rehearse: Annotated[
        bool, Flag(None, "Simulate the remaining pulls, and report the expected gain.")
    ] = False
    seed: Annotated[int, Flag("S", "The random seed for breaking ties.")] = 0

    def __post_init__(self) -> None:
        refuse_unknown([str(self.goal)], ["reward", "winner"], "there is no goal '{}'")
        if self.goal == "winner" and (self.rehearse or self.policy != "finite_horizon"):
            raise OgiError(
                f"{option('goal', 'winner')} has a rule of its own and does not aim at reward, "
                f"so it takes neither {option('policy')} nor {option('rehearse')}"
            )


@dataclass(frozen=True, kw_only=True)
class JudgingOptions:
    lower_is_better: Annotated[
        bool | None,
        Flag(
            None,
            "Which way is better. [default: lower only for defects, errors and incidents]",
            "--higher-is-better",
        ),
    ] = None
    by: Annotated[
        list[str] | None,
        Flag("COLUMN", "This column tells the file's tests apart. Repeat for combinations."),
    ] = None
    typical_lift: Annotated[
        float | None,
        Flag("X", "How much arms usually differ, as a share of the mean. [default: about 0.3]"),
    ] = None


@dataclass(frozen=True, kw_only=True)
class ModelOptions(FileOptions, PriorOptions, JudgingOptions):
    """All that turns a file into posteriors."""


@dataclass(frozen=True, kw_only=True)
class VerdictOptions:
    control: Annotated[
        str | None, Flag("ARM", "The arm to compare with. [default: by its name, or the first]")
    ] = None
    tolerance: Annotated[
        float, Flag("X", "Stop once the leader's expected loss is this share of its mean.")
    ] = 0.01
    uneven_split: Annotated[
        bool, Flag(None, "The arms were not meant to get equal shares, so check for no mismatch.")
    ] = False
