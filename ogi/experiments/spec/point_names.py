"""Name the folders of a sweep's points, so that they suit every file system."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ogi.experiments.store.manifest import SweepPoint

_LONGEST = 80  # Windows allows a path 260 characters, and a part takes about 60 more.


def point_names(
    points: Sequence[Mapping[str, Any]], stored: Sequence[SweepPoint] = ()
) -> list[str]:
    """Return names such as `arms=10,delay=5`, which differ even if letter case is ignored.

    A point that is already stored keeps its folder.
    """
    folders = {repr(point.values): point.folder for point in stored}
    taken = {folder.lower() for folder in folders.values()}
    plain = [",".join(_slug(f"{key}={value}") for key, value in point.items()) for point in points]
    alike = Counter(name.lower() for name in plain)
    names = []
    for point, name in zip(points, plain, strict=True):
        clashes = name.lower() in taken or (alike[name.lower()] > 1 and name != name.lower())
        if clashes or len(name) > _LONGEST or name.endswith("."):  # Windows drops a last dot.
            name = _marked(name[: _LONGEST - 9], name)
        names.append(folders.get(repr(point), name))
    return names


def _slug(text: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9_=.+-]+", "_", text)
    return text if safe == text else _marked(safe, text)


def _marked(start: str, whole: str) -> str:
    return f"{start.rstrip('_')}-{hashlib.sha256(whole.encode()).hexdigest()[:8]}"
