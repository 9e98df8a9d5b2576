"""How often each disease shows each finding, when it starts and how it is inherited."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.formats import read_rows
from expert_router.knowledge.reading.lexicon import load_lexicon
from expert_router.knowledge.reading.naming import named_findings
from expert_router.text.negation import CueScopes, Status
from expert_router.text.words import split_words

# The midpoints of HPO's frequency classes, from obligate to excluded.
_FREQUENCY_CLASSES = {
    "HP:0040280": 1.0,
    "HP:0040281": 0.9,
    "HP:0040282": 0.55,
    "HP:0040283": 0.17,
    "HP:0040284": 0.025,
    "HP:0040285": 0.0,
}
_UNSTATED_FREQUENCY = 0.5
_DEFINING_FREQUENCY = 0.7
# The age in years at which each of HPO's onset classes begins.
_ONSETS = {
    **dict.fromkeys(["HP:0030674", "HP:0011460", "HP:0011461", "HP:0003577", "HP:0003623"], 0.0),
    **dict.fromkeys(["HP:0034197", "HP:0034198", "HP:0034199"], 0.0),
    **dict.fromkeys(["HP:0003593", "HP:0410280"], 0.1),
    "HP:0011463": 1.0,
    "HP:0003621": 5.0,
    **dict.fromkeys(["HP:0003581", "HP:0011462", "HP:0025708"], 16.0),
    "HP:0025709": 19.0,
    "HP:0025710": 25.0,
    "HP:0003596": 40.0,
    "HP:0003584": 60.0,
}
_INHERITANCE = {"HP:0000007": "recessive", "HP:0000006": "dominant", "HP:0001419": "x_recessive"}
_MAY_DENY = re.compile(r"\b(?:no|without|absence of)\b")
_LARGEST_FAMILY = 60
_INHERITED_SHARE = 0.7

Profiles = dict[int, dict[int, float]]
Exclusions = dict[int, set[int]]


@dataclass
class Annotations:
    frequencies: Profiles
    """For each disease, the share of its patients who have each finding."""
    onset: NDArray[np.float32]
    """The earliest age of onset in years, or NaN."""
    traits: dict[str, NDArray[np.float32]]
    """Yes-or-no facts about each disease."""
    excluded: Exclusions
    """The findings that a disease is known not to show, and all their kinds."""
    not_in: dict[str, Exclusions]
    """Under "female" and "male", the findings that a disease shows only in the other sex."""


def _frequency(text: str) -> float:
    if text.lower() == "excluded":
        return 0.0
    if "/" in text:
        affected, seen = map(float, text.split("/"))
        # "1/1" is one patient, not every patient.
        return (affected + _UNSTATED_FREQUENCY) / (seen + 1) if affected else 0.0
    if text.endswith("%"):
        return float(text[:-1]) / 100
    return _FREQUENCY_CLASSES.get(text, _UNSTATED_FREQUENCY)


def _raise_to(profile: dict[int, float], finding: int, frequency: float) -> None:
    if frequency > profile.get(finding, 0.0):
        profile[finding] = frequency


def _with_narrower(ontology: Ontology, exclusions: Exclusions) -> Exclusions:
    narrower = csr_array(ontology.ancestry.T)

    def kinds(finding: int) -> list[int]:
        return list(narrower.indices[narrower.indptr[finding] : narrower.indptr[finding + 1]].tolist())

    return {disease: {k for f in findings for k in kinds(f)} for disease, findings in exclusions.items()}


def _undisputed(ontology: Ontology, denied: Exclusions, frequencies: Profiles) -> Exclusions:
    """One series that saw a finding outweighs another that did not."""
    seen = with_broader_findings(ontology, {disease: frequencies.get(disease, {}) for disease in denied})
    return _with_narrower(ontology, {d: findings - seen[d].keys() for d, findings in denied.items()})


def read_annotations(ontology: Ontology) -> Annotations:
    count = ontology.disease_count
    frequencies: Profiles = defaultdict(dict)
    onset = np.full(count, np.nan, dtype=np.float32)
    traits = {name: np.zeros(count, np.float32) for name in ["omim", "orpha", *_INHERITANCE.values()]}
    columns = ("database_id", "qualifier", "hpo_id", "frequency")
    denied: Exclusions = defaultdict(set)
    sexes = defaultdict[tuple[int, int], set[str]](set)
    rows = read_rows(ontology.sources.hpo_annotations, *columns, optional="sex")
    for source_id, qualifier, term, stated, sex in rows:
        finding, frequency = ontology.finding(term), 0.0 if qualifier == "NOT" else _frequency(stated)
        for disease in ontology.annotated.get(source_id, ()):
            traits["orpha" if source_id.startswith("ORPHA") else "omim"][disease] = 1
            if not frequency:
                # That one sex lacks a finding does not exclude it.
                denied[disease] |= set() if finding is None or sex else {finding}
            elif finding is not None:
                _raise_to(frequencies[disease], finding, frequency)
                sexes[disease, finding].add(sex.lower())
            elif term in _ONSETS:
                onset[disease] = np.fmin(onset[disease], _ONSETS[term])
            elif term in _INHERITANCE:
                traits[_INHERITANCE[term]][disease] = 1
    for disease, own in ontology.own_findings:
        # It gets the prior of a recognised disorder, or it could never compete with them.
        traits["orpha"][disease] = 1
        frequencies[disease] |= {ontology.numbers[term]: frequency for term, frequency in own.items()}
    not_in: dict[str, Exclusions] = {"female": {}, "male": {}}
    for (disease, finding), seen_in in sexes.items():
        if seen_in in ({"female"}, {"male"}):
            not_in["male" if "female" in seen_in else "female"].setdefault(disease, set()).add(finding)
    return Annotations(dict(frequencies), onset, traits, _undisputed(ontology, denied, frequencies), not_in)


def without(profiles: Profiles, exclusions: Exclusions) -> Profiles:
    return profiles | {
        disease: {finding: share for finding, share in profiles[disease].items() if finding not in findings}
        for disease, findings in exclusions.items()
    }


def with_described_findings(ontology: Ontology, annotated: Profiles) -> Profiles:
    """Add the findings named in each disease's own name and definition. Common diseases have no others."""
    profiles, lexicon = {}, load_lexicon(ontology)
    for disease in range(ontology.disease_count):
        profile = dict(annotated.get(disease, {}))
        text = f"{ontology.labels[disease]}\n{ontology.definitions[disease]}"
        named = list(named_findings(text, split_words(text), lexicon))
        scopes = CueScopes(text, [one.span for one in named]) if named and _MAY_DENY.search(text) else None
        for findings, span in named:
            if scopes is None or scopes.status(*span) > Status.ABSENT:
                _raise_to(profile, findings[0], _DEFINING_FREQUENCY)
        profiles[disease] = profile
    return profiles


