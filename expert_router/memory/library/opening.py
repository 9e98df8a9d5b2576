"""From sources to their indexes, which are made once and cached."""

import hashlib
import json
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakValueDictionary

from expert_router.core.errors import InputError
from expert_router.files.tables import listed
from expert_router.knowledge.cache import Compiled, code_fingerprint, compiled
from expert_router.knowledge.ontology.concepts import ontology_fingerprint
from expert_router.knowledge.ranker.index import DiseaseIndex
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.memory.library.collection import Collection
from expert_router.memory.library.entry import Entry
from expert_router.memory.library.indexing import index_entries
from expert_router.memory.library.sources import LibrarySource

_CODE = (
    *(
        f"memory/library/{n}"
        for n in (
            "abbreviations",
            "documents",
            "folders",
            "indexing",
            "medquad",
            "opening",
            "passages",
            "sources",
            "subjects",
        )
    ),
    *(f"files/documents/{name}" for name in ("pdf", "pdf_layout", "word")),
    "knowledge/ontology/recognition",
    "cases/forms",
    *(f"text/{name}" for name in ("cues", "hashed_words", "negation", "sentences")),
)
_TOLD = 20
_KEPT = ("id", "title", "text", "address", "other_names")
_open: WeakValueDictionary[tuple[str, str, DiseaseIndex], Collection] = WeakValueDictionary()
"""The arms of a study share one copy."""


def open_collections(sources: Iterable[LibrarySource], index: DiseaseIndex) -> list[Collection]:
    """In an order of their own, each once, and under a name that no other has."""
    collections, names = [], Counter[str]()
    for source in sorted({s.digest: s for s in sources}.values(), key=lambda s: (s.name, s.digest)):
        names[source.name] += 1
        name = source.name + f"-{names[source.name]}" * (names[source.name] > 1)
        key = (name, source.digest, index)
        collections.append(_open.get(key) or _open.setdefault(key, _collection(source, name, index)))
        _warn_of_gaps(collections[-1])
    return collections


def _collection(source: LibrarySource, name: str, index: DiseaseIndex) -> Collection:
    # Documents are slow to read, and so are kept with their index. The text of cases is never kept there.
    entries = [] if source.kind == "document" else list(source.read().entries)

    def build() -> Compiled:
        if source.kind != "document":
            return index_entries(entries, source.kind, index)
        documents, left_out = source.read()
        if not documents:
            raise InputError(
                " ".join([f"The library {name} holds no document with any text.", *left_out[:3]])
            )
        kept = [{name: getattr(document, name) for name in _KEPT} for document in documents]
        return index_entries(documents, source.kind, index) | {"documents": kept, "left_out": left_out}

    made_from = [
        source.digest,
        *ontology_fingerprint(index.ontology.sources),
        code_fingerprint(*_CODE),
        hashlib.sha256(index.word_topics[:100].tobytes()).hexdigest(),
        json.dumps(shipped_weights().commonness),
    ]
    parts = compiled("library-index", made_from, build, quietly=source.kind == "lesson")
    entries += [Entry(**d | {"other_names": tuple(d["other_names"])}) for d in parts.get("documents", ())]
    is_prefixed = all(entry.id.startswith(f"{name}-") for entry in entries)
    named = entries if is_prefixed else [replace(entry, id=f"{name}:{entry.id}") for entry in entries]
    return Collection(name, source.kind, source.digest, named, parts)


def _warn_of_gaps(collection: Collection) -> None:
    name, left_out = collection.name, collection.left_out
    if left_out:
        more = f"\n  and {len(left_out) - _TOLD:,} more" * (len(left_out) > _TOLD)
        told = "\n  ".join([f"The library {name} leaves some out:", *left_out[:_TOLD]])
        warnings.warn(told + more, stacklevel=3)
    if not collection.subjects and collection.kind != "lesson":
        warnings.warn(
            f"No title or passage of the library {name} names a diagnosis. It can be searched with the "
            "library tool, but it cannot move the ranking.",
            stacklevel=3,
        )
    elif collection.kind == "document":
        tied = set(collection.account_entries.tolist())
        loose = [entry.id for number, entry in enumerate(collection.entries) if number not in tied]
        if loose and name != "medquad":
            warnings.warn(
                f"{listed(loose, 5)} of the library can be searched, but cannot move the ranking. To tie one "
                "to a disease, spell that out in its title or a heading.",
                stacklevel=3,
            )
