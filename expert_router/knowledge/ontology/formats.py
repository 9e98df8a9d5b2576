"""Readers for the files in which HPO and Mondo are published."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import zstandard

from expert_router.core.errors import InputError
from expert_router.files.decoding import read_text


@dataclass
class Term:
    id: str
    name: str = ""
    definition: str = ""
    synonyms: list[str] = field(default_factory=list)
    near_synonyms: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)


@dataclass
class Release:
    version: str
    terms: dict[str, Term]

    def below(self, *roots: str) -> list[Term]:
        """The terms strictly under any of `roots`, in order of id."""
        children: dict[str, list[str]] = {}
        for term in self.terms.values():
            for parent in term.parents:
                children.setdefault(parent, []).append(term.id)
        found: set[str] = set()
        waiting = list(roots)
        while waiting:
            unseen = set(children.get(waiting.pop(), ())) - found
            found |= unseen
            waiting.extend(unseen)
        return [self.terms[term_id] for term_id in sorted(found)]


_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _version(text: str) -> str:
    date = _DATE.search(text)
    return date[0] if date else "undated"


def read_obo(path: Path) -> Release:
    """The current terms of an OBO file, with their synonyms."""
    from obonet.read import get_sections

    # obonet ends a stanza at a blank line and nowhere else, which files edited by hand do not keep to.
    text = "\n".join(filter(None, map(str.strip, read_text(path).split("\n")))).replace("\n[", "\n\n[")
    try:
        _, stanzas, _, header = get_sections(iter(text.split("\n")))
        terms = {tags["id"]: _term(tags) for tags in stanzas if tags.get("is_obsolete") != "true"}
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} is not in OBO format: {error!r:.200}") from error
    if not terms:
        raise InputError(f"{path}: no [Term] stanza was found. An ontology in OBO format is expected.")
    return Release(_version(header.get("data-version", "")), terms)


def _term(tags: dict[str, Any]) -> Term:
    term = Term(tags["id"], tags.get("name", ""), parents=tags.get("is_a", []))
    if quoted := _QUOTED.match(tags.get("def", "")):
        term.definition = quoted[1].replace('\\"', '"')
    for quoted in filter(None, map(_QUOTED.match, tags.get("synonym", ()))):
        (term.synonyms if quoted[2] == "EXACT" else term.near_synonyms).append(quoted[1])
    return term


def read_mondo(path: Path) -> Release:
    """Mondo as cellxgene-ontology-guide packs it, or as an OBO file."""
    if path.suffix != ".zst":
        return read_obo(path)
    with zstandard.open(path, "rb") as file:
        packed = json.load(file)
    terms = {
        term_id: Term(
            term_id,
            entry["label"],
            entry.get("description", ""),
            entry.get("synonyms", []),
            parents=[ancestor for ancestor, distance in entry["ancestors"].items() if distance == 1],
        )
        for term_id, entry in packed.items()
        if not entry["deprecated"]
    }
    return Release(_version(path.name), terms)


def read_rows(path: Path, *columns: str) -> Iterator[tuple[str, ...]]:
    """The named columns of one of HPO's tab-separated files."""
    with io.StringIO(read_text(path), newline="") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        header = next((row for row in rows if row and not row[0].startswith("#")), [])
        if missing := [column for column in columns if column not in header]:
            raise InputError(f"{path}: the header lacks {', '.join(missing)}.")
        places = [header.index(column) for column in columns]
        for row in filter(None, rows):
            if len(row) <= max(places):
                raise InputError(f"{path}, line {rows.line_num}: {len(row)} of {len(header)} columns.")
            yield tuple(row[place] for place in places)
