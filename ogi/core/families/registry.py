"""The families are listed here, by the names that specs use."""

from collections.abc import Callable, Iterable

from ogi.common.errors import refuse_unknown
from ogi.common.types import Floats
from ogi.common.words import canonical
from ogi.core.families.bernoulli.family import Bernoulli
from ogi.core.families.bernoulli.hierarchy import beta_hierarchy
from ogi.core.families.bernoulli.link import LogitLink
from ogi.core.families.distribution import Law, UniformLaw
from ogi.core.families.family import Family
from ogi.core.families.gaussian.family import Gaussian
from ogi.core.families.gaussian.hierarchy import normal_hierarchy
from ogi.core.families.gaussian.link import IdentityLink
from ogi.core.families.hierarchy import Hierarchy
from ogi.core.families.link import Link
from ogi.core.families.poisson.family import Poisson
from ogi.core.families.poisson.hierarchy import gamma_hierarchy
from ogi.core.families.poisson.link import LogLink

FAMILIES: dict[str, Family] = {
    family.name: family for family in [Bernoulli(), Gaussian(), Poisson()]
}

LINKS: dict[str, Link] = {
    "bernoulli": LogitLink(),
    "gaussian": IdentityLink(),
    "poisson": LogLink(),
}
_HIERARCHIES: dict[str, Callable[[Floats], Hierarchy]] = {
    "bernoulli": beta_hierarchy,
    "gaussian": normal_hierarchy,
    "poisson": gamma_hierarchy,
}


def family_named(name: str) -> Family:
    """Return the family that a user has named, in any letter case."""
    refuse_unknown([canonical(str(name))], FAMILIES, "there is no family '{}'")
    return FAMILIES[canonical(name)]


def hierarchy_of(family: Family, noise_sd: Floats) -> Hierarchy:
    """Return the model by which a prior is fitted to arms of this family."""
    return _HIERARCHIES[family.name](noise_sd)


def law_named_by(keys: Iterable[str], family: Family) -> type[Law]:
    """Return the law that has some of these fields, and by default the family's own."""
    laws: list[type[Law]] = [family.law, *(other.law for other in FAMILIES.values()), UniformLaw]
    return next((law for law in laws if law.model_fields.keys() & set(keys)), family.law)
