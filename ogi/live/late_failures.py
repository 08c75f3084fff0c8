"""A caller may report failures late, or never. Pending pulls then count as failures.

Let k be the successes that were reported before the first failure, and p the pooled rate of all
the reports. Failures *lag* if none has been reported, or if p^k is too small to be chance. Always
counting pending pulls as failures would be unsafe, since all rewards may be equally late.
"""

from ogi.core.engine.live import LiveAgent
from ogi.live.state import Reports

_CHANCE = 1e-3


class LateFailures:
    """While failures lag, each pull is learnt from as a 0 at once, and its report corrects that.

    The policy, a fitted prior, forgetting and the summary then all see the same counts.
    """

    def __init__(self, agent: LiveAgent, reports: Reports, assumed: list[int]) -> None:
        self._agent = agent
        self._known_pulls = agent.counts["known_pulls"]
        self._known_reward = agent.counts["known_reward"]
        self._reports = reports  # They are updated in place.
        self.assumed = assumed  # For each arm, the pending pulls that count as failures.
        self.do_lag = self._seem_to_lag()

    def assume_failure(self, arm: int) -> None:
        self._agent.update(arm, 0.0)
        self.assumed[arm] += 1

    def cancel(self, arm: int) -> None:
        self._agent.add_total(arm, -self._failures_left(arm, 1.0), 0.0)
        self.assumed[arm] -= 1

    def report(self, arm: int, reward: float) -> None:
        if self.assumed[arm]:
            self.assumed[arm] -= 1
            self._agent.add_total(arm, 0.0, self._failures_left(arm, reward))
        else:
            self._agent.update(arm, reward)
        reports = self._reports
        reports.successes += reward
        reports.failures += 1.0 - reward
        if not reports.failures:
            reports.successes_before_a_failure = reports.successes
        if self._seem_to_lag() != self.do_lag:
            self._switch()

    def _seem_to_lag(self) -> bool:
        reports = self._reports
        rate = (1.0 + reports.successes) / (2.0 + reports.successes + reports.failures)
        return not reports.failures or rate**reports.successes_before_a_failure < _CHANCE

    def _switch(self) -> None:
        self.do_lag = not self.do_lag
        agent = self._agent
        for arm, assumed in enumerate(self.assumed):
            pending = int(agent.pending[arm])
            if self.do_lag and pending:
                agent.add_pending(arm, float(-pending))
                agent.add_total(arm, float(pending), 0.0)
                self.assumed[arm] += pending
            elif assumed and not self.do_lag:
                agent.add_total(arm, -self._failures_left(arm, float(assumed)), 0.0)
                agent.add_pending(arm, float(assumed))
                self.assumed[arm] = 0

    def _failures_left(self, arm: int, most: float) -> float:
        """Forgetting may have left fewer than were assumed."""
        return max(min(most, self._known_pulls[arm] - self._known_reward[arm]), 0.0)
