"""Reading a user's YAML file."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text
from expert_router.files.nesting import MAX_NESTING, MAX_VALUES, nested_too_deeply

MAX_YAML_CHARACTERS = 32 * 2**20
YAML_SUFFIXES = (".yaml", ".yml")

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


def read_yaml(path: Path) -> object:
    """The file's content. A repeated key is refused, since one of its values would be lost."""
    with _loader(_Loader, read_text(path), path) as loader:
        return loader.get_single_data()


def yaml_records(text: str, path: Path) -> list[tuple[int, Any]]:
    """`(line, value)` for each document, or for the items of a document that is a list. Scalars are text."""
    records: list[tuple[int, Any]] = []
    with _loader(_TextLoader, text, path) as loader:
        while loader.check_node():
            node = loader.get_node()
            value = loader.construct_document(node)
            found = zip(node.value, value, strict=True) if isinstance(value, list) else [(node, value)]
            records += [(part.start_mark.line + 1, item) for part, item in found if item is not None]
    return records


@contextmanager
def _loader(kind: type[_Loader], text: str, path: Path) -> Iterator[Any]:
    if len(text) > MAX_YAML_CHARACTERS:
        raise InputError(
            f"{path} is over the limit of {MAX_YAML_CHARACTERS // 2**20} MiB for YAML. Use JSON Lines."
        )
    try:
        _refuse_oversized(text, path)
        yield kind(text)
    except InputError:
        raise
    # A value that does not fit its tag, such as the date 2024-13-01, fails with Python's own errors.
    except (yaml.YAMLError, ValueError, KeyError, AttributeError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise InputError(f"{path} is not valid YAML: {cause}") from error


@dataclass
class _Extent:
    """The size of a value with its aliases written out."""

    anchor: str | None = None
    values: int = 1
    characters: int = 0
    depth: int = 0


def _refuse_oversized(text: str, path: Path) -> None:
    """Measure the parser's events, so that nothing is built from a file that is past a limit."""
    enclosing = [_Extent()]
    anchored: dict[str | None, _Extent] = {}
    for event in yaml.parse(text, _Loader):
        where = f"{path}, line {event.start_mark.line + 1 if event.start_mark else 1}"
        if isinstance(event, yaml.CollectionStartEvent):
            enclosing.append(_Extent(event.anchor))
            if len(enclosing) > MAX_NESTING + 1:
                raise nested_too_deeply(where)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            ended = enclosing.pop()
            anchored[ended.anchor] = ended
        elif isinstance(event, yaml.ScalarEvent):
            ended = anchored[event.anchor] = _Extent(characters=len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            if any(extent.anchor == event.anchor for extent in enclosing):
                raise InputError(f"{where}: the alias *{event.anchor} stands inside its own value.")
            ended = anchored.get(event.anchor, _Extent())
        else:
            continue
        parent = enclosing[-1]
        parent.values += ended.values
        parent.characters += ended.characters
        parent.depth = max(parent.depth, ended.depth + 1)
        if len(enclosing) + ended.depth > MAX_NESTING + 1:
            raise nested_too_deeply(where)
        if parent.values > MAX_VALUES or parent.characters > MAX_YAML_CHARACTERS:
            raise InputError(
                f"{where}: with its aliases written out, the file is over the limit of "
                f"{MAX_VALUES:,} values or {MAX_YAML_CHARACTERS // 2**20} MiB."
            )
