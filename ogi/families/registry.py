"""The families, by the names that specs use."""

from collections.abc import Iterable

from ogi.families.bernoulli.family import Bernoulli
from ogi.families.family import Family
from ogi.families.gaussian.family import Gaussian
from ogi.families.law import Law, UniformLaw
from ogi.families.poisson.family import Poisson

FAMILIES: dict[str, Family] = {family.name: family for family in [Bernoulli(), Gaussian(), Poisson()]}


def law_named_by(keys: Iterable[str], family: Family) -> type[Law]:
    """The law that has some of these fields, and by default the family's own."""
    laws: list[type[Law]] = [family.law, *(other.law for other in FAMILIES.values()), UniformLaw]
    return next((law for law in laws if law.model_fields.keys() & set(keys)), family.law)
