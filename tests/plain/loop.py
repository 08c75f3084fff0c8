"""A bandit loop that shares nothing with the compiled one but the normal sampler, which is tested
on its own.
"""

from types import SimpleNamespace

import numpy as np
from scipy import stats

from ogi.core.compiler.jit import call, records
from ogi.core.numerics.samplers import normal
from ogi.core.numerics.streams import CHOICES, REWARDS, STREAM


def stream_state(seed, run, arm, purpose):
    # NumPy's Philox steps its counter before it hashes.
    return np.random.Philox(
        key=seed, counter=(run + (arm << 64) + (purpose << 128) - 1) % 2**256
    ).random_raw(4)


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
        return stats.poisson.ppf(
            generator(setting.seed, run, arm, REWARDS).random(setting.horizon), mean
        )
    stream, noise = records(1, STREAM), np.empty(setting.horizon)
    stream[0] = tuple(stream_state(setting.seed, run, arm, REWARDS))
    call(_fill_normals, stream[0], noise)
    return mean + setting.noise_sd[arm % len(setting.noise_sd)] * noise


def posteriors(setting, pulls, reward, prior=None):
    first, second = (
        np.array([list(vars(distribution).values()) for distribution in setting.prior]).T
        if prior is None
        else prior
    )
    arms = SimpleNamespace(pulls=pulls, reward=reward, horizon=setting.horizon)
    if setting.family.name == "bernoulli":
        arms.alpha, arms.beta = first + reward, second + (pulls - reward)
        arms.mean = arms.alpha / (arms.alpha + arms.beta)
        arms.sd = np.sqrt(arms.alpha * arms.beta / (arms.alpha + arms.beta + 1)) / (
            arms.alpha + arms.beta
        )
    elif setting.family.name == "poisson":
        arms.shape, arms.rate = first + reward, second + pulls
        arms.mean, arms.sd = arms.shape / arms.rate, np.sqrt(arms.shape) / arms.rate
    else:
        arms.noise_sd = np.array(setting.noise_sd)
        precision = second**-2 + pulls / arms.noise_sd**2
        arms.mean, arms.sd = (
            first + (reward - pulls * first) / arms.noise_sd**2 / precision,
            precision**-0.5,
        )
    return arms


def play(
    setting,
    policy,
    means,
    counts_pending=True,
    forgetting=0,
    min_share=0,
    prior=None,
    rewards=None,
    renewed=None,
):
    """The arms pulled, by run, step and play.

    `means` are by run and arm; `rewards`, if given, by run, step and arm.

    `prior` is a function of the known pulls and rewards. A policy's `rng` is the list of the runs'
    own streams.
    """
    runs, batch, shape = range(len(means)), setting.batch, means.shape
    if rewards is None:
        in_turn = np.array(
            [
                [rewards_of(setting, run, arm, mean) for arm, mean in enumerate(means[run])]
                for run in runs
            ]
        )
    streams, every_run = (
        [generator(setting.seed, run, 0, CHOICES) for run in runs],
        np.array(runs)[:, None],
    )
    chosen, earned = (
        np.zeros((len(runs), setting.horizon, setting.plays), kind) for kind in (int, float)
    )
    made, pending, arrived, known = (
        np.zeros(shape, int),
        np.zeros(shape),
        np.zeros((2, *shape)),
        np.zeros((2, *shape)),
    )
    unread = np.zeros(shape)
    dropped = np.zeros(chosen.shape, bool)
    for t in range(1, setting.horizon + 1):
        if renewed is not None:
            is_new = renewed[:, t - 1]
            known[:, is_new] = arrived[:, is_new] = pending[is_new] = unread[is_new] = 0
            dropped[:, : t - 1] |= is_new[every_run[..., None], chosen[:, : t - 1]]
        own_prior = prior(*known) if prior else None
        shown = pending * counts_pending
        seen = posteriors(
            setting,
            known[0] + shown,
            known[1] + shown * posteriors(setting, *known, own_prior).mean,
            own_prior,
        )
        size = min(batch, setting.horizon - (t - 1) // batch * batch)
        if (t - 1) % batch < setting.arms * min(
            np.ceil(min_share * size - 1e-9), size // setting.arms
        ):
            chosen[:, t - 1] = (t - 1) % batch % setting.arms
        else:
            for run, scores in enumerate(np.array(policy(seen, t, streams), float)):
                for play in range(setting.plays):
                    tied = np.flatnonzero(scores == scores.max())
                    arm = chosen[run, t - 1, play] = tied[
                        int(streams[run].random() * len(tied)) if len(tied) > 1 else 0
                    ]
                    scores[arm] = -np.inf
        pulled = every_run, chosen[:, t - 1]
        earned[:, t - 1] = (
            in_turn[*pulled, made[pulled]]
            if rewards is None
            else rewards[every_run, t - 1, pulled[1]]
        )
        made[pulled] += 1
        pending[pulled] += 1
        if t > setting.delay:
            late = every_run, chosen[:, t - 1 - setting.delay]
            is_kept = ~dropped[:, t - 1 - setting.delay]
            arrived[0][late] += is_kept
            arrived[1][late] += earned[:, t - 1 - setting.delay] * is_kept
            unread[late] += is_kept
        if t % batch == 0:
            known, pending, unread = arrived.copy(), pending - unread, np.zeros(shape)
        known, arrived = known * (1 - forgetting), arrived * (1 - forgetting)
    return chosen


def regret_of(chosen, means):
    """By run and step. `means` are by run, step (or one for all) and arm."""
    means = np.broadcast_to(means, (*chosen.shape[:2], means.shape[-1]))
    best = np.sort(means)[..., -chosen.shape[2] :].sum(axis=2)
    return (best - np.take_along_axis(means, chosen, axis=2).sum(axis=2)).cumsum(axis=1)
