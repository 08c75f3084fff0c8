import json

import pytest

from tests.core.golden.cases import CASES, PINNED, pulls_of, revisions_of


@pytest.mark.parametrize("name", CASES)
def test_pulls_change_only_with_a_revision(name):
    pinned = json.loads(PINNED.read_text()).get(name, {})
    assert pinned.pop("revisions", None) == revisions_of(CASES[name]), (
        "run python -m tests.core.golden.cases"
    )
    assert pulls_of(CASES[name]) == pinned, (
        "raise the revision of the engine, family or policy that you changed"
    )
