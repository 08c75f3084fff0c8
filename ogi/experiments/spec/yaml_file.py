"""A spec's YAML, read into a `Document`.

YAML's own typing reads `1e6` as text, `no` as false and `010` as 8. So scalars stay text here, and
get their types from the keys that they stand under.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ogi.common import limits
from ogi.common.document import Document, Unquoted
from ogi.common.errors import Keys, OgiError
from ogi.common.files import decoded, read_bytes

_TEXT_KEYS = ("label", "name", "title", "description", "baseline", "xlabel", "ylabel", "control")
_TOO_DEEP = f"nested deeper than the limit of {limits.YAML_DEPTH}"


def read_document(path: Path) -> Document:
    text = decoded(read_bytes(path, limits.SPEC_BYTES), str(path))
    document = Document({}, path)
    # As pasted from a web page.
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    values = parse_yaml(text, document)
    if not isinstance(values, dict):
        raise OgiError(
            f"{path}:1: a spec is a list of 'key: value' lines, such as 'family: bernoulli'"
        )
    document.values = values
    return document


def parse_yaml(text: str, document: Document) -> Any:
    """Return the values in `text`.

    Their lines, and any repeated keys, are recorded in `document`.
    """
    source = document.path or repr(text)
    try:
        root = yaml.compose(text, yaml.BaseLoader)
        if root:
            return _Unpacker(document).unpack(root, ())
        return None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        cause = str(error.problem)
        if r"'\t'" in cause:
            cause += "; indent with spaces, not tabs"
        elif error.context_mark:
            cause += f" ({error.context} from line {error.context_mark.line + 1})"
        raise OgiError(f"{source}:{line}: {cause}") from None
    except RecursionError:
        raise OgiError(f"{source}: {_TOO_DEEP}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise OgiError(
            f"{source}:{line}: a spec cannot hold the character U+{error.character:04X}"
        ) from None


@dataclass
class _Unpacker:
    document: Document
    count: int = 0

    def unpack(self, node: yaml.Node, keys: Keys) -> Any:
        self.count += 1
        if self.count > limits.YAML_VALUES:
            problem = f"more than the limit of {limits.YAML_VALUES:,} values, with aliases expanded"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
        if len(keys) > limits.YAML_DEPTH:
            raise yaml.MarkedYAMLError(problem=_TOO_DEEP, problem_mark=node.start_mark)
        self.document.places.setdefault(keys, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, keys)
        if isinstance(node, yaml.SequenceNode):
            return self._sequence(node, keys)
        assert isinstance(node, yaml.ScalarNode)
        if node.style:
            return node.value
        is_text = bool(keys) and keys[-1] in _TEXT_KEYS
        if not node.value or (node.value.lower() in ("null", "~") and not is_text):
            return None
        return Unquoted(node.value)

    def _sequence(self, node: yaml.SequenceNode, keys: Keys) -> list[Any]:
        items = [self.unpack(item, (*keys, number)) for number, item in enumerate(node.value)]
        for number, item in enumerate(items[1:], 1):
            if isinstance(item, Unquoted) and re.fullmatch(r"0\d+", item):
                cause = (
                    f"the comma in {items[number - 1]},{item} splits it in two; "
                    "write numbers as 1000 or 0.05"
                )
                self.document.complain((*keys, number), cause)
        return items

    def _mapping(self, node: yaml.MappingNode, keys: Keys) -> dict[str, Any]:
        values: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line + 1
            key = key_node.value
            problems = self.document.problems
            if not isinstance(key_node, yaml.ScalarNode):
                problems.append((line, "a key must be a word"))
            elif key == "<<" and isinstance(value_node, yaml.MappingNode):
                inherited |= self.unpack(value_node, keys)
            elif key in values:
                first = self.document.places[(*keys, key)]
                problems.append((line, f"the key '{key}' is repeated; it is also on line {first}"))
            else:
                self.document.places[(*keys, key)] = line
                values[key] = self.unpack(value_node, (*keys, key))
                if values[key] is None and not value_node.value:
                    problems.append((line, f"'{key}' has no value; give it one, or remove it"))
        return inherited | values
