"""The paper's policy: pull the arm with the highest optimistic Gittins index."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import PlainValidator

from ogi.families.setting import Setting
from ogi.indices.api import parse_lookahead
from ogi.indices.bernoulli_lookahead import bernoulli_lookahead
from ogi.indices.one_step import bernoulli_one_step, gaussian_one_step
from ogi.numerics.compilation import compiled_methods
from ogi.policies.definition import Definition, Policy
from ogi.policies.selection.floors import bonus_floor, failure_floor
from ogi.policies.selection.lazy_argmax import race
from ogi.policies.selection.lazy_argmax_small import score_policy
from ogi.policies.selection.memo import beta_memo
from ogi.policies.selection.schedule import DEFAULT_OFFSET, Offset, Schedule, rising
from ogi.policies.selection.tabled import table_refusal, tabled_policy

DEEPEST_EXACT = 32  # For Bernoulli arms. Deeper lookaheads, and Gaussian ones above 1, read tables.


@compiled_methods
class OneStep(NamedTuple):
    schedule: Schedule

    def score(self, t: int) -> float:
        return gaussian_one_step(self.schedule.odds_at(t))

    def solve(self, alpha: float, beta: float, t: int) -> float:
        return bernoulli_one_step(alpha, beta, self.schedule.odds_at(t))

    def failure_cost(self, alpha: float, beta: float) -> float:
        return alpha / (alpha + beta) ** 2


@compiled_methods
class ManySteps(NamedTuple):
    schedule: Schedule
    lookahead: int

    def solve(self, alpha: float, beta: float, t: int) -> float:
        return bernoulli_lookahead(alpha, beta, self.schedule.odds_at(t), self.lookahead)

    def failure_cost(self, alpha: float, beta: float) -> float:
        return alpha / (alpha + beta) ** 2


def optimistic_policy(setting: Setting, lookahead: float, schedule: Schedule) -> Policy:
    bernoulli = setting.family == "bernoulli"
    if lookahead == 1 and bernoulli:
        return race(setting, beta_memo(OneStep(schedule)), bonus_floor())
    if lookahead == 1:
        return score_policy(setting, OneStep(schedule))
    if bernoulli and lookahead <= DEEPEST_EXACT:
        memo = beta_memo(ManySteps(schedule, int(lookahead)))
        return race(setting, memo, failure_floor(memo))
    return tabled_policy(setting, lookahead, schedule)


def _stored_lookahead(value: Any) -> int | Literal["inf"]:
    lookahead = parse_lookahead(value)
    return "inf" if lookahead == math.inf else int(lookahead)


class Ogi(Definition):
    """The highest optimistic Gittins index, at discount 1 - 1/(t + offset)."""

    title: ClassVar[str] = "OGI"
    lookahead: Annotated[int | Literal["inf"], PlainValidator(_stored_lookahead)] = 1
    offset: Offset = DEFAULT_OFFSET

    def build(self, setting: Setting) -> Policy:
        return optimistic_policy(setting, float(self.lookahead), rising(self.offset))

    def refusal(self, setting: Setting) -> str | None:
        return table_refusal(setting, float(self.lookahead), rising(self.offset))

    def nanoseconds_per_pull(self, setting: Setting) -> float:
        return 15.0 if self.lookahead == 1 else 100.0 + 10.0 * setting.arms

    def label(self, hidden: Iterable[str] = ()) -> str:
        depth = "K" if "lookahead" in hidden else "∞" if self.lookahead == "inf" else self.lookahead
        return super().label([*hidden, "lookahead"]).replace(self.title, f"OGI({depth})", 1)
