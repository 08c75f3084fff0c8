"""The families are listed here, by the names that specs use."""

from collections.abc import Iterable
from typing import Any

from ogi.common.document import Document, Keys
from ogi.common.errors import refuse_unknown
from ogi.common.validation import dotted, entries, typed
from ogi.common.words import canonical
from ogi.core.families.bernoulli.family import Bernoulli
from ogi.core.families.distribution import Law, UniformLaw
from ogi.core.families.family import Family
from ogi.core.families.gaussian.family import Gaussian
from ogi.core.families.poisson.family import Poisson

FAMILIES: dict[str, Family] = {
    family.name: family for family in [Bernoulli(), Gaussian(), Poisson()]
}


def family_named(name: str) -> Family:
    """Return the family that a user has named, in any letter case."""
    refuse_unknown([canonical(str(name))], FAMILIES, "there is no family '{}'")
    return FAMILIES[canonical(name)]


def law_named_by(keys: Iterable[str], family: Family) -> type[Law]:
    """Return the law that has some of these fields, and by default the family's own."""
    laws: list[type[Law]] = [family.law, *(other.law for other in FAMILIES.values()), UniformLaw]
    return next((law for law in laws if law.model_fields.keys() & set(keys)), family.law)


def names_file(value: Any) -> bool:
    """Tell whether a prior or a truth is given as a file."""
    return isinstance(value, str) or (isinstance(value, dict) and "file" in value)


def shared(items: list[Any]) -> list[Any]:
    """Return one item if they are all equal, and otherwise all of them."""
    if all(item == items[0] for item in items):
        return items[:1]
    return items


def read_law(
    document: Document, keys: Keys, value: Any, family: Family, is_truth: bool
) -> Law | None:
    """A truth may be any law whose values the family's means can take."""
    kind = law_named_by(value if isinstance(value, dict) else (), family)
    if kind is not family.law and not is_truth:
        wanted = " and ".join(family.law.model_fields)
        document.complain(
            keys, f"{dotted(keys)} is a {kind.title} law, but {family.title} arms take {wanted}"
        )
        return None
    law = typed(document, keys, value, kind)
    low, high = family.reward_range
    if law and not low <= law.support[0] <= law.support[1] <= high:
        document.complain(
            keys,
            f"{dotted(keys)} is {law}, "
            f"but the means of {family.title} arms lie from {low:g} to {high:g}",
        )
    return law


def read_laws(document: Document, keys: Keys, value: Any, family: Family) -> list[Any] | None:
    """Return one law or a law for each arm, or None if there is none to read."""
    laws = [
        read_law(document, own, item, family, keys == ("truth",))
        for own, item in entries(document, keys, value)
    ]
    if len({type(law) for law in laws if law}) > 1:
        document.complain(keys, f"{dotted(keys)} must list laws of one kind")
    return laws or None
