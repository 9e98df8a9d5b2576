"""How far the entries that are like a case move the ranking of diagnoses.

Entries move it most where the knowledge base is unsure, and least where that leans to a rare disease.
benchmarks/fit_library.py fits weights.json on dev cases, with large and small libraries. Matching is by
English words, so an entry must share some with the case. A citation says what was matched, and is no proof.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from expert_router.core.opinion import Citation
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ranker.base import Assessment, Lead
from expert_router.knowledge.ranker.index import Floats
from expert_router.knowledge.ranker.ranking import shipped_weights
from expert_router.memory.library.collection import Collection, Matches
from expert_router.memory.library.subjects import Subject

Found = Sequence[tuple[Collection, Matches]]

_UNKNOWN, _HOPELESS = -11.0, -16.0
"""The log share of an outsider, and that below which the knowledge base's order means nothing."""
_NEGLIGIBLE = 1.5
"""Keeps the best of several worthless scores from looking good."""
_MARGIN, _A_GUESS, _ROUTINE = 3.0, 0.02, 0.7
_CITED, _WORTH_CITING, _OUTSIDERS = 3, 0.05, 30


@cache
def support_weights() -> dict[str, float]:
    return dict(json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))


@dataclass(frozen=True)
class Support:
    """Each diagnosis that was retrieved, with its log share beforehand and what speaks for it."""

    diagnoses: list[int | str]
    subjects: list[Subject]
    before: NDArray[np.float64]
    features: dict[str, NDArray[np.float64]]


def _margin(assessment: Assessment, found: Found) -> float:
    """By how much a rival must pass the knowledge base's leader. A narrow win is as often wrong as right."""
    is_routine = any(collection.recurrence >= _ROUTINE for collection, _ in found)
    is_a_guess = assessment.probabilities[assessment.leads[0]] < _A_GUESS
    return 1.0 if is_routine or is_a_guess else float(_MARGIN ** (1 / shipped_weights().power))


def support_of(assessment: Assessment, found: Found) -> Support:
    subjects = {c.diagnoses[a]: c.subjects[a] for c, matches in found for a in matches.accounts.tolist()}
    places = {diagnosis: place for place, diagnosis in enumerate(subjects)}
    is_outsider = np.array([bool(subject.outsider) for subject in subjects.values()], bool)
    diseases = np.array([-1 if s.disease is None else s.disease for s in subjects.values()], np.intp)
    shares = np.where(diseases < 0, 0, shipped_weights().shares(assessment.probabilities[diseases]))
    before = np.log(shares.astype(float) + 1e-12)
    before = np.where(is_outsider, np.maximum(before - 1, _UNKNOWN), before)
    doubt = np.minimum(-before, -_HOPELESS) / 5
    probable = assessment.probabilities
    rare = float(probable @ assessment.index.traits["orpha"]) / (float(probable.sum()) + 1e-9)

    features = {
        "outsider": is_outsider * 1.0,
        "outsider_without_parent": (diseases < 0) * 1.0,
        "outsider_when_sure": is_outsider * assessment.confidence,
    }
    for kind in dict.fromkeys(collection.kind for collection, _ in found):
        own = _likeness([pair for pair in found if pair[0].kind == kind], places)
        retrieved, cosine = own["retrieved"], own["cosine"]
        own |= {
            "doubted": retrieved * doubt,
            "doubted_and_alike": cosine * doubt,
            "doubted_and_best": own["bm25"] * doubt,
            "doubted_and_on_topic": own["topics"] * doubt,
            "much_doubted": retrieved * doubt**2 / 3,
            "doubted_when_rare": retrieved * doubt * rare,
            "when_leads_are_held": retrieved * float(shares[~is_outsider] @ retrieved[~is_outsider]),
            "when_sure": retrieved * assessment.confidence,
            "when_rare": retrieved * rare,
            "best_when_rare": own["bm25"] * rare,
            "when_others_fit": retrieved * own["topics"].max(initial=0),
        }
        if kind == "lesson":
            own |= _confusions(assessment, found, places)
        features |= {f"{kind} {name}": column for name, column in own.items()}
        if kind != "document":
            # A ward sees the same few diagnoses again and again, and its own cases then say much more.
            routine = max(c.recurrence for c, _ in found if c.kind == kind) ** 3
            measures = (
                "retrieved",
                "cosine",
                "votes",
                "doubted",
                "doubted_and_alike",
                "when_sure",
                "when_rare",
            )
            features |= {f"{kind} routine {name}": own[name] * routine for name in measures}
    if "document bm25" in features and len(kinds := {c.kind for c, _ in found} - {"document"}):
        solved = np.max([features[f"{kind} bm25"] for kind in kinds], axis=0)
        features["said_twice"] = features["document bm25"] * solved
    return Support(list(subjects), list(subjects.values()), before, features)


