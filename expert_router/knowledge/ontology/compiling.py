"""Joining Mondo, HPO and the user's own diseases into the parts of one ontology."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from expert_router.core.errors import InputError
from expert_router.knowledge.cache import Compiled
from expert_router.knowledge.ontology.formats import Term, read_mondo, read_ontology, read_rows
from expert_router.knowledge.ontology.names import Names
from expert_router.knowledge.ontology.own_diseases import read_own_diseases
from expert_router.knowledge.ontology.sources import Sources
from expert_router.text.vocabulary import Vocabulary
from expert_router.text.words import bag_key, key_set, name_key, stem, word_keys

_HUMAN_DISEASE, _INJURY = "MONDO:0700096", "MONDO:0021178"
_PHENOTYPIC_ABNORMALITY = "HP:0000118"
_NO_DISEASE = re.compile(r"susceptibility to|, susceptibility|protection against|obsolete", re.IGNORECASE)
_OPPOSABLE = key_set("dominant recessive deletion duplication microdeletion microduplication mosaic without")
_SAME_NAME, _SUBTYPE_NAME = 0.8, 0.6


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


def _add_own(
    path: Path, diseases: list[Term], findings: list[Term]
) -> list[tuple[int, dict[str, float], list[str]]]:
    """Add the user's descriptions to `diseases`. Return each one's number, findings and genes."""

    def finder(terms: list[Term]) -> Callable[[str], int | None]:
        names, ids = Names(Names.tabulate(enumerate(terms))), {term.id: n for n, term in enumerate(terms)}
        return lambda name: ids.get(name, next(iter(names.of(name)), None))

    find_disease, find_finding = finder(diseases), finder(findings)
    added = []
    for place, own in enumerate(read_own_diseases(path), 1):
        parent = own.parent and find_disease(own.parent)
        shown = {name: find_finding(name) for name in own.findings}
        if unknown := [
            name for name, found in [*shown.items(), (own.parent, parent)] if name and found is None
        ]:
            raise InputError(
                f"{path}, disease {place} ({own.name}): {unknown[0]!r} is no HPO or Mondo name or id."
            )
        if (number := find_disease(own.name)) is None:
            number = len(diseases)
            diseases.append(Term(f"OWN:{place}", own.name))
        term = diseases[number]
        term.definition = f"{term.definition} {own.description}".strip()
        term.synonyms += own.synonyms
        term.parents += [diseases[parent].id] if isinstance(parent, int) else []
        frequencies = {
            findings[found].id: own.findings[name] for name, found in shown.items() if found is not None
        }
        added.append((number, frequencies, own.genes))
    return added


def compile_ontology(sources: Sources) -> Compiled:
    mondo, hpo = read_mondo(sources.mondo), read_ontology(sources.hpo_terms)
    if _HUMAN_DISEASE not in mondo.terms or _PHENOTYPIC_ABNORMALITY not in hpo.terms:
        wrong = sources.hpo_terms if _HUMAN_DISEASE in mondo.terms else sources.mondo
        raise InputError(f"{wrong} is not the ontology that its name says: its root term is missing.")
    diseases = [*mondo.below(_HUMAN_DISEASE, _INJURY), *filter(None, [mondo.terms.get(_INJURY)])]
    annotated = _join_annotated(sources, diseases)
    findings = hpo.below(_PHENOTYPIC_ABNORMALITY)
    exact = {name_key(name) for term in findings for name in [term.name, *term.synonyms]}
    related = {term.id: sorted({*term.near_synonyms} - {*term.narrow_synonyms}) for term in findings}
    for term in findings:
        term.synonyms += [name for name in term.near_synonyms if name_key(name) not in exact]
    own = _add_own(sources.own_diseases, diseases, findings) if sources.own_diseases else []
    terms = diseases + findings
    numbers = {term.id: number for number, term in enumerate(terms)}
    parents = [[numbers[parent] for parent in term.parents if parent in numbers] for term in terms]
    genes = defaultdict[str, set[int]](set)
    for symbol, source_id in read_rows(sources.hpo_genes, "gene_symbol", "disease_id"):
        genes[symbol].update(annotated.get(source_id, ()))
    for disease, _, symbols in own:
        for symbol in symbols:
            genes[symbol].add(disease)
    return {
        "own_findings": [(disease, frequencies) for disease, frequencies, _ in own],
        "versions": {"hpo": hpo.version, "mondo": mondo.version, "files": sources.fingerprint},
        "ids": list(numbers),
        "labels": [term.name for term in terms],
        "synonyms": [term.synonyms for term in terms],
        "related_names": {term_id: names for term_id, names in related.items() if names},
        "current_ids": hpo.current_ids(),
        "definitions": [term.definition for term in terms],
        "parents": parents,
        "disease_count": len(diseases),
        "annotated": annotated,
        "genes": {symbol: sorted(concepts) for symbol, concepts in genes.items() if symbol != "-"},
        "diseases": Names.tabulate(enumerate(diseases)),
        "findings": Names.tabulate(enumerate(findings, len(diseases))),
        "ancestry": _ancestry(parents),
    }
