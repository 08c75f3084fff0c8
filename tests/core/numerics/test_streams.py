import numpy as np
import pytest
from scipy import stats

from ogi.core.compiler.jit import call, records
from ogi.core.numerics import samplers
from ogi.core.numerics.streams import STREAM, start_stream, uniform
from tests.plain.loop import generator


def fill(stream, out, key, kind, first, second):
    start_stream(stream, *key)
    for k in range(len(out)):
        if kind == 0:
            out[k] = uniform(stream)
        elif kind == 1:
            out[k] = samplers.normal(stream)
        elif kind == 2:
            out[k] = samplers.log_gamma_draw(stream, first)
        else:
            out[k] = samplers.beta_logit(stream, first, second)


def draws(kind, count, first=1.0, second=1.0, key=(0, 0, 0, 0)):
    out = np.empty(count)
    call(
        fill,
        records(1, STREAM)[0],
        out,
        key,
        ["uniform", "normal", "log gamma", "beta logit"].index(kind),
        first,
        second,
    )
    return out


@pytest.mark.parametrize("key", [(0, 0, 0, 0), (1, 0, 0, 1), (2**63 - 1, 9_999_999, 99_999, 2)])
def test_a_stream_is_numpys_sfc64_started_from_its_philox(key):
    assert (draws("uniform", 1000, key=key) == generator(*key).random(1000)).all()


def assert_uniform(chances):
    """In the bulk, and far into both tails."""
    assert stats.kstest(chances, "uniform").pvalue > 1e-3
    edges = np.array([0, 1e-5, 1e-4, 1e-3, 1e-2, 0.5, 1 - 1e-2, 1 - 1e-3, 1 - 1e-4, 1 - 1e-5, 1])
    assert (
        stats.chisquare(np.histogram(chances, edges)[0], np.diff(edges) * len(chances)).pvalue
        > 1e-3
    )


def test_normal_draws():
    assert_uniform(stats.norm.cdf(draws("normal", 4_000_000)))


@pytest.mark.parametrize("shape", [0.05, 0.7, 1.0, 2.5, 1e4])
def test_gamma_draws(shape):
    assert_uniform(stats.loggamma.cdf(draws("log gamma", 500_000, shape), shape))


@pytest.mark.parametrize(("alpha", "beta"), [(1.0, 1.0), (0.3, 4.0), (47.0, 12198.0)])
def test_beta_draws(alpha, beta):
    assert_uniform(
        stats.betaprime.cdf(np.exp(draws("beta logit", 500_000, alpha, beta)), alpha, beta)
    )
