"""A policy faces the spec as a `PolicyConfig`, and the compiled loop as a `Policy`."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple, Protocol

from ogi.common.types import Floats, Record
from ogi.common.validation import Strict
from ogi.common.words import in_words
from ogi.core.posteriors import Posteriors
from ogi.core.problem import Problem


class Streak(NamedTuple):
    """The arm just chosen will be chosen again, up to `last_step`, while its slack is positive.

    Each pull adds its reward to the slack, and takes away the cost (see `indices/floors.py`).
    """

    last_step: int
    slack: float
    cost: float


class Policy(Protocol):
    """A policy chooses arms from posteriors, in compiled code. Two more methods are optional.

    `streak(posteriors, arm)` returns a `Streak` for the arm just chosen, so that the simulator can
    pull it again without asking. `choose_among(posteriors, t, stream, among)` returns one of the
    arms in a rising array, and is for a live bandit.
    """

    def reset(self, posteriors: Posteriors) -> None:
        """Any belief may have changed: a run has begun, or a batch's rewards have arrived."""

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int:
        """Return the arm to pull. Each of a step's plays must get another arm."""

    def update(self, posteriors: Posteriors, arm: int) -> None:
        """The belief about this arm has changed."""


class PolicyConfig(Strict):
    """A config holds a policy's parameters, as fields.

    The first line of a subclass's docstring is what `ogi list` shows.
    """

    title: ClassVar[str]
    counts_pending: ClassVar[bool] = True  # Unless the spec says otherwise.
    # If it pulls the highest of an index that only pending pulls move.
    ignores_step_in_batch: ClassVar[bool] = False
    uses_prior: ClassVar[bool] = True
    # Whether it may never try an arm whose prior mean is somewhat below the leader's.
    is_short_sighted: ClassVar[bool] = False
    needs_every_arm: ClassVar[bool] = False  # If so, its policy has no `choose_among`.
    has_scores: ClassVar[bool] = True  # Whether it scores every arm and pulls the highest.
    # Whether its plan counts whole rewards of the same arms, with no pull pending.
    needs_whole_counts: ClassVar[bool] = False
    refit: ClassVar[float] = 1.0  # Above 1, it fits its own prior even if the spec does not ask.
    seconds_to_compile: ClassVar[float] = 2.0  # A rough guess, which only orders that work.

    @property
    def needs_horizon(self) -> bool:
        """Whether its pulls depend on how many steps a run has."""
        return False

    def build(self, problem: Problem) -> Policy:
        """Make the compiled policy for this problem, with memory of its own.

        It is called once for each task and each live bandit. The driver resets it before each run.
        """
        raise NotImplementedError

    def build_for_one_batch(self, problem: Problem) -> Policy:
        """Make a policy for the first batch alone, which may take less preparation."""
        return self.build(problem)

    def scores_as_means(self, policy: Any, problem: Problem, scores: Floats) -> Floats:
        """Return scores in the rewards' units, if the policy ranks arms on some other scale."""
        return scores

    def revision(self, problem: Problem) -> int:
        """Return the policy's revision, which must be raised when its pulls change.

        Stored runs of another revision take no more runs.
        """
        return 1

    def refusal(self, problem: Problem) -> str | None:
        """Say why the policy cannot play this problem, if it cannot."""
        return None

    def nanoseconds_per_pull(self, problem: Problem) -> float:
        """Return a rough guess, which only sets the size of tasks."""
        return 10.0 + 10.0 * problem.arms

    def resolved(self, problem: Problem) -> "PolicyConfig":
        """Return this config with the defaults that depend on the problem filled in."""
        return self

    def recorded_parameters(self) -> dict[str, Any]:
        return dict(self)

    def label(self, hidden: Iterable[str] = ()) -> str:
        """Return the title, and the parameters that the spec spelt out."""
        spelt = [name for name, _ in self if name in self.model_fields_set and name not in hidden]
        return ", ".join([self.title, *self.given(spelt)])

    def given(self, names: Iterable[str]) -> list[str]:
        return [in_words(name, getattr(self, name)) for name in names]


def revision_of_solved_index(problem: Problem) -> int:
    """In large batches, revision 1 of Bernoulli OGI(1) and Bayes-UCB approximated the index."""
    is_large = problem.counts_pending and problem.batch >= 256
    return 2 if is_large and problem.family.is_binary else 1
