"""What a policy must offer: to the spec, as a `Definition`, and to the compiled loop, as a `Policy`."""

from collections.abc import Iterable
from typing import ClassVar, Protocol

from ogi.families.beliefs import Posteriors
from ogi.families.setting import Setting, Strict
from ogi.numerics.compilation import Record
from ogi.words import in_words


class Policy(Protocol):
    def restart(self, posteriors: Posteriors) -> None:
        """Forget everything: a run has begun, or a batch's rewards have arrived."""

    def choose(self, posteriors: Posteriors, t: int, stream: Record) -> int: ...

    def notice(self, posteriors: Posteriors, arm: int) -> None:
        """The belief about `arm`, which was just chosen, has changed."""


class Definition(Strict):
    """A policy's parameters, as fields. The first line of a subclass's docstring is what `ogi list` shows."""

    title: ClassVar[str]
    counts_pending: ClassVar[bool] = True  # Whether, in a batch, a pending pull counts as a reward equal to the mean.

    def build(self, setting: Setting) -> Policy:
        raise NotImplementedError

    def revision(self, setting: Setting) -> int:
        """Raise it when the policy's pulls change. Stored runs of another revision take no more runs."""
        return 1

    def refusal(self, setting: Setting) -> str | None:
        """Why the policy cannot play this setting, if it cannot."""
        return None

    def nanoseconds_per_pull(self, setting: Setting) -> float:
        """A rough guess, which only sets the size of tasks."""
        return 10.0 + 10.0 * setting.arms

    def resolved(self, setting: Setting) -> "Definition":
        """With the defaults that depend on the setting filled in."""
        return self

    def label(self, hidden: Iterable[str] = ()) -> str:
        """The title, and the parameters that the spec spelt out."""
        spelt = [name for name, _ in self if name in self.model_fields_set and name not in hidden]
        return ", ".join([self.title, *self.given(spelt)])

    def given(self, names: Iterable[str]) -> list[str]:
        return [in_words(name, getattr(self, name)) for name in names]
