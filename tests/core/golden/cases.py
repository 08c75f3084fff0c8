"""Small runs of every policy, whose pulls are pinned in pulls.json beside the revisions that made
them.

`python -m tests.core.golden.cases` adds new cases, and those whose revision has risen. It never
rewrites any other.
"""

import json
import zlib
from pathlib import Path

import numpy as np

import ogi
from ogi.core.families.registry import FAMILIES
from ogi.core.policies.registry import POLICIES
from tests.support import experiment, spec

PINNED = Path(__file__).with_name("pulls.json")
VARIANTS = {name: {"name": name} for name in POLICIES} | {
    "ogi(3)": {"name": "ogi", "lookahead": 3},
    "ogi(inf)": {"name": "ogi", "lookahead": "inf"},
}
SHAPES = {"short": {"arms": 4, "horizon": 120}, "batches": {"arms": 4, "horizon": 120, "batch": 7}}
LONG = {
    "long": {"arms": 20, "horizon": 2500},
    "long batches": {"arms": 5, "horizon": 2500, "batch": 300},
}
CASES = {
    f"{family} {variant} {shape}": spec(
        family=family, policies=[policy], runs=20, seed=11, checkpoints=1, **changes
    )
    for family in FAMILIES
    for variant, policy in VARIANTS.items()
    for shape, changes in (
        SHAPES | LONG if variant in ("ogi", "bayes_ucb", "kl_ucb") else SHAPES
    ).items()
    if variant != "optimal" and (variant != "ucb_tuned" or family == "bernoulli")
} | {"bernoulli optimal short": spec(policies=["optimal"], runs=20, seed=11, arms=2)}


def drifting(rng, arms, horizon):
    return np.linspace(rng.random(arms), rng.random(arms), horizon)


def paying(rng, arms, horizon):
    means = rng.random(arms)
    return means, rng.random((horizon, arms)) < means


def repeating(arms, t, rng):
    """This user's policy reads its posteriors, its latest known pull and its random numbers."""
    is_last = np.arange(arms.mean.shape[1]) == arms.last_arm.reshape(len(arms.mean), -1)[:, :1]
    return arms.sample(rng) + arms.sd + 0.1 * is_last


FEATURES = {  # What each changes in the spec, and in the policy.
    "delay": ({"delay": 5}, {}),
    "delay and batches": ({"delay": 5, "batch": 7}, {}),
    "plays": ({"plays": 2}, {}),
    "late plays": ({"plays": 2, "delay": 2, "batch": 3}, {}),
    "forgetting": ({}, {"forgetting": 0.05}),
    "late forgetting": ({"delay": 3, "batch": 4}, {"forgetting": 0.05}),
    "min_share": ({"batch": 25}, {"min_share": 0.1}),
    "changing world": ({"world": drifting}, {}),
    "paying world": ({"world": paying}, {}),
    "fitted prior": ({"horizon": 40}, {"prior": "fitted"}),
    "fitted prior in batches": ({"batch": 16, "delay": 3}, {"prior": "fitted"}),
}
FEATURED = {
    "bernoulli": ["ogi", "thompson", "finite_horizon", "ids"],
    "gaussian": ["ogi", "thompson", repeating],
    "poisson": ["ogi"],
}
CASES |= {
    f"{family} {getattr(policy, '__name__', policy)} {feature}": spec(
        family=family,
        policies=[{"name": policy} | options],
        runs=20,
        seed=11,
        checkpoints=1,
        **SHAPES["short"] | changes,
    )
    for family, policies in FEATURED.items()
    for policy in policies
    for feature, (changes, options) in FEATURES.items()
    if not (policy == "ids" and "plays" in changes)
}


def pulls_of(case):
    pulls = ogi.simulate(case, jobs=1).arms.pulls.tolist()
    return {"first run": pulls[: case["arms"]], "all runs": zlib.crc32(str(pulls).encode())}


def revisions_of(case):
    one = experiment(**case)
    return one.series[0].revisions(one.setting)


if __name__ == "__main__":
    pinned = json.loads(PINNED.read_text()) if PINNED.exists() else {}
    for name, case in CASES.items():
        if pinned.get(name, {}).get("revisions") != revisions_of(case):
            pinned[name] = {"revisions": revisions_of(case), **pulls_of(case)}
    PINNED.write_text(
        "{\n" + ",\n".join(f' "{name}": {json.dumps(pinned[name])}' for name in CASES) + "\n}\n"
    )
