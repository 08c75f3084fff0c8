"""The environment holds the true means, which agents never see.

It pays rewards, and counts what the pulls cost.
"""

from typing import NamedTuple

from ogi.common.types import Record, Records
from ogi.core.compiler.intrinsics import local_copy, rarely_called
from ogi.core.compiler.jit import compiled, compiled_methods, fields, inlined, records
from ogi.core.environment.feedback import FeedbackBuffer
from ogi.core.environment.instances import Instances
from ogi.core.families.family import Rewards
from ogi.core.numerics.streams import REWARDS, STREAM, copy_stream, start_stream
from ogi.core.policies.config import Streak

# For each arm: where it stands among the instances, its true mean, and its sums over the run so
# far. `best_pulls` and `regret` are kept only if the means change.
_TALLY = fields(
    row="i4", arm="i4", mean="f8", pulls="f8", reward="f8", best_pulls="f8", regret="f8"
)


@compiled_methods
class Environment(NamedTuple):
    """The source of rewards, and the tally of pulls.

    Runs that are played side by side share one, which numbers their arms one run after another.
    """

    instances: Instances
    depends_on_step: bool
    rewards: Rewards
    feedback: FeedbackBuffer
    tallies: Records
    streams: Records  # Each arm draws its rewards from a stream of its own.

    def reset(self, seed: int, first_run: int, first_row: int) -> None:
        """Start the run of this number, whose instance is in this row."""
        self.feedback.reset()
        _start_arms(self.instances, self.tallies, self.streams, seed, first_run, first_row)

    def pull(self, arm: int, t: int) -> float:
        """Pull the arm at step t, and return its reward."""
        tally = self.tallies[arm]
        if self.depends_on_step and means_change(self.instances):
            _follow_means(self.instances, tally, t)
        if self.depends_on_step and self.instances.rewards.shape[1] > 0:
            reward = self.instances.rewards[tally.row, t - 1, tally.arm]
        else:
            reward = self.rewards.draw_reward(self.streams[arm], arm, tally.mean)
        tally.pulls += 1.0
        tally.reward += reward
        return reward

    def pull_streak(self, arm: int, t: int, streak: Streak, total: float) -> tuple[int, float]:
        """Pull the arm from step t until its streak ends. Return the pulls, and the new total.

        Rewards are added one by one, so the sums round as they would after single pulls.
        """
        last_step, slack, cost = streak
        tally = self.tallies[arm]
        mean = tally.mean
        tallied = tally.reward
        stream = local_copy(self.streams[arm])
        most_pulls = last_step - t + 1
        pulls = 0
        while True:
            reward = self.rewards.draw_reward(stream, arm, mean)
            total += reward
            tallied += reward
            slack += reward - cost
            pulls += 1
            if pulls >= most_pulls or not slack > 0.0:
                break
        copy_stream(stream, self.streams[arm])
        tally.pulls += pulls
        tally.reward = tallied
        return pulls, total


@compiled
def _start_arms(
    instances: Instances,
    tallies: Records,
    streams: Records,
    seed: int,
    first_run: int,
    first_row: int,
) -> None:
    rarely_called()
    arms = instances.means.shape[2]
    for position in range(len(tallies)):
        lane = position // arms
        tally = tallies[position]
        tally.row = first_row + lane
        tally.arm = position % arms
        tally.mean = instances.means[tally.row, 0, tally.arm]
        tally.pulls = tally.reward = tally.best_pulls = tally.regret = 0.0
        start_stream(streams[position], seed, first_run + lane, position % arms, REWARDS)


@inlined
def means_change(instances: Instances) -> bool:
    return instances.means.shape[1] > 1


@compiled
def _follow_means(instances: Instances, tally: Record, t: int) -> None:
    """Move the arm's mean to step t, and count the cost of pulling it then."""
    rarely_called()
    tally.mean = instances.means[tally.row, t - 1, tally.arm]
    tally.best_pulls += tally.mean >= instances.thresholds[tally.row, t - 1]
    tally.regret += instances.best_means[tally.row, t - 1] - tally.mean


@inlined
def regret_and_best_pulls(instances: Instances, tally: Record, t: int) -> tuple[float, float]:
    """Return an arm's share of the regret after t steps, and its pulls as a best arm.

    For steady means the regret is pulls times gaps, which does not depend on where the checkpoints
    are.
    """
    if means_change(instances):
        return tally.regret, tally.best_pulls
    gap = instances.thresholds[tally.row, 0] - tally.mean
    if gap > 0.0:
        return tally.pulls * gap, 0.0
    # A best arm costs something at each step that leaves it out.
    return (tally.pulls - t) * gap, tally.pulls


def environment_of(
    instances: Instances, rewards: Rewards, feedback: FeedbackBuffer, lanes: int
) -> Environment:
    """Make an environment for this many runs side by side.

    It must be reset before the first pull.
    """
    arms = lanes * instances.means.shape[2]
    return Environment(
        instances=instances,
        depends_on_step=instances.means.shape[1] > 1 or instances.rewards.shape[1] > 0,
        rewards=rewards,
        feedback=feedback,
        tallies=records(arms, _TALLY),
        streams=records(arms, STREAM),
    )
