"""Everything about an experiment, other than the policy, that a run's outcome depends on."""

from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from ogi import limits

Shape = Annotated[float, Field(ge=limits.SMALLEST_SHAPE, le=limits.LARGEST_SHAPE)]
Reward = Annotated[float, Field(ge=-limits.LARGEST_REWARD, le=limits.LARGEST_REWARD)]
Sd = Annotated[float, Field(ge=limits.SMALLEST_SD, le=limits.LARGEST_REWARD)]
FamilyName = Literal["bernoulli", "gaussian"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class BetaLaw(Strict):
    alpha: Shape = 1.0
    beta: Shape = 1.0

    def __str__(self) -> str:
        return f"Beta({self.alpha:g}, {self.beta:g})"


class NormalLaw(Strict):
    mean: Reward = 0.0
    sd: Sd = 1.0

    def __str__(self) -> str:
        return f"N({self.mean:g}, sd {self.sd:g})"


Law = BetaLaw | NormalLaw


class Setting(Strict):
    """A list of priors, truths or noise sds has one entry for each arm, or a single one that they share."""

    family: FamilyName
    arms: int
    horizon: int
    prior: list[Law]
    noise_sd: list[float] = Field(default=[1.0])
    means: list[float] | None = None
    truth: list[Law] | None = None
    checkpoints: list[int]
    batch: int = 1
    seed: int = 0

    def parameters(self, laws: list[Law]) -> NDArray[np.float64]:
        """Two rows, alpha and beta or mean and sd, with a column for each arm."""
        return np.broadcast_to(np.array([list(vars(law).values()) for law in laws]).T, (2, self.arms))

    def record(self) -> dict[str, Any]:
        return self.model_dump()

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Setting":
        return cls.model_validate(record)
