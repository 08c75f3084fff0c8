"""Which columns of a file of arms hold what."""

import re
import unicodedata
from collections.abc import Mapping

from ogi.errors import OgiError, suggestion

_TRIALS = "trials trial impressions visitors views visits sessions users pulls plays games shown samples n total"
NAMES = {
    "arm": "arm arms variant variation option version treatment item ad creative group name label id",
    "successes": "successes success clicks conversions wins converted purchases orders signups",
    "failures": "failures failure losses fails misses",
    "trials": _TRIALS,
    "alpha": "alpha α",
    "beta": "beta β",
    "n": f"n count observations {_TRIALS}",
    "mean": "mean average avg",
}
LAYOUTS = {
    "bernoulli": [("successes", "failures"), ("successes", "trials"), ("alpha", "beta")],
    "gaussian": [("n", "mean")],
}


def _folded(heading: str) -> str:
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", heading).casefold()).strip()


def _candidates(header: list[str], role: str, named: Mapping[str, str]) -> list[int]:
    """A column named for the role by the user, or else by its own name, or else by an everyday one."""
    folded = [_folded(heading) for heading in header]
    if role in named:
        return [position for position, heading in enumerate(folded) if heading == _folded(named[role])]
    taken, names = set(map(_folded, named.values())), NAMES[role].split()
    # Arms' names change no number, so there the first kind of name that is present will do.
    tiers = [[name] for name in names] if role == "arm" else [names[:1], names]
    found = ([at for at, heading in enumerate(folded) if heading in tier and heading not in taken] for tier in tiers)
    return next(filter(None, found), [])


def recognised(header: list[str], named: Mapping[str, str]) -> tuple[bool, int]:
    """How much a row looks like the header: whether it has a whole layout, and how many of its cells are known."""
    found = {role: _candidates(header, role, named) for role in NAMES}
    whole = any(all(found[role] for role in layout) for layouts in LAYOUTS.values() for layout in layouts)
    return whole, len({position for positions in found.values() for position in positions})


def choose_columns(header: list[str], named: Mapping[str, str], family: str | None) -> dict[str, int]:
    """The position of each role. With both failures and trials, both are given, to be checked against each other."""
    found = {role: _candidates(header, role, named) for role in NAMES}
    for role, heading in named.items():
        if not found[role]:
            raise OgiError(f"there is no column '{heading}'; {suggestion(heading, filter(None, header))}")
    families = [family] if family else list(LAYOUTS)
    fitting = (
        [layout for layout in LAYOUTS[name] if all(found[role] for role in layout) and named.keys() <= {"arm", *layout}]
        for name in families
    )
    layouts = next(filter(None, fitting), None)
    if not layouts:
        wanted = ", or ".join(" and ".join(layout) for name in families for layout in LAYOUTS[name])
        raise OgiError(
            f"the columns are {', '.join(filter(None, header))}, but ogi needs {wanted}; "
            f"name other columns with options such as {_option(LAYOUTS[families[0]][0][0])}"
        )
    if len(layouts) > 1 and ("alpha", "beta") in layouts:
        raise OgiError(
            f"there are both counts and alpha and beta; choose with {_option('successes')} or {_option('alpha')}"
        )
    if not found["arm"]:
        raise OgiError(f"no column names the arms; call it 'arm', or name it with {_option('arm')}")
    roles = dict.fromkeys(["arm", *(role for layout in layouts for role in layout)])
    for role in roles:
        if len(found[role]) > 1:
            rivals = " and ".join(f"'{header[position]}'" for position in found[role])
            raise OgiError(f"{rivals} could each be the {role}; rename one, or choose with {_option(role)}")
    return {role: found[role][0] for role in roles}


def _option(role: str) -> str:
    return f"--{role}-column"
