"""Point a user who asks for a policy that is not built in to a shipped baseline of that name."""

import re
from typing import NamedTuple

from ogi.experiments.spec.shipped import shipped_configs
from ogi.experiments.spec.yaml_file import read_document

_OTHER_NAMES = {
    "boltzmann": "softmax",
    "etc": "explorethencommit",
    "phe": "perturbedhistory",
    "tsallis": "tsallisinf",
}


class Baseline(NamedTuple):
    config: str  # A shipped spec that uses it.
    source: str  # FILE.py:NAME.


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def shipped_baseline(name: str) -> Baseline | None:
    """Find a shipped policy by its function's name or its label, however it is punctuated."""
    wanted = _OTHER_NAMES.get(_letters(name), _letters(name))
    for config, path in shipped_configs().items():
        for entry in read_document(path).values["policies"]:
            if isinstance(entry, dict) and "_policies.py:" in entry["name"]:
                names = entry["name"].partition(":")[2], entry.get("label", "")
                if wanted in map(_letters, filter(None, names)):
                    return Baseline(config, entry["name"])
    return None