def shared_with_relatives(ontology: Ontology, own: Profiles, annotated: Profiles) -> Profiles:
    """A small family of diseases takes its subtypes' mean, and a subtype takes after its parent."""
    shared = {disease: dict(profile) for disease, profile in own.items()}
    subtypes = defaultdict(list)
    for disease in own:
        for ancestor, distance in ontology.ancestors(disease).items():
            if distance and ontology.sizes[ancestor] <= _LARGEST_FAMILY:
                if disease in annotated:
                    subtypes[ancestor].append(disease)
                if distance == 1:
                    for finding, frequency in own[ancestor].items():
                        _raise_to(shared[disease], finding, _INHERITED_SHARE * frequency)
    for family, members in subtypes.items():
        means = defaultdict[int, float](float)
        for member in members:
            for finding, frequency in own[member].items():
                means[finding] += frequency / len(members)
        for finding, frequency in means.items():
            _raise_to(shared[family], finding, frequency)
    return shared


def with_broader_findings(ontology: Ontology, profiles: Profiles) -> Profiles:
    """Whoever has a finding has every broader one too."""
    broader = {f: list(ontology.ancestors(f)) for f in range(ontology.disease_count, len(ontology.ids))}
    closed: Profiles = {}
    for disease, profile in profiles.items():
        closed[disease] = {}
        for finding in sorted(profile, key=profile.__getitem__):
            closed[disease].update(dict.fromkeys(broader[finding], profile[finding]))
    return closed


def as_matrix(ontology: Ontology, profiles: Profiles) -> csr_array:
    """A row for each concept and a column for each disease."""
    findings = [finding for profile in profiles.values() for finding in profile]
    diseases = [disease for disease, profile in profiles.items() for _ in profile]
    values = np.array([value for profile in profiles.values() for value in profile.values()], np.float32)
    places = (np.array(findings, np.int32), np.array(diseases, np.int32))
    return csr_array((values, places), shape=(len(ontology.ids), ontology.disease_count))
