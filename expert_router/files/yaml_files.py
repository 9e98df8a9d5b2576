"""Reading a user's YAML file."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.nesting import MAX_NESTING, MAX_VALUES, check_nesting, nested_too_deeply

MAX_YAML_CHARACTERS = 32 * 2**20
YAML_SUFFIXES = (".yaml", ".yml")
_AS_IN_JSON = re.compile(
    r"(?P<bool>true|false)|(?P<int>-?(?:0|[1-9]\d*))|(?P<float>-?\d+\.\d+(?:e[-+]?\d+)?)", re.I | re.ASCII
)

# Not ruamel.yaml: it refuses a tab in unquoted text, as in a pasted "Na<tab>130".
if TYPE_CHECKING:
    _SafeLoader = yaml.SafeLoader
else:
    _SafeLoader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Loader(_SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TextLoader(_Loader):
    """Leaves values as they were typed. YAML would read the id 010 as 8, `no` as false and 1:30 as 90."""

    yaml_implicit_resolvers = {
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in _Loader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """The `data` beside a `text` or an `image` is for computing with, so it has numbers and truths."""
        parts = {key.value.lower(): part for key, part in node.value if isinstance(key, yaml.ScalarNode)}
        is_data = isinstance(parts.get("data"), yaml.MappingNode) and parts.keys() & {"text", "image"}
        for part in (inside := [parts["data"]] if is_data else []):
            if not isinstance(part, yaml.ScalarNode):
                inside += [item[1] if isinstance(item, tuple) else item for item in part.value]
            elif not part.style and (literal := _AS_IN_JSON.fullmatch(part.value)):
                part.tag = f"tag:yaml.org,2002:{literal.lastgroup}"
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> object:
    """The file's content. A repeated key is refused, since one of its values would be lost."""
    documents = _documents(_Loader, read_text(path), path)
    if len(documents) > 1:
        raise InputError(
            f"{path}, line {documents[1][0].start_mark.line + 1}: expected a single YAML document."
        )
    return documents[0][1] if documents else None


def yaml_records(text: str, path: Path) -> list[tuple[int, Any]]:
    """`(line, value)` for each document, or for the items of a document that is a list. Scalars are text."""
    records: list[tuple[int, Any]] = []
    for node, value in _documents(_TextLoader, text, path):
        found = zip(node.value, value, strict=True) if isinstance(value, list) else [(node, value)]
        records += [(part.start_mark.line + 1, item) for part, item in found if item is not None]
    return records


def _documents(kind: type[_Loader], text: str, path: Path) -> list[tuple[yaml.Node, Any]]:
    if len(text) > MAX_YAML_CHARACTERS:
        raise InputError(
            f"{path} is over the limit of {MAX_YAML_CHARACTERS // 2**20} MiB for YAML. Use JSON Lines."
        )
    try:
        _refuse_oversized(text, path)
        documents = [(node, kind("").construct_document(node)) for node in yaml.compose_all(text, kind)]
    except InputError:
        raise
    # A value that does not fit its tag, such as the date 2024-13-01, fails with Python's own errors.
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InputError(f"{path} is not valid YAML: {cause}") from error
    for node, value in documents:
        check_nesting(value, f"{path}, line {node.start_mark.line + 1}")
    return documents


def _refuse_oversized(text: str, path: Path) -> None:
    """Measure the parser's events, so that nothing is built from a file that is past a limit."""
    values = characters = 0
    enclosing: list[tuple[str | None, int, int]] = []
    sizes: dict[str | None, tuple[int, int]] = {}
    for event in yaml.parse(text, _Loader):
        where = f"{path}, line {event.start_mark.line + 1 if event.start_mark else 1}"
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = enclosing.pop()
            sizes[anchor] = values - values_before, characters - characters_before
        elif isinstance(event, yaml.ScalarEvent | yaml.AliasEvent):
            if isinstance(event, yaml.ScalarEvent):
                sizes[event.anchor] = 1, len(event.value)
            elif any(anchor == event.anchor for anchor, *_ in enclosing):
                raise InputError(f"{where}: the alias *{event.anchor} stands inside its own value.")
            more_values, more_characters = sizes.get(event.anchor, (1, 0))
            values, characters = values + more_values, characters + more_characters
        if len(enclosing) > MAX_NESTING:
            raise nested_too_deeply(where)
        if values > MAX_VALUES or characters > MAX_YAML_CHARACTERS:
            raise InputError(
                f"{where}: with its aliases written out, the file is over the limit of "
                f"{MAX_VALUES:,} values or {MAX_YAML_CHARACTERS // 2**20} MiB."
            )
