"""The name under which ogi 0.3.0 pickled its bandits."""

from ogi.live.bandit import Bandit

__all__ = ["Bandit"]
