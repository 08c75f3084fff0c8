"""Find the control among a test's arms."""

import re

from ogi.common.errors import refuse_unknown
from ogi.counts.sheet import name_key

_CONTROL_WORDS = "ctrl|baseline|original|old|holdout|placebo|default"
# The likeliest come first, and a whole name outranks a word in a name.
_CONTROL_NAMES = (
    *("control", _CONTROL_WORDS, "a"),
    *(".*control.*", rf"(.*[\W_])?({_CONTROL_WORDS})([\W_].*)?", r".*[\W_]a"),
)


def control_of(names: list[str], wanted: str | None) -> int:
    """Return the arm that the user names, or else one named as controls are, or else the first."""
    if wanted is not None:
        wanted = {name_key(name): name for name in names}.get(name_key(wanted), wanted)
        refuse_unknown([wanted], names, "there is no arm '{}' to be the control")
        return names.index(wanted)
    for pattern in _CONTROL_NAMES:
        for arm, name in enumerate(names):
            if re.fullmatch(pattern, name, re.IGNORECASE | re.DOTALL):
                return arm
    return 0
