"""Diseases (Mondo) and findings (HPO) as one numbered list of concepts, with their names and ancestry."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.knowledge.cache import Compiled, code_fingerprint, compiled
from expert_router.knowledge.formats import Term, read_mondo, read_obo, read_rows
from expert_router.knowledge.sources import Sources
from expert_router.knowledge.vocabulary import Vocabulary
from expert_router.knowledge.words import bag_key, key_set, loosen, name_key, stem, word_keys

_HUMAN_DISEASE, _INJURY = "MONDO:0700096", "MONDO:0021178"
_PHENOTYPIC_ABNORMALITY = "HP:0000118"
_BRACKETED = re.compile(r"\(([^()]*)\)")
_EDITORIAL = re.compile(r" \((?:disease|disorder|finding|morphologic abnormality)\)|, NOS$")
_QUALIFYING = re.compile(r"\d|\b(?:type|stage|grade|left|right|acute|chronic|not?|non|out)\b", re.IGNORECASE)
_NO_DISEASE = re.compile(r"susceptibility to|, susceptibility|protection against|obsolete", re.IGNORECASE)
_OPPOSABLE = key_set("dominant recessive deletion duplication microdeletion microduplication mosaic without")
_TOO_BARE = key_set("disease disorder syndrome") | {""}
_SAME_NAME, _SUBTYPE_NAME = 0.8, 0.6


def is_abbreviation(name: str) -> bool:
    """Whether a name is a run of initials, which is matched letter for letter."""
    return (
        " " not in name
        and len(name) <= 10
        and sum(c.isupper() for c in name) * 2 > sum(c.isalpha() for c in name)
    )


def _spells_initials(name: str, term: Term) -> bool:
    """Mondo writes some abbreviations in lower case, where they pass for everyday words."""
    if not (name.isalpha() and len(name) <= 6):
        return False
    in_order = re.compile(".*".join(name.lower()))
    initials = ("".join(re.findall(r"\b\w", other.lower())) for other in [term.name, *term.synonyms])
    return name.upper() in term.synonyms or any(map(in_order.match, initials))


class Names:
    """Finds concepts by name: first by the exact words, then by the same words in any order."""

    def __init__(self, tables: dict[str, dict[str, list[int]]]) -> None:
        self.exact = tables["exact"]
        self.loose = tables["loose"]
        self.abbreviations = tables["abbreviations"]

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The loosened key of every word in a name."""
        return frozenset(map(loosen, set(" ".join(self.exact).split())))

    @staticmethod
    def tabulate(terms: Iterable[tuple[int, Term]]) -> dict[str, dict[str, list[int]]]:
        """A name that is one concept's label and another's synonym belongs to the first."""
        tables: dict[str, dict[str, list[int]]] = {"exact": {}, "loose": {}, "abbreviations": {}}
        labelled: set[tuple[str, str]] = set()
        terms = list(terms)
        for are_labels in (True, False):
            for concept, term in terms:
                for name in [term.name] if are_labels else term.synonyms:
                    keys = word_keys(name := _EDITORIAL.sub("", name))
                    entries = [("exact", " ".join(keys)), ("loose", bag_key(keys))]
                    if is_abbreviation(name):
                        entries = [("abbreviations", name)]
                    elif not are_labels and _spells_initials(name, term):
                        entries = [("abbreviations", name.upper())]
                    for table, key in entries:
                        if key not in _TOO_BARE and (are_labels or (table, key) not in labelled):
                            concepts = tables[table].setdefault(key, [])
                            if concept not in concepts:
                                concepts.append(concept)
                            if are_labels:
                                labelled.add((table, key))
        return tables

    def of_keys(self, keys: Sequence[str]) -> list[int]:
        return self.exact.get(" ".join(keys)) or self.loose.get(bag_key(keys), [])

    def of(self, name: str) -> list[int]:
        return self.of_keys(word_keys(name)) or self.abbreviations.get(name.strip(" ."), [])


