"""A bandit loop that shares nothing with the compiled one but the normal sampler, which is tested on its own."""

from types import SimpleNamespace

import numpy as np
from scipy import stats

from ogi.numerics.compilation import call, records
from ogi.numerics.samplers import normal
from ogi.numerics.streams import CHOICES, REWARDS, STREAM


def stream_state(seed, run, arm, purpose):
    # NumPy's Philox steps its counter before it hashes.
    return np.random.Philox(key=seed, counter=(run + (arm << 64) + (purpose << 128) - 1) % 2**256).random_raw(4)


def generator(seed, run, arm, purpose):
    bits = np.random.SFC64()
    bits.state = bits.state | {"state": {"state": stream_state(seed, run, arm, purpose)}}
    return np.random.Generator(bits)


def _fill_normals(stream, out):
    for k in range(len(out)):
        out[k] = normal(stream)


def rewards_of(setting, run, arm, mean):
    """The arm's first `horizon` rewards."""
    if setting.family.name == "bernoulli":
        return 1.0 * (generator(setting.seed, run, arm, REWARDS).random(setting.horizon) < mean)
    if setting.family.name == "poisson":  # By inversion, which holds for means below 10.
        return stats.poisson.ppf(generator(setting.seed, run, arm, REWARDS).random(setting.horizon), mean)
    stream, noise = records(1, STREAM), np.empty(setting.horizon)
    stream[0] = tuple(stream_state(setting.seed, run, arm, REWARDS))
    call(_fill_normals, stream[0], noise)
    return mean + setting.noise_sd[arm % len(setting.noise_sd)] * noise


def posteriors(setting, pulls, reward):
    first, second = np.array([list(vars(law).values()) for law in setting.prior]).T
    arms = SimpleNamespace(pulls=pulls, reward=reward, horizon=setting.horizon)
    if setting.family.name == "bernoulli":
        arms.alpha, arms.beta = first + reward, second + (pulls - reward)
        arms.mean = arms.alpha / (arms.alpha + arms.beta)
        arms.sd = np.sqrt(arms.alpha * arms.beta / (arms.alpha + arms.beta + 1)) / (arms.alpha + arms.beta)
    elif setting.family.name == "poisson":
        arms.shape, arms.rate = first + reward, second + pulls
        arms.mean, arms.sd = arms.shape / arms.rate, np.sqrt(arms.shape) / arms.rate
    else:
        arms.noise_sd = np.array(setting.noise_sd)
        precision = second**-2 + pulls / arms.noise_sd**2
        arms.mean, arms.sd = first + (reward - pulls * first) / arms.noise_sd**2 / precision, precision**-0.5
    return arms


def play(setting, policy, means, counts_pending=True):
    """The arm pulled in each run at each step, given each run's true means."""
    runs, rng = range(len(means)), np.random.default_rng(setting.seed)
    rewards = np.array([[rewards_of(setting, run, arm, mean) for arm, mean in enumerate(means[run])] for run in runs])
    choices = [generator(setting.seed, run, 0, CHOICES) for run in runs]
    pulls, reward, chosen = np.zeros(means.shape), np.zeros(means.shape), np.zeros((len(runs), setting.horizon), int)
    for t in range(1, setting.horizon + 1):
        if (t - 1) % setting.batch == 0:
            seen = posteriors(setting, pulls.copy(), reward.copy())
        pending = (pulls - seen.pulls) * counts_pending
        scores = policy(posteriors(setting, seen.pulls + pending, seen.reward + pending * seen.mean), t, rng)
        for run in runs:
            tied = np.flatnonzero(scores[run] == scores[run].max())
            arm = chosen[run, t - 1] = tied[int(choices[run].random() * len(tied)) if len(tied) > 1 else 0]
            reward[run, arm] += rewards[run, arm, int(pulls[run, arm])]
            pulls[run, arm] += 1
    return chosen
