"""The knowledge base: it reads evidence and says which diseases fit, and why."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache, partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from expert_router.core.assistant import Job
from expert_router.core.case import Evidence
from expert_router.core.opinion import Citation
from expert_router.core.staging import about_patient
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.features import (
    HALLMARK,
    disease_features,
    log_likelihood_ratios,
    most_specific,
)
from expert_router.knowledge.ranker.index import DiseaseIndex, Floats, load_index
from expert_router.knowledge.ranker.passages import EvidenceReader, ReadEvidence, Source, as_source
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.text.negation import Status

LEADS = 10
_TELLING_LOG_RATIO = 0.5
_CASES_IN_FLIGHT = 128
Scored = tuple[ReadEvidence, Floats]


@dataclass(frozen=True)
class Clue:
    """Something in the evidence that bears on a disease."""

    text: str
    passage: int
    decisive: bool = False
    """The disease itself, or its gene, was named."""


@dataclass(frozen=True)
class Lead:
    name: str
    probability: float
    disease: int | None
    """In the ontology: the diagnosis itself or, for an outsider, the one that its name holds, if any."""
    is_outsider: bool = False
    """A library has it, and the ontology does not."""


@dataclass(frozen=True)
class Assessment:
    index: DiseaseIndex
    reading: ReadEvidence
    probabilities: Floats
    """For each disease. They are calibrated for the leading ones, and mean little far down the list."""
    outsiders: tuple[Lead, ...] = ()
    """Likeliest first."""
    citations: Mapping[int | str, tuple[Citation, ...]] = field(default_factory=dict)
    """What in a library supports a disease, or an outsider by its name."""

    def best(self, count: int, among: NDArray[np.bool_] | None = None) -> list[int]:
        """The likeliest diseases in order. Ties go to the lower number."""
        scores = self.probabilities if among is None else np.where(among, self.probabilities, -1)
        count = min(count, len(scores))
        candidates = np.flatnonzero(scores >= max(np.partition(scores, -count)[-count], 0))
        return [
            int(disease) for disease in candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
        ]

    @cached_property
    def leads(self) -> list[int]:
        return self.best(LEADS)

    @property
    def named_leads(self) -> list[Lead]:
        """The likeliest of the diseases and the outsiders together."""
        own = [Lead(self.index.ontology.labels[d], float(self.probabilities[d]), d) for d in self.leads]
        return sorted([*own, *self.outsiders], key=lambda lead: -lead.probability)[:LEADS]

    @property
    def confidence(self) -> float:
        """The chance that the answer is among the leads."""
        return float(self.probabilities[self.leads].sum())

    def clues(self, diseases: Sequence[int]) -> list[tuple[list[Clue], list[Clue]]]:
        """For each disease, what speaks for it and what against it, strongest first."""
        index, reading, labels = self.index, self.reading, self.index.ontology.labels
        present, absent = most_specific(index, reading.present), sorted(reading.absent)
        ratios = [log_likelihood_ratios(index, finding, reading.female)[diseases] for finding in present]
        unexpected = index.excluded[np.array(sorted(reading.present), np.intp)][:, list(diseases)].toarray()
        expected = index.implied_in(reading.female)[np.array(absent, np.intp)][:, list(diseases)].toarray()
        clues = []
        for place, disease in enumerate(diseases):
            named, denied = self._naming(disease)
            fitting = sorted(zip((-ratio[place] for ratio in ratios), present, strict=True))
            lacking = sorted(zip(-expected[:, place], absent, strict=True))
            named += [Clue(labels[f], reading.present[f]) for r, f in fitting if -r >= _TELLING_LOG_RATIO]
            denied += [Clue(f"no {labels[f]}", reading.absent[f]) for r, f in lacking if -r > HALLMARK]
            denied += [
                Clue(f"{labels[f]} is not a feature", reading.present[f])
                for f, is_excluded in zip(sorted(reading.present), unexpected[:, place], strict=True)
                if is_excluded
            ]
            clues.append((named, denied))
        return clues

    def _naming(self, disease: int) -> tuple[list[Clue], list[Clue]]:
        named, denied = {}, {}
        for number, mention in self.reading.mentions("disease", "gene"):
            if disease in mention.concepts and not mention.in_relative:
                words = self.reading.passages[number].text[slice(*mention.span)]
                if mention.status == Status.PRESENT:
                    text = f"a variant in {words}" if mention.kind == "gene" else "named in the evidence"
                    named[text] = Clue(text, number, decisive=True)
                elif mention in self.reading.passages[number].excluded:
                    text = f"no variant in {words}" if mention.kind == "gene" else "excluded by the evidence"
                    denied[text] = Clue(text, number, decisive=True)
        return list(named.values()), list(denied.values())


class KnowledgeBase:
    def __init__(self, sources: Sources) -> None:
        self.ontology = load_ontology(sources)
        self.index = load_index(self.ontology)
        self._reader = EvidenceReader(self.ontology)
        # The router and every expert at a stage ask about the same evidence.
        self._assessment = lru_cache(_CASES_IN_FLIGHT)(self._assess)
        self.assistant: Job | None = None
        """While it is set, it is asked to `score` first."""

    def job_elsewhere(self) -> Callable[[], Job]:
        return partial(_scoring_job, self.ontology.sources)

    def read(self, texts: Sequence[Source]) -> ReadEvidence:
        return self._reader.read(texts)

    def score(self, texts: tuple[Source, ...]) -> Scored:
        reading, weights = self.read(texts), shipped_weights()
        return reading, weights.probabilities(disease_features(self.index, reading, weights.commonness))

    def _assess(self, texts: tuple[Source, ...]) -> Assessment:
        scored = self.assistant(cast("tuple[str, ...]", texts)) if self.assistant else None
        return Assessment(self.index, *(scored or self.score(texts)))

    def assess(self, evidence: Iterable[Evidence]) -> Assessment:
        """Passages are numbered as `about_patient(evidence)` is."""
        return self._assessment(tuple(map(as_source, about_patient(evidence))))


@cache
def load_knowledge(sources: Sources) -> KnowledgeBase:
    """The one knowledge base of these sources in this process."""
    return KnowledgeBase(sources)


def _scoring_job(sources: Sources) -> Job:
    return load_knowledge(sources).score