class Ontology:
    """Concepts below `disease_count` are diseases, and the rest are findings."""

    def __init__(self, sources: Sources, parts: Compiled) -> None:
        self.sources = sources
        self.versions: dict[str, str] = parts["versions"]
        self.ids: list[str] = parts["ids"]
        self.labels: list[str] = parts["labels"]
        self.synonyms: list[list[str]] = parts["synonyms"]
        self.definitions: list[str] = parts["definitions"]
        self.parents: list[list[int]] = parts["parents"]
        self.disease_count: int = parts["disease_count"]
        self.annotated: dict[str, list[int]] = parts["annotated"]
        """The diseases that each OMIM or Orphanet id of HPO's annotations stands for."""
        self.genes: dict[str, list[int]] = parts["genes"]
        self.diseases = Names(parts["diseases"])
        self.findings = Names(parts["findings"])
        self.ancestry: csr_array = parts["ancestry"]
        """Row by row, a concept's ancestors and itself. A value is the distance plus one."""
        self.sizes: NDArray[np.intp] = np.bincount(self.ancestry.indices, minlength=len(self.ids))
        """How many concepts each one covers, itself included."""
        self.numbers = {concept_id: number for number, concept_id in enumerate(self.ids)}

    def ancestors(self, concept: int) -> dict[int, int]:
        """The distance to each ancestor, the concept itself at 0."""
        row = slice(self.ancestry.indptr[concept], self.ancestry.indptr[concept + 1])
        distances = self.ancestry.data[row].astype(int) - 1
        return dict(zip(self.ancestry.indices[row].tolist(), distances.tolist(), strict=True))

    def under(self, concept_ids: Iterable[str]) -> NDArray[np.bool_]:
        """Which concepts lie in any of these branches."""
        roots = np.zeros(len(self.ids), dtype=np.float32)
        roots[[self.numbers[root] for root in concept_ids if root in self.numbers]] = 1
        return np.asarray(self.ancestry @ roots > 0)

    def link(self, name: str) -> list[int]:
        """The diseases that the whole of `name` names. An aside in brackets may be left out or stand in."""
        if concepts := self.diseases.of(name):
            return concepts
        asides = _BRACKETED.findall(name)
        if any(_QUALIFYING.search(aside) and not is_abbreviation(aside) for aside in asides):
            return []
        spelt_out = (self.diseases.of_keys(word_keys(aside)) for aside in asides)
        return self.diseases.of(_BRACKETED.sub(" ", name)) or next(filter(None, spelt_out), [])

    def identity(self, name: str) -> int | str:
        """Equal for the names of one disease. An ambiguous or unknown name stands for itself."""
        concepts = self.link(name)
        return concepts[0] if len(concepts) == 1 else name_key(name)

    def same_concept(self, one: str, other: str) -> bool:
        """Whether two names are one Mondo concept or, where Mondo has none, equal after normalising."""
        return name_key(one) == name_key(other) or not set(self.link(one)).isdisjoint(self.link(other))


def _ancestry(parents: list[list[int]]) -> csr_array:
    rows: list[int] = []
    columns: list[int] = []
    values: list[int] = []
    for concept in range(len(parents)):
        distances, generation = {concept: 1}, [concept]
        while generation:
            distance = distances[generation[0]] + 1
            generation = sorted({p for child in generation for p in parents[child]} - distances.keys())
            distances.update(dict.fromkeys(generation, distance))
        rows += [concept] * len(distances)
        columns += distances
        values += distances.values()
    return csr_array((np.array(values, dtype=np.float32), (rows, columns)), shape=(len(parents),) * 2)


def _nearest_names(unknown: list[str], known: list[str]) -> Iterator[tuple[str, float]]:
    """For each unknown bag of words, the most alike known bag and their cosine."""
    stemmed = [[[stem(key) for key in bag.split()] for bag in bags] for bags in (unknown, known)]
    vocabulary = Vocabulary.fit(stemmed[0] + stemmed[1])
    alike = vocabulary.unit_rows(stemmed[0]) @ vocabulary.unit_rows(stemmed[1]).T
    for nearest, cosine in zip(alike.argmax(axis=1), alike.max(axis=1).toarray(), strict=True):
        yield known[nearest], float(cosine)


