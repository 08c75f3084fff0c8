"""A bandit for a loop or a service of your own."""

import os
import secrets
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from ogi.common.errors import OgiError, suggestion
from ogi.common.types import Integers
from ogi.common.validation import count, validated
from ogi.common.words import counted
from ogi.core.agent.forced_pulls import NOT_FORCED
from ogi.live import forks
from ogi.live.arguments import entry_of, first_state
from ogi.live.diagnostics import Diagnostics
from ogi.live.late_failures import LateFailures
from ogi.live.new_arm import new_arm
from ogi.live.removed import Removed
from ogi.live.state import (
    MOST_COUNTS,
    BanditState,
    check_totals,
    past_the_horizon,
    problem_and_policy,
    read_state,
)
from ogi.live.summary import compile_summary, summary_of
from ogi.live.transfer import agent_in, updated_from

if TYPE_CHECKING:
    import pandas as pd

_NUMBER_TYPES = (float, int, Real, np.bool_)  # The first two are Real too, but far quicker to test.
_OTHER_FAMILIES = (
    'give the Bandit family="gaussian" for amounts, family="poisson" for counts, '
    'or family="bernoulli" for shares of a success'
)


class Bandit:
    """A bandit chooses arms by a built-in policy, and learns from the rewards that you give it.

    It is the simulator's own agent, and it may be shared between threads.

    Args:
        arms: Their names, or how many there are.
        policy: A name, or a dict with parameters and options, as in a spec.
        family: "gaussian" for amounts, or "poisson" for counts. By default each reward is 0 or 1,
            and "bernoulli" also takes shares of a success.
        prior: As in a spec, or "fitted". A file or a DataFrame of earlier counts is matched to the
            arms by name. For amounts and counts it is fitted by default.
        noise_sd: The sd of one Gaussian reward, or a list with one for each arm. By default it is
            fitted.
        horizon: The steps that you expect, for a policy that plans for them. It doubles when
            passed.
        seed, run: With these, it chooses as that run of a simulation does, given the same rewards.
        forgetting: The share of every arm's counts that each step forgets, to follow rates that
            change. The memory is about 1 / forgetting steps. 0.0002 suits conversions.

    Example:
        >>> bandit = Bandit(["plain", "bold"], seed=0)
        >>> arm = bandit.choose()
        >>> bandit.update(arm, 1)
        >>> bandit.choose() == arm
        True
    """

    def __init__(
        self,
        arms: int | Sequence[str | int],
        policy: str | Mapping[str, Any] = "ogi_scaled",
        family: str | None = None,
        prior: Any = None,
        noise_sd: Any = None,
        horizon: int | None = None,
        seed: int | None = None,
        *,
        run: int = 0,
        forgetting: float | None = None,
    ) -> None:
        entry = entry_of(policy, forgetting)
        self._start(first_state(arms, entry, family, prior, noise_sd, horizon, seed, run))

    @property
    def arms(self) -> list[str | int]:
        return list(self._names)

    def choose(self, among: Iterable[str | int] | None = None) -> Any:
        """Return the arm to pull. That pull is pending until you update or cancel it.

        Args:
            among: The arms that are available for this pull. By default they all are.
        """
        with self._lock:
            self._part_from_parent()
            try:
                if among is None:
                    self._begin_step()
                    place = self._agent.choose(self._steps)
                else:
                    places = self._places_of(among)
                    self._begin_step(places)
                    place = self._agent.choose_among(self._steps, places)
            except ArithmeticError as error:
                raise OgiError(f"this bandit's counts are beyond its policy: {error}") from None
            if self._late and self._late.do_lag:
                self._late.assume_failure(place)
                self._rewards += 1.0
            return self._names[place]

    def update(self, arm: str | int, reward: float, pulls: int | None = None) -> None:
        """Learn the reward of a pending pull, or of one that the bandit did not choose.

        Args:
            pulls: If given, `reward` is the total of this many pulls, and pending pulls are left
                alone. With 0, it is a late reward for a pull that was already reported as 0.
        """
        with self._lock:
            place = self._place_unless_removed(arm)
            if place is None:
                self._removed.takes_report(arm)
                return
            if pulls is not None:
                self._add_total(place, reward, pulls)
                return
            reward = self._checked_reward(reward, *self._problem.family.reward_range)
            if self._late and self._late.assumed[place]:
                self._late.report(place, reward)
                return
            if not self._agent.pending[place]:
                if self._removed.takes_report(arm):
                    return
                self._begin_step()
                self._agent.add_pending(place, 1.0)
                self._agent.update(place, reward)
            elif self._late:
                self._late.report(place, reward)
            else:
                self._agent.update(place, reward)
            self._rewards += 1.0

    def cancel(self, arm: str | int) -> None:
        """Drop a pending pull whose reward will never come."""
        with self._lock:
            place = self._place_unless_removed(arm)
            if place is not None and self._late and self._late.assumed[place]:
                self._late.cancel(place)
            elif place is not None and self._agent.pending[place]:
                self._agent.add_pending(place, -1.0)
            elif arm in self._removed:
                self._removed.takes_report(arm)
            else:
                raise OgiError(f"the arm {arm!r} has no pending pull to cancel")

    def add_arm(self, name: str | int, prior: Any = None, noise_sd: float | None = None) -> None:
        """Add an arm.

        It needs a prior or a noise sd only if the other arms do not share one. A prior that is
        given stays in force even if the others' is fitted. If a bandit of conversions was given
        no prior at all, the arm starts from a weak one near the other arms' rates.
        """
        with self._lock:
            state = self._saved()
            state.arms.append(new_arm(state, self._problem, name, prior, noise_sd))
            self._load(state)

    def remove_arm(self, arm: str | int) -> None:
        """Remove an arm. Late reports for the last 1,000 removed arms are dropped."""
        with self._lock:
            state = self._saved()
            gone = state.arms.pop(self._place_of(arm))
            if not state.arms:
                raise OgiError("a bandit needs at least one arm")
            self._load(state)
            self._removed.add(gone.name, gone.pending + gone.assumed_failures)

    def summary(self) -> "pd.DataFrame":
        """Return a row for each arm. Pending pulls count as failures whenever the policy's do.

        The columns are `arm`, `pulls`, `pending`, `mean`, `interval_low`, `interval_high`, `p_best`
        and `expected_loss`. They assume that the arms' means do not change over time. The last five
        are NaN while a fitted noise sd has no estimate yet.
        """
        import pandas as pd

        with self._lock:
            state = self._saved()
        return pd.DataFrame(summary_of(state))

    def to_json(self) -> str:
        """Return all of the bandit's state, its random stream included."""
        with self._lock:
            self._part_from_parent()
            # A restored policy starts without what this one has remembered, so this one does too.
            self._agent.refresh()
            state = self._saved()
            state.removed = self._removed.saved()
            return state.model_dump_json()

    @classmethod
    def from_json(cls, text: str | bytes) -> "Bandit":
        """Restore a bandit, which goes on as the one that was saved does."""
        bandit = cls.__new__(cls)
        bandit._start(read_state(text))
        return bandit

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        arms = counted(len(self._names), "arm")
        steps = counted(self._steps, "step")
        return f"<ogi.Bandit: {self._state.policy['name']} on {arms}, after {steps}>"

    def _start(self, state: BanditState) -> None:
        self._lock = forks.lock_for(self)
        self._process = os.getpid()
        self._removed = Removed(state.removed)
        self._diagnostics = Diagnostics(state.steps)
        self._load(state)

    def _part_from_parent(self) -> None:
        """Give a forked process its own stream. A server that forks from C runs no Python hook."""
        if not self._state.is_seeded and self._process != os.getpid():
            self._process = os.getpid()
            self._agent.stream = [secrets.randbits(64) for _ in self._agent.stream]

    def _load(self, state: BanditState) -> None:
        """Take on a state. If it is refused, nothing has changed."""
        problem, config = problem_and_policy(state)
        self._agent = agent_in(state, problem, config)
        compile_summary(problem.family, problem.fits_prior)
        assumed = [arm.assumed_failures for arm in state.arms]
        self._late = None
        if state.reports and problem.family.is_binary:
            self._late = LateFailures(self._agent, state.reports, assumed)
        self._needs_whole_rewards = config.needs_whole_counts or not (
            state.takes_fractions and problem.family.takes_fractions
        )
        self._has_given_prior = config.uses_prior & np.array(
            [arm.has_own_prior or not state.starts_near_others for arm in state.arms]
        )
        self._state = state
        self._problem = problem
        self._config = config
        self._names = [arm.name for arm in state.arms]
        self._places = {name: place for place, name in enumerate(self._names)}
        self._steps = state.steps
        self._rewards = state.rewards
        self._next_pause = min(problem.horizon, self._diagnostics.next_step)

    def _saved(self) -> BanditState:
        state = self._state.model_copy(update={"steps": self._steps, "rewards": self._rewards})
        state = updated_from(self._agent, state, self._problem)
        if self._late:
            for arm, assumed in zip(state.arms, self._late.assumed, strict=True):
                arm.assumed_failures = assumed
        return state

    def _begin_step(self, among: Integers | slice = slice(None)) -> None:
        """Do what the simulator does between two steps."""
        if self._steps >= self._next_pause:
            self._check_model_and_horizon()
        agent = self._agent
        if self._problem.forgetting:
            agent.forget()
        if agent.refitter:
            if agent.turns[0] != NOT_FORCED:
                agent.refitter.is_available[:] = False
                agent.refitter.is_available[among] = True
            is_due = self._rewards >= self._problem.refit * self._state.rewards_at_last_fit
            agent.refitter.refit(is_due)
            if is_due:
                self._state.rewards_at_last_fit = self._rewards
        self._steps += 1

    def _check_model_and_horizon(self) -> None:
        if self._steps >= self._problem.horizon:
            self._load(past_the_horizon(self._saved()))
        diagnostics = self._diagnostics
        if self._steps >= diagnostics.next_step:
            diagnostics.check(self._problem, self._agent, self._has_given_prior, self._steps)
        self._next_pause = min(self._problem.horizon, diagnostics.next_step)

    def _add_total(self, place: int, total: Any, pulls: Any) -> None:
        family = self._problem.family
        if isinstance(pulls, bool | str):
            raise OgiError(f"pulls must be a whole number, not {pulls!r:.40}")
        pulls = validated(pulls, count(0, MOST_COUNTS), "pulls")
        low, high = family.reward_range
        total = self._checked_reward(total, low, high if family.has_noise_sd else MOST_COUNTS)
        counts = self._agent.counts[place]
        all_pulls = counts["known_pulls"] + pulls
        if self._problem.forgetting and all_pulls and total <= high * max(pulls, 1):
            # The pull that a late reward belongs to may be partly forgotten.
            total = min(total, high * all_pulls - counts["known_reward"])
        try:
            check_totals(family, self._names[place], all_pulls, counts["known_reward"] + total)
        except OgiError:
            if not pulls and self._names[place] in self._removed:
                return  # The reward is for an earlier arm of this name.
            raise
        if self._steps + pulls > MOST_COUNTS:
            raise OgiError(f"a bandit can count {MOST_COUNTS:,} pulls at most")
        self._agent.add_total(place, float(pulls), total)
        self._steps += pulls
        self._rewards += pulls

    def _place_of(self, arm: Any) -> int:
        try:
            return self._places[arm]
        except (KeyError, TypeError):
            known = suggestion(str(arm), map(str, self._names))
            for name in self._names:
                if str(name) == str(arm):
                    kind = "text" if isinstance(name, str) else "whole number"
                    known = f"that arm's name is the {kind} {name!r}"
            raise OgiError(f"there is no arm {arm!r:.40}; {known}") from None

    def _place_unless_removed(self, arm: Any) -> int | None:
        try:
            return self._places[arm]
        except (KeyError, TypeError):
            return None if arm in self._removed else self._place_of(arm)

    def _places_of(self, among: Any) -> Integers:
        if self._config.needs_every_arm:
            name = self._state.policy["name"]
            raise OgiError(f"{name} weighs all the arms against each other, so it takes no `among`")
        if isinstance(among, str) or not isinstance(among, Iterable):
            raise OgiError(f"`among` must be a list of arms, not {among!r:.40}")
        places = set(map(self._place_of, among))
        if not places:
            raise OgiError("`among` must have at least one arm")
        return np.array(sorted(places), np.int64)

    def _checked_reward(self, reward: Any, low: float, high: float) -> float:
        is_whole = self._needs_whole_rewards
        is_number = isinstance(reward, _NUMBER_TYPES)
        # In a narrow type such as float16, the limits themselves would be infinite.
        number = float(reward) if isinstance(reward, np.generic) and is_number else reward
        if not (is_number and low <= number <= high) or (is_whole and number % 1):
            kind = "whole number" if is_whole else "number"
            cause = f"a reward must be a {kind} from {low:g} to {high:g}, not {reward!r:.40}"
            if is_number and not self._state.takes_fractions:
                cause += f"; {_OTHER_FAMILIES}"
            raise OgiError(cause)
        return float(reward)
