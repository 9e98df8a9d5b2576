"""The wordings that state a finding or a disease in a note.

An ontology's synonyms are made for search, so some are broader than their concept, or name only a part of
the body. Those are left out here, and the words that clinicians use instead are added.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from expert_router.knowledge.cache import Compiled, code_fingerprint, compiled
from expert_router.knowledge.ontology.concepts import Ontology, ontology_fingerprint
from expert_router.knowledge.ontology.formats import read_mondo
from expert_router.knowledge.ontology.names import is_abbreviation
from expert_router.knowledge.ontology.sources import Sources, package_folder
from expert_router.knowledge.reading.measurements import analyte_findings
from expert_router.text.words import key_set, loosen, name_key, word_key, word_keys

_LATIN_ENDING = re.compile(r"(?<=[a-z]{4})(?:al|ar|ic|a|um|us)$")
_ENGLISH_ENDING = re.compile(r"(?<=[a-z]{4})(?:ening|ened|ation|ated|ing|(?<!thick)ness|ed|ion)$")
_ADJECTIVES = [
    (re.compile(noun), adjective)
    for noun, adjective in [
        (r"(?<=[a-z]{3})(?:pnea)$", "pneic"),
        (
            r"(?<=[a-z]{3})(em|pen|card|ur|pleg|tax|phas|arthr|ton|cephal|therm|larg|tharg|ox)(?:ia|y)$",
            r"\1ic",
        ),
        (r"(?<=[a-z]{3})tension$", "tensive"),
        (r"(?<=[a-z]{4})(?<!cyt)osis$", "otic"),
    ]
]
_AN_ADJECTIVE = re.compile(r"\b[a-z]+(?:ous|al|ic|ile|ive|able)")
_NARROWING = key_set("recurrent prolonged congenital chronic progressive multiple episodic familial isolated")
_UNSAID = key_set("morphology")
_SHORTEST_DISEASE = 4


@lru_cache(maxsize=200_000)
def root(key: str) -> str:
    """Joins "tibia" with "tibial", and "bowed" with "bowing". The endings that make a disease stay."""
    word = loosen(key)
    return _ENGLISH_ENDING.sub("", _LATIN_ENDING.sub("+", word))


def root_bag(keys: Iterable[str]) -> str:
    return " ".join(sorted(root(key) for key in keys if key not in _UNSAID))


def spelling(word: str) -> str:
    """A key drops the final e, which is all that parts "into" from "intoe"."""
    return word_key(word) + "e" * word.lower().endswith("e")


def _wordings_text() -> str:
    return files(__package__).joinpath("wordings.yaml").read_text(encoding="utf-8")


@cache
def wordings() -> dict[str, Any]:
    return dict(yaml.safe_load(_wordings_text()))


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _anatomy() -> set[str]:
    path = max(package_folder("cellxgene_ontology_guide").glob("data/UBERON-ontology-*.json.zst"))
    return {
        name_key(name) for term in read_mondo(path).terms.values() for name in [term.name, *term.synonyms]
    }


class _Vetting:
    def __init__(self, ontology: Ontology) -> None:
        self._ontology = ontology
        self._anatomy = _anatomy() if ontology.sources.mondo == Sources.packaged().mondo else set()
        self.anatomy_bags = {root_bag(name.split()) for name in self._anatomy}
        self.body_parts = sorted(name for name in self._anatomy if name.isalpha() and len(name) > 2)
        self._misleading = {root_bag(word_keys(name)) for name in listed(wordings()["misleading"])}

    def misleads(self, concept: int, synonym: str) -> bool:
        keys, label = word_keys(synonym), self._ontology.labels[concept]
        if keys == (label_keys := word_keys(label)):
            return False
        if " ".join(keys) in self._anatomy or root_bag(keys) in self._misleading:
            return True
        # HPO lists "bone tibia" and the like as synonyms of fractures.
        if label.startswith("Fractured") and not re.search("fractur|broken", synonym, re.IGNORECASE):
            return True
        return {*keys} < {*label_keys} and {*label_keys} - {*keys} <= _NARROWING - key_set(
            "isolated familial"
        )


def _finding_names(ontology: Ontology, vetting: _Vetting) -> Iterator[tuple[int, str]]:
    """The surest first."""
    findings = range(ontology.disease_count, len(ontology.ids))
    yield from ((finding, ontology.labels[finding]) for finding in findings)
    for label, names in wordings()["findings"].items():
        yield from ((finding, name) for finding in ontology.findings.of(label)[:1] for name in listed(names))
    for are_related in (False, True):
        for finding in findings:
            related = ontology.related_names.get(ontology.ids[finding], ())
            names = (name for name in ontology.synonyms[finding] if (name in related) == are_related)
            yield from (
                (finding, n) for n in names if not (is_abbreviation(n) or vetting.misleads(finding, n))
            )


def _compile_findings(ontology: Ontology, vetting: _Vetting) -> Compiled:
    tables: dict[str, dict[str, int]] = {
        "exact": {},
        "bags": {},
        "words": {},
        "adjectives": {},
        "shorthand": {},
    }
    for finding, name in _finding_names(ontology, vetting):
        keys = word_keys(name)
        if is_abbreviation(name):
            tables["shorthand"].setdefault(name, finding)
        elif len(keys) > 1:
            tables["exact"].setdefault(" ".join(keys), finding)
            if " " in (bag := root_bag(keys)) and bag not in vetting.anatomy_bags:
                tables["bags"].setdefault(bag, finding)
        elif name.isalpha():
            tables["words"].setdefault(spelling(name), finding)
            for noun, ending in _ADJECTIVES:
                if (adjective := noun.sub(ending, name.lower())) != name.lower():
                    tables["adjectives"].setdefault(word_key(adjective), finding)
    denying = {word: ontology.findings.of(label) for word, label in wordings()["denying"].items()}
    # A pelvic kidney is no renal pelvis, so such a name is known only in its own order.
    fixed = {root_bag(name.split()) for name in tables["exact"]} - tables["bags"].keys()
    words = {word_key(word): found[0] for word, found in denying.items() if found}
    return {**tables, "fixed_bags": sorted(fixed), "denying": words}


def _compile_diseases(ontology: Ontology, vetting: _Vetting) -> Compiled:
    """Mondo's own table finds diseases. These are the names in it that state none."""
    unfit, spellings = set[str](), set[str]()
    for disease in range(ontology.disease_count):
        label = ontology.labels[disease]
        for name in filter(lambda name: not is_abbreviation(name), [label, *ontology.synonyms[disease]]):
            is_one_word = len(word_keys(name)) == 1
            is_slight = is_one_word and (
                len(name) < _SHORTEST_DISEASE or _AN_ADJECTIVE.fullmatch(name.lower())
            )
            if name != label and (is_slight or vetting.misleads(disease, name)):
                unfit.add(f"{disease} {root_bag(word_keys(name))}")
            elif is_one_word:
                spellings.add(spelling(re.findall(r"\w+", name.partition(" (")[0])[-1]))
    for disease in range(ontology.disease_count):
        unfit.discard(f"{disease} {root_bag(word_keys(ontology.labels[disease]))}")
    return {"unfit": sorted(unfit), "disease_words": sorted(spellings)}


