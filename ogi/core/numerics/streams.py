"""Each random stream is an SFC64 generator, seeded by a hash of (seed, run, arm, purpose).

A stream is a function of those four numbers alone, so no result depends on workers, task sizes or
other policies.
"""

from typing import Any

import numpy as np

from ogi.common.types import Record
from ogi.core.compiler.intrinsics import high_product
from ogi.core.compiler.jit import compiled, fields, inlined

STREAM = fields(a="u8", b="u8", c="u8", counter="u8")
TRUE_MEAN = 0
REWARDS = 1
CHOICES = 2
WORLD = 3
POSTERIOR_DRAWS = 4
TWIN = 5
DELAYS = 6

_MULTIPLIERS = np.uint64(0xD2E7470EE14C6C93), np.uint64(0xCA5A826395121157)
_KEY_STEPS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBB67AE8584CAA73B)


@compiled
def start_stream(stream: Record, seed: int, run: int, arm: int, purpose: int) -> None:
    """Seed the stream with Philox4x64-10 (Salmon et al. 2011).

    The key is (seed, 0), and the counter is (run, arm, purpose, 0).
    """
    word0 = np.uint64(run)
    word1 = np.uint64(arm)
    word2 = np.uint64(purpose)
    word3 = np.uint64(0)
    key0 = np.uint64(seed)
    key1 = np.uint64(0)
    for _ in range(10):
        word0, word1, word2, word3 = (
            high_product(_MULTIPLIERS[1], word2) ^ word1 ^ key0,
            _MULTIPLIERS[1] * word2,
            high_product(_MULTIPLIERS[0], word0) ^ word3 ^ key1,
            _MULTIPLIERS[0] * word0,
        )
        key0 += _KEY_STEPS[0]
        key1 += _KEY_STEPS[1]
    stream.a = word0
    stream.b = word1
    stream.c = word2
    stream.counter = word3


@inlined
def next_word(stream: Record) -> Any:
    """Return the next word of SFC64 (Doty-Humphrey, PractRand)."""
    a = stream.a
    b = stream.b
    c = stream.c
    counter = stream.counter
    word = a + b + counter
    stream.a = b ^ (b >> np.uint64(11))
    stream.b = c + (c << np.uint64(3))
    stream.c = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
    stream.counter = counter + np.uint64(1)
    return word


@inlined
def copy_stream(source: Record, target: Record) -> None:
    target.a = source.a
    target.b = source.b
    target.c = source.c
    target.counter = source.counter


@inlined
def uniform(stream: Record) -> float:
    """Draw a number in [0, 1)."""
    return float(np.int64(next_word(stream) >> np.uint64(11))) * 2.0**-53


@inlined
def pick(stream: Record, count: int) -> int:
    """Return one of 0..count-1.

    A choice of one draws nothing, so a shortcut that rules out ties leaves the stream in step.
    """
    if count > 1:
        return int(uniform(stream) * count)
    return 0
