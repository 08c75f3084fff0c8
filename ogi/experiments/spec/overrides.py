"""`--set` and sweeps change a spec's values by dotted keys."""

from typing import Any

from ogi.common.document import Document
from ogi.common.errors import Keys, OgiError, suggestion
from ogi.common.words import canonical
from ogi.experiments.spec.yaml_file import parse_yaml


def changes_from(assignments: list[str]) -> list[tuple[str, Any, str]]:
    """Return the key and the value of each `--set`, with its name for a message."""
    return [(*parse_assignment(text), f"--set {text}") for text in assignments]


def parse_assignment(assignment: str, flag: str = "--set") -> tuple[str, Any]:
    """Read KEY=VALUE, with the value in YAML."""
    key, equals, text = assignment.partition("=")
    if not (equals and key.strip()):
        raise OgiError(f"{flag} needs KEY=VALUE, not '{assignment}'")
    scratch = Document({})
    value = parse_yaml(text, scratch)
    scratch.raise_problems()
    return key.strip(), value


def override(
    document: Document, dotted_key: str, value: Any, place: int | str | None
) -> list[Keys]:
    """Set the value, and return where.

    A policy is picked by its position from 0, its name or its label.
    """
    try:
        changed = _assign(document.values, (), list(dotted_key.split(".")), value)
    except LookupError as error:
        document.problems.append((place, f"cannot set {dotted_key}: {error.args[0]}"))
        return []
    for keys in changed:
        document.places = {
            known: line for known, line in document.places.items() if known[: len(keys)] != keys
        }
        if place is not None:
            document.places[keys] = place
    return changed


def _assign(container: Any, keys: Keys, steps: list[str], value: Any) -> list[Keys]:
    step, *rest = steps
    if not isinstance(container, dict | list):
        raise LookupError(f"{keys[-1]} is a single value, with no '{step}' in it")
    changed: list[Keys] = []
    slots: list[Any] = [step] if isinstance(container, dict) else _positions(container, step)
    for slot in slots:
        if not rest:
            container[slot] = value
            changed.append((*keys, slot))
            continue
        is_function = keys == ("policies",) or (*keys, slot) == ("world",)
        if isinstance(container, dict) and container.get(slot) is None:
            container[slot] = {}
        elif is_function and not isinstance(container[slot], dict):
            container[slot] = {"name": container[slot]}
        elif (*keys, slot) == ("policies",) and not isinstance(container[slot], list):
            container[slot] = [container[slot]]
        changed += _assign(container[slot], (*keys, slot), rest, value)
    return changed


def _positions(items: list[Any], step: str) -> list[int]:
    if step.isdecimal() and int(step) < len(items):
        return [int(step)]
    names = [_names_of(item) for item in items]
    positions = [
        position for position, own in enumerate(names) if canonical(step) in map(canonical, own)
    ]
    if positions:
        return positions
    choices = [*(name for own in names for name in own), *map(str, range(min(len(items), 10)))]
    raise LookupError(f"the list has no '{step}'; {suggestion(step, choices)}")


def _names_of(item: Any) -> list[str]:
    if isinstance(item, dict):
        names = [item.get("name"), item.get("label")]
    else:
        names = [item]
    return [name.rpartition(".py:")[2] for name in names if isinstance(name, str)]
