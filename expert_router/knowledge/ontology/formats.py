"""Readers for the files in which HPO and Mondo are published."""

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
    narrow_synonyms: list[str] = field(default_factory=list)
    """Those of the near synonyms that name a kind of the term."""

    def add_synonym(self, name: str, scope: str) -> None:
        (self.synonyms if scope == "EXACT" else self.near_synonyms).append(name)
        if scope == "NARROW":
            self.narrow_synonyms.append(name)


@dataclass
class Release:
    version: str
    terms: dict[str, Term]
    successors: dict[str, str] = field(default_factory=dict)
    """For an alternative or obsolete id, the id that took its place."""

    def current_ids(self) -> dict[str, str]:
        """The current term of each former id, even if it was replaced more than once."""
        current = {}
        for former, term_id in self.successors.items():
            passed = {former}
            while term_id not in self.terms and term_id in self.successors and term_id not in passed:
                passed.add(term_id)
                term_id = self.successors[term_id]
            if term_id in self.terms and former not in self.terms:
                current[former] = term_id
        return current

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
_REPLACED_BY = "IAO_0100001"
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
    successors = {former: tags["id"] for tags in stanzas if "id" in tags for former in tags.get("alt_id", ())}
    successors |= {tags["id"]: tags["replaced_by"][0] for tags in stanzas if {"id", "replaced_by"} <= {*tags}}
    return Release(_version(header.get("data-version", "")), terms, successors)


def _term(tags: dict[str, Any]) -> Term:
    term = Term(tags["id"], tags.get("name", ""), parents=tags.get("is_a", []))
    if quoted := _QUOTED.match(tags.get("def", "")):
        term.definition = quoted[1].replace('\\"', '"')
    for quoted in filter(None, map(_QUOTED.match, tags.get("synonym", ()))):
        term.add_synonym(quoted[1], quoted[2])
    return term


def _short_id(address: str) -> str:
    return address.rpartition("/")[2].replace("_", ":")


def _graph_release(graph: dict[str, Any]) -> Release:
    release = Release(_version(graph.get("meta", {}).get("version", "")), {})
    for node in graph["nodes"]:
        term_id, meta = _short_id(node["id"]), node.get("meta", {})
        for stated in meta.get("basicPropertyValues", ()):
            if stated["pred"].endswith("hasAlternativeId"):
                release.successors.setdefault(_short_id(stated["val"]), term_id)
            elif stated["pred"].endswith(_REPLACED_BY):
                release.successors[term_id] = _short_id(stated["val"])
        if node.get("type", "CLASS") == "CLASS" and "lbl" in node and not meta.get("deprecated"):
            term = Term(term_id, node["lbl"].strip(), meta.get("definition", {}).get("val", "").strip())
            for synonym in meta.get("synonyms", ()):
                scope = synonym.get("pred", "").removeprefix("has").removesuffix("Synonym").upper()
                term.add_synonym(synonym["val"].strip(), scope)
            release.terms[term_id] = term
    for edge in graph.get("edges", ()):
        if edge["pred"] == "is_a" and (child := release.terms.get(_short_id(edge["sub"]))):
            child.parents.append(_short_id(edge["obj"]))
    return release


def read_obo_graph(path: Path) -> Release:
    """The same from OBO Graphs JSON, as in hp.json and mondo.json."""
    try:
        return _graph_release(json.loads(read_text(path))["graphs"][0])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else f"{error!s:.200}"
        raise InputError(f"{path} is not an ontology in OBO Graphs JSON: {cause}.") from error


def read_ontology(path: Path) -> Release:
    return read_obo_graph(path) if path.suffix == ".json" else read_obo(path)


def read_mondo(path: Path) -> Release:
    """Mondo as cellxgene-ontology-guide packs it, or as its makers publish it."""
    if path.suffix != ".zst":
        return read_ontology(path)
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


def read_rows(path: Path, *columns: str, optional: str | None = None) -> Iterator[tuple[str, ...]]:
    """The named columns of one of HPO's tab-separated files, and then the optional one or a blank."""
    lines = enumerate(io.StringIO(read_text(path), newline=None), 1)
    rows = ((number, line.rstrip("\n").split("\t")) for number, line in lines if line != "\n")
    header = next((row for _, row in rows if not row[0].startswith("#")), [])
    if missing := [column for column in columns if column not in header]:
        raise InputError(f"{path}: the header lacks {', '.join(missing)}.")
    places = [header.index(column) for column in columns]
    for number, row in rows:
        if len(row) <= max(places):
            raise InputError(f"{path}, line {number}: {len(row)} of {len(header)} columns.")
        values = tuple(row[place] for place in places)
        yield (*values, dict(zip(header, row, strict=False)).get(optional, "")) if optional else values
