"""`Family` says what each kind of arm must offer.

All that differs between families is reached through here.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ogi.common.types import Floats, Integers, Record, Records
from ogi.core.compiler.jit import call
from ogi.core.families.distribution import Distribution, Parameters, for_each_arm, parameters_of
from ogi.core.families.hierarchy import Hierarchy, Link, fit
from ogi.core.indices.exact import ExactIndices
from ogi.core.indices.index import Index, Scorer
from ogi.core.indices.schedule import KlBudget, Schedule, TailChance
from ogi.core.indices.table import TableSpec
from ogi.core.posteriors import Posteriors, Totals, no_totals, set_all_totals


class Rewards(Protocol):
    def draw_reward(self, stream: Record, arm: int, mean: float) -> float:
        """Draw one reward of an arm with this true mean."""


class Sampler(Scorer, Protocol):
    """A sampler makes Thompson sampling's draws, or numbers that rank the arms as those would."""

    def as_mean(self, score: float) -> float:
        """Return the draw that a score stands for."""


class Family(ABC):
    """A kind of reward with its conjugate beliefs.

    Its methods take beliefs as NumPy records of any shape.
    """

    name: ClassVar[str]
    revision: ClassVar[int] = 1  # Raise it when the same seed gives other rewards or posteriors.
    distribution: ClassVar[type[Distribution]]
    link: ClassVar[Link]
    reward_range: ClassVar[tuple[float, float]]
    whole_rewards: ClassVar[bool]
    has_noise_sd: ClassVar[bool] = False
    # What a user's policy also sees, and the belief's field for each.
    shown_fields: ClassVar[Mapping[str, str]]
    table_spec: ClassVar[TableSpec]

    @property
    def title(self) -> str:
        return self.name.title()

    @abstractmethod
    def posteriors(self, prior: Parameters, noise_sd: Floats) -> Posteriors:
        """Make posteriors with this prior. They are undefined until `set_totals` is called."""

    @abstractmethod
    def rewards(self, noise_sd: Floats) -> Rewards:
        """Return what draws the rewards of arms with these noise sds."""

    @abstractmethod
    def parameters(self, beliefs: Records) -> Parameters:
        """Return the parameters of the posteriors, as distributions."""

    @abstractmethod
    def quantile(self, beliefs: Records, q: ArrayLike) -> Floats:
        """Return each belief's quantile of order q."""

    @abstractmethod
    def sample(self, beliefs: Records, rng: np.random.Generator) -> Floats:
        """Draw one mean from each belief."""

    @abstractmethod
    def states(self, first: ArrayLike, second: ArrayLike, noise_sd: ArrayLike) -> ExactIndices:
        """Return the posteriors with these parameters, checked, for their exact indices."""

    @abstractmethod
    def table_rows(self, prior: Parameters, pulls: int) -> tuple[dict[str, Any], Totals]:
        """Return the columns that name the states of `ogi index table`, and their totals."""

    @abstractmethod
    def hierarchy(self, noise_sd: Floats) -> Hierarchy:
        """Return the model by which a prior is fitted to arms with these noise sds."""

    def variance(self, means: Floats, noise_sd: Floats) -> Floats:
        """Return the variance of one reward. A family that has no noise sd is given ones."""
        return self.link.variance(means) * noise_sd**2

    def fitted_prior(
        self, totals: Totals, noise_sd: Floats, hierarchy: Hierarchy | None = None
    ) -> Parameters:
        """Return the prior that is fitted to these totals, which is the same for every arm."""
        hierarchy = hierarchy or self.hierarchy(noise_sd)
        totals = Totals(np.array(totals.pulls, float), np.array(totals.reward, float))
        # With no counts there is nothing to compute, and so no need to wait for the compiler.
        if totals.pulls.any():
            parameters = call(fit, hierarchy, totals)
        else:
            parameters = fit(hierarchy, totals)
        return for_each_arm(self.distribution.parameters(*parameters), len(noise_sd))

    @abstractmethod
    def divergence(self, means: Floats, other: float | Floats, noise_sd: Floats) -> Floats:
        """Return KL(a reward with each of these means ‖ a reward with the other mean)."""

    @abstractmethod
    def natural_density(self, prior: Parameters, q: Floats, noise_sd: float) -> Floats:
        """Return the prior density of the natural parameter, at its quantiles of order q."""

    @abstractmethod
    def mirrored(self, arms: "ArmsModel") -> "ArmsModel":
        """Return a model of arms whose best is the worst of these."""

    @abstractmethod
    def scaled_index(self, schedule: Schedule) -> Index: ...

    def solved_index(self, schedule: Schedule, max_depth: float) -> Index | None:
        """Return OGI(K) if it is cheap enough to solve at each step. If not, a table is read."""
        return None

    def table_revision(self, max_depth: float, most_odds: float) -> int:
        """Return the revision of a table's slices up to these odds.

        Raise it when their nodes change.
        """
        return 1

    @abstractmethod
    def quantile_index(self, chance: TailChance) -> Index: ...

    def quantile_index_as_means(self, indices: Floats) -> Floats:
        """Return the quantiles that these values of Bayes-UCB's index stand for."""
        return indices

    @abstractmethod
    def kl_index(self, budget: KlBudget) -> Index: ...

    @abstractmethod
    def sampler(self, arms: int, prior: Parameters | None) -> Sampler:
        """Make the sampler of Thompson sampling. `prior` is None if it will be fitted."""

    @property
    def is_binary(self) -> bool:
        return self.whole_rewards and self.reward_range == (0.0, 1.0)

    @cached_property
    def takes_fractions(self) -> bool:
        """Whether a reward need not be whole. A share of a success counts as that share."""
        return self.is_binary or not self.whole_rewards


class ArmsModel(NamedTuple):
    """All that fixes the posteriors of some arms."""

    family: Family
    prior: Parameters
    totals: Totals
    noise_sd: Floats

    def posteriors(self) -> tuple[Posteriors, Floats]:
        """Return the posteriors after the totals, and their sds."""
        posteriors = self.family.posteriors(self.prior, self.noise_sd)
        return posteriors, set_all_totals(posteriors, self.totals)

    def posterior_parameters(self) -> Parameters:
        """Return the parameters of the posteriors, as those of a distribution."""
        posteriors, _ = self.posteriors()
        return for_each_arm(self.family.parameters(posteriors.beliefs), len(self.noise_sd))

    def of_arms(self, arms: Integers) -> "ArmsModel":
        prior = self.prior._make(values[arms] for values in self.prior)
        totals = Totals(self.totals.pulls[arms], self.totals.reward[arms])
        return ArmsModel(self.family, prior, totals, self.noise_sd[arms])


def prior_model(family: Family, priors: list[Distribution], noise_sd: ArrayLike) -> ArmsModel:
    """Return arms that have not been pulled. They may share a prior, but each has a noise sd."""
    sds = np.array(noise_sd, float)
    return ArmsModel(family, parameters_of(priors, len(sds)), no_totals(len(sds)), sds)