def _marks(bag: str) -> set[str]:
    return {key for key in bag.split() if len(key) == 1 or not key.isalpha() or key in _OPPOSABLE}


def _join_annotated(sources: Sources, diseases: list[Term]) -> dict[str, list[int]]:
    """Join HPO's diseases to Mondo by name, and append those that Mondo does not know to `diseases`."""
    names = Names(Names.tabulate(enumerate(diseases)))
    listed = {row[0]: row[1] for row in read_rows(sources.hpo_annotations, "database_id", "disease_name")}
    joined = {source_id: names.of(name) for source_id, name in listed.items()}
    unknown = {
        source_id: bag_key(word_keys(name))
        for source_id, name in listed.items()
        if not joined[source_id] and not _NO_DISEASE.search(name)
    }
    added: dict[str, list[int]] = {}
    nearest = _nearest_names(list(unknown.values()), list(names.loose)) if unknown else ()
    for (source_id, bag), (known, cosine) in zip(unknown.items(), nearest, strict=True):
        if cosine >= _SAME_NAME and _marks(bag) == _marks(known):
            joined[source_id] = names.loose[known]
            continue
        if bag not in added:
            is_subtype = cosine >= _SUBTYPE_NAME and set(known.split()) < set(bag.split())
            parents = [diseases[concept].id for concept in names.loose[known] if is_subtype]
            added[bag] = [len(diseases)]
            diseases.append(Term(source_id, listed[source_id], parents=parents))
        joined[source_id] = added[bag]
    return joined


def _compile(sources: Sources) -> Compiled:
    mondo, hpo = read_mondo(sources.mondo), read_obo(sources.hpo_terms)
    diseases = [*mondo.below(_HUMAN_DISEASE, _INJURY), mondo.terms[_INJURY]]
    annotated = _join_annotated(sources, diseases)
    findings = hpo.below(_PHENOTYPIC_ABNORMALITY)
    exact = {name_key(name) for term in findings for name in [term.name, *term.synonyms]}
    for term in findings:
        term.synonyms += [name for name in term.near_synonyms if name_key(name) not in exact]
    terms = diseases + findings
    numbers = {term.id: number for number, term in enumerate(terms)}
    parents = [[numbers[parent] for parent in term.parents if parent in numbers] for term in terms]
    genes = defaultdict[str, set[int]](set)
    for symbol, source_id in read_rows(sources.hpo_genes, "gene_symbol", "disease_id"):
        genes[symbol].update(annotated.get(source_id, ()))
    return {
        "versions": {"hpo": hpo.version, "mondo": mondo.version, "files": sources.fingerprint},
        "ids": list(numbers),
        "labels": [term.name for term in terms],
        "synonyms": [term.synonyms for term in terms],
        "definitions": [term.definition for term in terms],
        "parents": parents,
        "disease_count": len(diseases),
        "annotated": annotated,
        "genes": {symbol: sorted(concepts) for symbol, concepts in genes.items() if symbol != "-"},
        "diseases": Names.tabulate(enumerate(diseases)),
        "findings": Names.tabulate(enumerate(findings, len(diseases))),
        "ancestry": _ancestry(parents),
    }


def ontology_fingerprint(sources: Sources) -> list[str]:
    """Everything that the numbering and naming of concepts depend on."""
    return [sources.fingerprint, code_fingerprint("words", "vocabulary", "formats", "ontology")]


@cache
def load_ontology(sources: Sources) -> Ontology:
    """The ontology of `sources`, compiled on first use."""
    return Ontology(sources, compiled("ontology", ontology_fingerprint(sources), lambda: _compile(sources)))
