import itertools
import math

import pytest

import ogi
from tests.plain.policies import scaled_discount


def distances(family, discounts, weights, means):
    """The scaled index less the Gittins index, in posterior sds."""
    for discount, weight, mean in itertools.product(discounts, weights, means):
        sd, state = {
            "gaussian": (weight**-0.5, (0, weight**-0.5)),
            "bernoulli": (
                abs(mean * (1 - mean) / (weight + 1)) ** 0.5,
                (mean * weight, (1 - mean) * weight),
            ),
            "poisson": ((mean / weight) ** 0.5, (mean * weight, weight)),
        }[family]
        index = getattr(ogi, f"{family}_index")
        near = index(*state, scaled_discount(discount, weight))
        yield state, (near - index(*state, discount, math.inf)) / sd


@pytest.mark.parametrize(("family", "bound"), [("gaussian", 0.1), ("bernoulli", 0.25)])
def test_it_is_near_the_gittins_index(family, bound):
    found = distances(family, [0.9, 0.99], [10, 30, 1000], [0.1, 0.5, 0.9])
    assert max(abs(distance) for _, distance in found) < bound
