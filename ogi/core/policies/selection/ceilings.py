"""A tournament tree gives the highest ceiling, and the first to expire, in logarithmic time.

The root is node 1, node k's children are 2k and 2k + 1, and the leaves are the second half of the
array.
"""

import math

from ogi.common.types import Records
from ogi.core.compiler.jit import fields, inlined, records, unsigned

NEVER = 2**62


def empty_tree(arms: int) -> Records:
    return records(2 * arms, fields(ceiling="f8", expiry="i8", highest="i4", earliest="i4"))


@inlined
def expire_all(tree: Records) -> None:
    leaves = len(tree) // 2
    for number in range(len(tree) - 1, 0, -1):
        node = tree[number]
        if number >= leaves:
            node.earliest = number - leaves
        else:
            node.earliest = tree[2 * number].earliest
        node.highest = node.earliest
        node.ceiling = -math.inf
        node.expiry = 0


@inlined
def set_ceiling(tree: Records, arm: int, ceiling: float, expiry: int) -> None:
    number = len(tree) // 2 + arm
    highest = arm
    earliest = arm
    while True:
        node = tree[unsigned(number)]
        node.ceiling = ceiling
        node.expiry = expiry
        node.highest = highest
        node.earliest = earliest
        if number == 1:
            return
        sibling = tree[unsigned(number ^ 1)]
        higher = sibling.ceiling > ceiling
        earlier = sibling.expiry < expiry
        # Arithmetic, since no branch here could be predicted.
        highest += higher * (sibling.highest - highest)
        earliest += earlier * (sibling.earliest - earliest)
        ceiling = max(ceiling, sibling.ceiling)
        expiry = min(expiry, sibling.expiry)
        number >>= 1


@inlined
def withdraw(tree: Records, arm: int) -> None:
    """Take the arm out of the running, until it is given a ceiling again."""
    set_ceiling(tree, arm, -math.inf, NEVER)


@inlined
def expiry_of(tree: Records, arm: int) -> int:
    """Return the last step at which the arm's ceiling holds."""
    return tree[len(tree) // 2 + arm].expiry
