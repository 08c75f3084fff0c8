import json
import re

import pytest

from tests.core.golden.cases import CASES, PINNED, pulls_of, revisions_of


def marks_of(name):
    """Each of these shapes compiles a loop of its own, so one policy stands for the rest."""
    has_own_loop = re.search("long|plays|gaussian ogi .*(delay|batches|late)", name)
    stands_for_the_rest = name.startswith("bernoulli ogi") and "batches" not in name
    return pytest.mark.slow if has_own_loop and not stands_for_the_rest else ()


@pytest.mark.parametrize("name", [pytest.param(name, marks=marks_of(name)) for name in CASES])
def test_pulls_change_only_with_a_revision(name):
    pinned = json.loads(PINNED.read_text()).get(name, {})
    assert pinned.pop("revisions", None) == revisions_of(CASES[name]), (
        "run python -m tests.core.golden.cases"
    )
    assert pulls_of(CASES[name]) == pinned, (
        "raise the revision of the engine, family or policy that you changed"
    )