def _likeness(found: Found, places: Mapping[int | str, int]) -> dict[str, NDArray[np.float64]]:
    """Each diagnosis counts with its likest account in any of the collections."""
    rows = np.array([places[c.diagnoses[a]] for c, m in found for a in m.accounts.tolist()], np.intp)

    def joined(name: str) -> Floats:
        return np.concatenate([getattr(matches, name) for _, matches in found])

    def best(values: NDArray[np.floating]) -> NDArray[np.float64]:
        column = np.zeros(len(places))
        np.maximum.at(column, rows, values)
        return column

    cosine, bm25, passage = joined("cosine"), joined("bm25"), joined("best_passage")
    of_best = cosine / (cosine.max(initial=0) + 0.02)
    size = np.log10(sum(len(collection.subjects) for collection, _ in found) + 1)
    columns = {
        "retrieved": best(np.ones(len(rows))),
        "among_many": best(np.full(len(rows), size / 3)),
        "cosine": best(np.sqrt(cosine) * 3),
        "bm25": best(bm25 / (bm25.max(initial=0) + _NEGLIGIBLE)),
        "topics": best(joined("topics") * 3),
        "votes": np.log1p(np.bincount(rows, of_best**4, len(places))),
    }
    order = np.argsort(-(columns["cosine"] + columns["bm25"]).round(5), kind="stable")
    columns["place"] = columns["retrieved"] * -np.log1p(np.argsort(order)) / 3
    if found[0][0].kind == "document":
        columns["passage"] = best(passage / (passage.max(initial=0) + _NEGLIGIBLE))
    return columns


def _confusions(
    assessment: Assessment, found: Found, places: Mapping[int | str, int]
) -> dict[str, NDArray[np.float64]]:
    """A diagnosis gains where the knowledge base now leans to what it was once mistaken for."""
    column, link = np.zeros(len(places)), _links(assessment.index.ontology)
    for collection, matches in found:
        for account in matches.accounts.tolist():
            names = collection.entries[collection.account_entries[account]].mistaken_for
            chances = (assessment.probabilities[disease] for name in names for disease in link(name))
            place = places[collection.diagnoses[account]]
            column[place] = max(column[place], float(max(chances, default=0)) ** 0.25)
    return {"mistaken_again": 3 * column}


@cache
def _links(ontology: Ontology) -> Callable[[str], list[int]]:
    return lru_cache(20_000)(ontology.link)


def supported(assessment: Assessment, found: Found, weights: Mapping[str, float]) -> Assessment:
    """A disease that nothing was retrieved for keeps its odds against every other such disease."""
    support, ranker = support_of(assessment, found), shipped_weights()
    if not support.diagnoses:
        return assessment
    lift = np.sum([weights.get(name, 0.0) * column for name, column in support.features.items()], axis=0)
    odds = np.exp(np.minimum(support.before + lift, 30))
    shares = ranker.shares(assessment.probabilities).astype(float)
    none_of_them = max(1 - shares.sum(), 1e-3)
    is_disease = np.array([isinstance(diagnosis, int) for diagnosis in support.diagnoses])
    shares[[diagnosis for diagnosis in support.diagnoses if isinstance(diagnosis, int)]] = odds[is_disease]
    leader = assessment.leads[0]
    if shares[leader] < odds.max() < shares[leader] * _margin(assessment, found):
        shares[leader] = 1.05 * odds.max()
    total = shares.sum() + odds[~is_disease].sum() + none_of_them
    chances = ranker.calibrated((odds / total).astype(np.float32))
    likeliest = [place for place in np.argsort(-odds, kind="stable").tolist() if not is_disease[place]]
    outsiders = {
        support.diagnoses[n]: Lead(
            support.subjects[n].outsider, float(chances[n]), support.subjects[n].disease, is_outsider=True
        )
        for n in likeliest[:_OUTSIDERS]
    }
    lifted = {diagnosis for diagnosis, gain in zip(support.diagnoses, lift, strict=True) if gain > 0}
    cited = {d: citations for d, citations in _citations(found).items() if d in lifted or d in outsiders}
    return replace(
        assessment,
        probabilities=ranker.calibrated((shares / total).astype(np.float32)),
        outsiders=tuple(outsiders.values()),
        citations={outsiders[d].name if d in outsiders else d: citations for d, citations in cited.items()},
    )


def _citations(found: Found) -> dict[int | str, tuple[Citation, ...]]:
    alike = [
        (cosine, collection, account)
        for collection, matches in found
        for account, cosine in zip(matches.accounts.tolist(), matches.cosine.tolist(), strict=True)
        if cosine >= _WORTH_CITING
    ]
    cited: dict[int | str, tuple[Citation, ...]] = {}
    for _, collection, account in sorted(alike, key=lambda row: -row[0]):
        diagnosis = collection.diagnoses[account]
        if len(so_far := cited.get(diagnosis, ())) < _CITED:
            cited[diagnosis] = (*so_far, collection.entries[collection.account_entries[account]].citation)
    return cited
