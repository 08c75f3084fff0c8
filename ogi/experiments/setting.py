"""A setting is all that a run's outcome depends on, other than the policy."""

import math
from typing import Any

import numpy as np
from pydantic import InstanceOf, ValidationError

from ogi.common import limits
from ogi.common.errors import OgiError
from ogi.common.validation import Strict
from ogi.common.words import option
from ogi.core.families.distribution import Distribution, Parameters, parameters_of
from ogi.core.families.family import Family, prior_model
from ogi.core.families.registry import FAMILIES, distribution_named_by
from ogi.core.problem import Problem, problem_of

_DISTRIBUTIONS = ("prior", "truth")
Batch = int | list[int] | dict[str, int | float]  # As in a spec.
Delay = int | dict[str, list[float]]  # Steps, or the `mean` of all the arms or of each.


def batch_sizes(batch: Batch, horizon: int) -> list[int]:
    """Return the sizes in order. The last repeats. A growing list stops just past its limit."""
    if not isinstance(batch, dict):
        return batch if isinstance(batch, list) else [batch]
    sizes: list[int] = []
    steps = 0
    while steps < horizon and len(sizes) <= limits.BATCH_SIZES:
        size = batch["first"] * batch["growth"] ** len(sizes)
        sizes.append(math.ceil(size * (1.0 - 1e-13)))  # 10 · 1.1 rounds to just above 11.
        steps += sizes[-1]
    return sizes


class Setting(Strict):
    """A setting describes the arms and the steps.

    A list of priors, truths or noise sds has an entry for each arm, or one that they all share.
    """

    family: InstanceOf[Family]
    arms: int
    horizon: int
    prior: list[Distribution]
    noise_sd: list[float] = [1.0]  # noqa: RUF012 (pydantic copies defaults)
    means: list[float] | None = None
    truth: list[Distribution] | None = None
    checkpoints: list[int]
    batch: Batch = 1
    seed: int = 0
    world: dict[str, Any] | None = None  # Its name and its parameters.
    plays: int = 1
    delay: Delay = 0

    @property
    def pulls(self) -> int:
        return self.horizon * self.plays

    @property
    def stores_best_pulls(self) -> bool:
        """Whether one mean for each arm would not say which pulls were best."""
        return self.world is not None or self.plays > 1

    @property
    def true_prior(self) -> Parameters | None:
        """The conjugate prior that the true means are drawn from, if posterior regret applies."""
        is_too_large = self.arms * len(self.checkpoints) > limits.ROWS_PER_RUN
        if self.means or self.world or self.plays > 1 or is_too_large or not self._is_conjugate:
            return None
        return parameters_of(self.truth or self.prior, self.arms)

    @property
    def can_have_twins(self) -> bool:
        """Whether weighted regret applies."""
        has_own_means = bool(self.means) or not self._is_conjugate
        return has_own_means and not self.world and self.plays == 1 and self.arms > 1

    @property
    def _is_conjugate(self) -> bool:
        return isinstance((self.truth or self.prior)[0], self.family.distribution)

    def problem(self) -> Problem:
        model = prior_model(self.family, self.prior, np.broadcast_to(self.noise_sd, self.arms))
        *first_batches, batch = batch_sizes(self.batch, self.horizon)
        return problem_of(
            model,
            horizon=self.horizon,
            first_batches=tuple(first_batches),
            batch=batch,
            delay=0 if isinstance(self.delay, dict) else self.delay,
            mean_delays=tuple(self.delay["mean"]) if isinstance(self.delay, dict) else (),
            plays=self.plays,
        )

    def to_manifest(self) -> dict[str, Any]:
        record: dict[str, Any] = dict(self) | {"family": self.family.name}
        for key in _DISTRIBUTIONS:
            record[key] = record[key] and [dict(one) for one in record[key]]
        return record

    @classmethod
    def from_manifest(cls, record: dict[str, Any]) -> "Setting":
        try:
            family = FAMILIES[record["family"]]
            distributions = {
                key: [
                    distribution_named_by(distribution, family)(**distribution)
                    for distribution in record[key]
                ]
                for key in _DISTRIBUTIONS
                if record.get(key)
            }
            return cls.model_validate(record | distributions | {"family": family})
        except (KeyError, TypeError, ValidationError):
            raise OgiError(
                "the manifest's setting is damaged; "
                f"restore it, or simulate again with {option('overwrite', True)}"
            ) from None
