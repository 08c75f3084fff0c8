"""The families are listed here, by the names that specs use."""

from collections.abc import Collection
from typing import Any

from ogi.common.errors import OgiError, refuse_unknown
from ogi.common.validation import dotted, one_or_many
from ogi.common.words import canonical
from ogi.core.families.bernoulli.family import Bernoulli
from ogi.core.families.distribution import Distribution, UniformDistribution
from ogi.core.families.family import Family
from ogi.core.families.gaussian.family import Gaussian
from ogi.core.families.poisson.family import Poisson

FAMILIES: dict[str, Family] = {
    family.name: family for family in [Bernoulli(), Gaussian(), Poisson()]
}
DEFAULT_FAMILY = Bernoulli.name


def family_named(name: str) -> Family:
    refuse_unknown([canonical(str(name))], FAMILIES, "there is no family '{}'")
    return FAMILIES[canonical(name)]


def distribution_named_by(keys: Collection[str], family: Family) -> type[Distribution]:
    """Return the distribution that has some of these fields, and by default the family's own."""
    kinds = [one.distribution for one in (family, *FAMILIES.values())]
    kinds.append(UniformDistribution)
    for distribution in kinds:
        if distribution.model_fields.keys() & set(keys):
            return distribution
    return family.distribution


def names_file(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, dict) and "file" in value)


def shared(items: list[Any]) -> list[Any]:
    """Return one item if they are all equal, and otherwise all of them."""
    if all(item == items[0] for item in items):
        return items[:1]
    return items


def read_distributions(value: Any, family: Family, *keys: str | int) -> list[Any] | None:
    """Return one distribution, or one for each arm.

    A truth may be of any kind whose values the family's means can take.
    """
    items = value if isinstance(value, list) else [value]
    fields = {key for item in items if isinstance(item, dict) for key in item}
    kind = distribution_named_by(fields, family)
    if kind is not family.distribution and keys != ("truth",):
        wanted = " and ".join(family.distribution.model_fields)
        raise OgiError(
            f"{dotted(keys)} is a {kind.title} distribution, but {family.title} arms take {wanted}"
        )
    distributions = one_or_many(value, kind, *keys)
    low, high = family.reward_range
    for distribution in distributions or []:
        if not low <= distribution.support[0] <= distribution.support[1] <= high:
            raise OgiError(
                f"{dotted(keys)} has {distribution}, "
                f"but the means of {family.title} arms lie from {low:g} to {high:g}"
            )
    return distributions