def _compile(ontology: Ontology) -> Compiled:
    vetting = _Vetting(ontology)
    parts = _compile_findings(ontology, vetting) | _compile_diseases(ontology, vetting)
    prose = " ".join(ontology.definitions)
    everyday = sorted(set(re.findall(r"\b[a-z]{2,10}\b", prose)))
    words = {"everyday": everyday, "body_parts": vetting.body_parts}
    return parts | words | {"analytes": analyte_findings(ontology)}


class Lexicon:
    def __init__(self, ontology: Ontology, parts: Compiled) -> None:
        self.ontology = ontology
        self.exact: dict[str, int] = parts["exact"]
        """Findings of several words, by their keys in order."""
        self.bags: dict[str, int] = parts["bags"]
        """The same, by their roots in any order."""
        named = {*self.bags, *parts["fixed_bags"]}
        self.root_codes = {part: hash(part) for bag in named for part in bag.split()}
        self.root_codes |= dict.fromkeys(map(root, _UNSAID), 0)
        self.codes = frozenset(sum(map(hash, bag.split())) for bag in named)
        """The sum of each name's `root_codes`. Most runs of words are no name, and their sum shows that."""
        self.words: dict[str, int] = parts["words"]
        """Findings of one word, by its `spelling`."""
        self.adjectives: dict[str, int] = parts["adjectives"]
        self.shorthand: dict[str, int] = parts["shorthand"]
        self.denying: dict[str, int] = parts["denying"]
        """Words such as "afebrile"."""
        self.unfit = frozenset[str](parts["unfit"])
        """A disease's number, and the root bag of a synonym that does not state it."""
        self.disease_words = frozenset[str](parts["disease_words"])
        self.everyday = frozenset[str](parts["everyday"])
        """Words that the definitions write in lower case, and that are no abbreviation in capitals."""
        self.body_parts = frozenset[str](parts["body_parts"])
        """The keys of those that have a name of one word."""
        self.other_senses = {
            finding: key_set(words)
            for label, words in wordings()["other_senses"].items()
            for finding in ontology.findings.of(label)
        }
        self.analytes: dict[str, dict[str, int]] = parts["analytes"]
        self.analyte_words = {word for name in self.analytes for word in name.split()}
        self.ambiguous = key_set(wordings()["ambiguous"].replace(",", " "))
        self.of_the_patient = key_set(wordings()["of_the_patient"].replace(",", " "))
        self.spelt_out: dict[str, str] = wordings()["spelt_out"]
        self.spelt_out_as_a_diagnosis: dict[str, str] = wordings()["spelt_out_as_a_diagnosis"]
        self.usual_abbreviations = frozenset(listed(wordings()["usual_abbreviations"]))


def lexicon_fingerprint(ontology: Ontology) -> list[str]:
    measurements = files(__package__).joinpath("measurements.yaml").read_text(encoding="utf-8")
    code = code_fingerprint("knowledge/reading/lexicon", "knowledge/reading/measurements")
    return [*ontology_fingerprint(ontology.sources), code, _wordings_text(), measurements]


@cache
def load_lexicon(ontology: Ontology) -> Lexicon:
    return Lexicon(ontology, compiled("lexicon", lexicon_fingerprint(ontology), lambda: _compile(ontology)))
