"""The options that the `ogi index` commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ogi.cli.output import Format
from ogi.errors import OgiError

if TYPE_CHECKING:
    from ogi.families.setting import Law


class Family(StrEnum):
    bernoulli = "bernoulli"
    gaussian = "gaussian"


def _number(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


Discount = Annotated[float | None, _number("G", "The discount, at least 0 and below 1.")]
Step = Annotated[int | None, _number("T", "Instead of --discount: use 1 - 1/(T + offset), as the policy does.")]
Offset = Annotated[float | None, _number("X", "With --step. [default: 100]")]
Lookahead = Annotated[str, Option(metavar="1|K|inf", help="inf is the Gittins index, with bounds.")]
Tolerance = Annotated[float | None, _number("SDS", "With inf: the widest gap between the bounds, in posterior sds.")]
Form = Annotated[Format, Option("--format", case_sensitive=False, help="How to print it.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Also draw it, as .png, .pdf or .svg.")]
PriorAlpha = Annotated[
    float | None, Option("--prior-alpha", "--alpha", metavar="A", help="Of the Beta prior. [default: 1]")
]
PriorBeta = Annotated[
    float | None, Option("--prior-beta", "--beta", metavar="B", help="Of the Beta prior. [default: 1]")
]
PriorMean = Annotated[
    float | None, Option("--prior-mean", "--mean", metavar="M", help="Of the normal prior. [default: 0]")
]
PriorSd = Annotated[float | None, Option("--prior-sd", "--sd", metavar="S", help="Of the normal prior. [default: 1]")]
NoiseSd = Annotated[float | None, _number("S", "The sd of one Gaussian reward.")]


def prior_from(family: str, **flags: float | None) -> "Law":
    """Flags of the other family are refused, not ignored."""
    from ogi.families.setting import BetaLaw, NormalLaw, Sd
    from ogi.spec.document import Document
    from ogi.spec.validation import typed

    law, document = BetaLaw if family == "bernoulli" else NormalLaw, Document({})
    given = {name: value for name, value in flags.items() if value is not None}
    if family == "gaussian" and "noise_sd" in given:
        typed(document, ("--noise-sd",), given.pop("noise_sd"), Sd)
    for name in given.keys() - law.model_fields.keys():
        raise OgiError(
            f"{'--noise-sd' if name == 'noise_sd' else f'--prior-{name}'} does not apply to {family.title()} arms"
        )
    prior = typed(document, ("prior",), given, law)
    document.raise_problems()
    return prior
