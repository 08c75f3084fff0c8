"""Thompson sampling (Thompson 1933)."""

from typing import ClassVar, NamedTuple

import numpy as np

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting
from ogi.numerics.compilation import Floats, Record, compiled_methods
from ogi.numerics.samplers import beta_logit, gamma, gamma_spread, normal
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.scoreboard import highest


@compiled_methods
class NormalDraws(NamedTuple):
    means: Floats
    sds: Floats
    draws: Floats

    def restart(self, posteriors: Posteriors) -> None:
        for arm in range(len(self.sds)):
            self.notice(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        for arm in range(len(self.draws)):
            self.draws[arm] = self.means[arm] + self.sds[arm] * normal(stream)
        return highest(self.draws, stream)

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        self.means[arm], self.sds[arm] = posteriors.beliefs[arm].mean, posteriors.posterior_sd(arm)


@compiled_methods
class BetaDraws(NamedTuple):
    """Draws of the odds θ / (1 - θ), a ratio of two gammas, which rank the arms as θ does."""

    in_logs: bool  # Needed for shapes below 1, whose draws underflow.
    spreads: Floats
    draws: Floats

    def restart(self, posteriors: Posteriors) -> None:
        for arm in range(len(self.draws)):
            self.notice(posteriors, arm)

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        for arm in range(len(self.draws)):
            alpha, beta = posteriors.beliefs[arm].alpha, posteriors.beliefs[arm].beta
            if self.in_logs:
                self.draws[arm] = beta_logit(stream, alpha, beta)
            else:
                self.draws[arm] = gamma(stream, alpha, self.spreads[arm, 0]) / gamma(stream, beta, self.spreads[arm, 1])
        return highest(self.draws, stream)

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        self.spreads[arm, 0] = gamma_spread(posteriors.beliefs[arm].alpha)
        self.spreads[arm, 1] = gamma_spread(posteriors.beliefs[arm].beta)


class Thompson(Definition):
    """The highest of one draw from each posterior."""

    title: ClassVar[str] = "Thompson"
    counts_pending: ClassVar[bool] = False

    def build(self, setting: Setting) -> Policy:
        if setting.family == "gaussian":
            return NormalDraws(*np.zeros((3, setting.arms)))
        in_logs = bool(setting.parameters(setting.prior).min() < 1.0)
        return BetaDraws(in_logs, np.zeros((setting.arms, 2)), np.zeros(setting.arms))
