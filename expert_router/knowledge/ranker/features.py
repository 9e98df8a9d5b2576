"""What a reading says for or against every disease, as named columns of numbers."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from expert_router.knowledge.ranker.index import DiseaseIndex, Floats, pairs, stems
from expert_router.knowledge.ranker.passages import ReadEvidence
from expert_router.text.negation import Status
from expert_router.text.threads import one_blas_thread

Features = dict[str, Floats]
Commonness = Mapping[str, float]

RARE = 0.02

_NEGLIGIBLE = 2.0
"""Keeps the best of several worthless scores from looking good."""
_EXPLAINED = 0.1
"""The odds that a reported finding comes from the disease rather than from anything else."""
_BROADER_DISCOUNT = 0.35
_CLEAR_LOG_RATIO = 0.7
HALLMARK = 0.85
"""A finding that more than this share of patients have."""
_NEIGHBOURS = 30
_PLACES_TOLD_APART = 1000
_FEW_WORDS = 4
_KINDS = ("hereditary", "neoplastic", "infectious")
_ADULT = 16


def _sum_rows(matrix: csr_array, rows: Iterable[int], weights: Floats | None = None) -> Floats:
    chosen = matrix[np.fromiter(rows, dtype=np.intp)]
    return np.asarray(chosen.T @ (np.ones(chosen.shape[0], np.float32) if weights is None else weights))


def _of_best(scores: Floats) -> Floats:
    return scores / (float(scores.max()) + _NEGLIGIBLE)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-6))


def most_specific(index: DiseaseIndex, findings: Iterable[int]) -> list[int]:
    """Drop the findings that another one implies, so that nothing counts twice."""
    findings = sorted(findings)
    implied = {a for f in findings for a, distance in index.ontology.ancestors(f).items() if distance}
    return [finding for finding in findings if finding not in implied]


@lru_cache(400)
def log_likelihood_ratios(index: DiseaseIndex, finding: int, female: bool | None) -> Floats:
    """How much likelier the finding, or one a little broader, is with each disease than at large."""
    ratios = np.zeros(index.ontology.disease_count, np.float32)
    implied = index.implied_in(female)
    for broader, distance in index.ontology.ancestors(finding).items():
        if distance <= 2:
            row = slice(implied.indptr[broader], implied.indptr[broader + 1])
            diseases = implied.indices[row]
            ratio = implied.data[row] * (_BROADER_DISCOUNT**distance / index.background[broader])
            ratios[diseases] = np.maximum(ratios[diseases], ratio)
    return np.asarray(np.log1p(_EXPLAINED * ratios))


def _surprise(names: Iterable[str], commonness: Commonness) -> Floats:
    """1 for what few cases hold, falling to 0 for what all do."""
    shares = np.array([commonness.get(name, RARE) for name in names], np.float32)
    return np.asarray(np.log(shares) / np.log(np.float32(RARE)))


def _findings(index: DiseaseIndex, reading: ReadEvidence, commonness: Commonness) -> Features:
    present = most_specific(index, reading.present)
    times = Counter(mention.concepts[0] for _, mention in reading.mentions("finding"))
    ratios, stressed, explained = np.zeros((3, index.ontology.disease_count), np.float32)
    surprises = _surprise((index.ontology.ids[finding] for finding in present), commonness)
    for finding, surprise in zip(present, surprises, strict=True):
        ratio = log_likelihood_ratios(index, finding, reading.female)
        ratios += surprise * ratio
        stressed += np.float32(np.log1p(times[finding])) * ratio
        explained += ratio > _CLEAR_LOG_RATIO
    implied = sorted({broader for finding in present for broader in index.ontology.ancestors(finding)})
    information = index.information[implied]
    frequencies = index.implied_in(reading.female)
    cosine = _sum_rows(frequencies, implied, information**2) / (index.traits["implied_length"] + 8)
    covered = _sum_rows(index.direct, implied, information) / (index.traits["direct_information"] + 10)
    absent = frequencies[np.array(sorted(reading.absent), np.intp)]
    in_family = {m.concepts[0] for _, m in reading.mentions("finding") if m.in_relative and m.status}
    return {
        "likelihood": ratios / np.float32(np.sqrt(len(present) + 1)),
        "likelihood_of_best": _of_best(stressed),
        "findings_explained": np.log1p(explained),
        "findings_cosine": _of_best(cosine),
        "findings_covered": np.sqrt(np.maximum(covered, 0)),
        # Authors deny what they looked for, and look for what fits: only a missing hallmark tells against.
        "findings_looked_for": np.log1p((absent - absent * (absent > HALLMARK)).sum(axis=0)),
        "hallmarks_absent": np.log1p((absent > HALLMARK).sum(axis=0)).astype(np.float32),
        "excluded_findings": np.log1p(_sum_rows(index.excluded, sorted(reading.present))),
        "findings_in_family": np.log1p(_sum_rows(index.direct, sorted(in_family))),
        "many_findings": np.float32(np.log1p(len(present)) / 5) * index.traits["findings"],
    }


@one_blas_thread()
def _text(index: DiseaseIndex, reading: ReadEvidence, commonness: Commonness) -> Features:
    sentences = [sentence for passage in reading.passages for sentence in passage.affirmed]
    sentences += [tuple(stems(index.ontology.labels[finding])) for finding in reading.present]
    words = index.vocabulary.counts([chain.from_iterable(sentences)])
    latest = index.vocabulary.counts(
        [(w for p in reading.passages[reading.latest :] for s in p.affirmed for w in s)]
    )
    paired = index.pair_vocabulary.counts([[pair for sentence in sentences for pair in pairs(sentence)]])
    surprise, latest_surprise = (
        _surprise((index.vocabulary.words[word] for word in bag.indices), commonness)
        for bag in (words, latest)
    )
    stress = np.sqrt(np.minimum(words.data, 4)) * surprise
    direction = _unit(stress * index.vocabulary.rarity[words.indices])
    # A few stray words have a direction too, and it means little.
    direction *= np.float32(words.nnz / (words.nnz + _FEW_WORDS))
    topics = index.topics @ (_unit(direction @ index.word_topics[words.indices]) * np.linalg.norm(direction))
    described = _sum_rows(index.descriptions, words.indices, stress)
    named = _sum_rows(index.name_shares, words.indices, np.sqrt(surprise)) ** 2
    nearest = np.argpartition(-topics, min(_NEIGHBOURS, len(topics) - 1))[:_NEIGHBOURS]
    return {
        "topics": 5 * topics,
        "portrait": 10 * _sum_rows(index.portraits, words.indices, direction),
        "description": described / np.float32(np.sqrt(words.nnz + 20)),
        "description_covered": described / (index.traits["description_weight"] + 20),
        "description_of_latest": _of_best(_sum_rows(index.descriptions, latest.indices, latest_surprise)),
        "description_pairs": _of_best(np.sqrt(_sum_rows(index.description_pairs, paired.indices))),
        "family_description": _of_best(_sum_rows(index.family_words, words.indices, stress)),
        "finding_words": _of_best(_sum_rows(index.finding_words, words.indices, stress)),
        "finding_definitions": _of_best(_sum_rows(index.finding_definitions, words.indices, stress)),
        "name_share": np.maximum.reduceat(named, index.first_names),
        "name_weight": _of_best(np.maximum.reduceat(named * index.name_weights, index.first_names)),
    } | {f"as_{kind}_as_nearest": index.traits[kind] * index.traits[kind][nearest].mean() for kind in _KINDS}


@one_blas_thread()
def _other_words(index: DiseaseIndex, reading: ReadEvidence, commonness: Commonness) -> Features:
    """What was looked for, and what relatives have, show which kind of illness the writer had in mind."""
    affirmed = {word for passage in reading.passages for sentence in passage.affirmed for word in sentence}
    denied = {word for passage in reading.passages for word in passage.looked_for} - affirmed
    familial = {word for passage in reading.passages for word in passage.of_relatives} - affirmed

    def weighed(words: set[str]) -> tuple[NDArray[np.integer], Floats]:
        numbers = index.vocabulary.counts([words]).indices
        return numbers, _surprise((index.vocabulary.words[number] for number in numbers), commonness)

    own, looked_for, in_family = (
        _sum_rows(index.descriptions, *weighed(w)) for w in (affirmed, denied, familial)
    )
    numbers, surprise = weighed(denied | familial)
    direction = _unit((surprise * index.vocabulary.rarity[numbers]) @ index.word_topics[numbers])
    # They only help to choose among diseases: beside no finding at all, they count for nothing.
    share = np.float32(1 - 2.0 ** -len(reading.present))
    return {
        "words_looked_for": share
        * looked_for
        / (max(float(own.max()), float(looked_for.max())) + _NEGLIGIBLE),
        "words_in_family": share * _of_best(in_family),
        "topics_in_mind": share * (index.topics @ direction) * np.float32(len(numbers) / (len(numbers) + 10)),
    }


def _place(scores: Floats) -> Floats:
    """Falls with the logarithm of each disease's place. Ties share the lower place."""
    count = min(_PLACES_TOLD_APART, len(scores))
    leading = np.sort(np.partition(scores, -count)[-count:])
    return np.asarray(-np.log1p(count - np.searchsorted(leading, scores)) / 3, np.float32)


def _overlaps(features: Features) -> Features:
    """Two signs of the same thing add up to less than their sum."""
    topics, likelihood, name = (
        features["topics"] / np.float32(3),
        features["likelihood_of_best"],
        features["name_share"],
    )
    return {
        "portrait_place": _place(features["portrait"]),
        "name_and_topics": name * topics,
        "name_of_group": name * features["prior_subtypes"],
        "likelihood_and_topics": likelihood * topics,
        "likelihood_and_protein": likelihood * features["protein"],
        "likelihood_if_well_described": likelihood * features["prior_findings"],
    }


def _mentions(index: DiseaseIndex, reading: ReadEvidence) -> Features:
    names = "named concluded named_earlier named_last named_otherwise excluded"
    names += " gene gene_share protein short_symbol"
    found = {name: np.zeros(index.ontology.disease_count, np.float32) for name in names.split()}
    for number, mention in reading.mentions("disease", "gene", "protein"):
        passage, diseases = reading.passages[number], list(mention.concepts)
        if mention in passage.excluded and mention.kind in ("disease", "gene"):
            for name in ("named", "concluded", "named_last", "named_otherwise", "gene", "gene_share"):
                found[name][diseases] = 0
            found["excluded"][diseases] = 1
        elif mention.kind in ("gene", "protein"):
            # Short symbols are mostly laboratory tests and drugs.
            symbol = passage.text[slice(*mention.span)]
            is_plain = mention.kind == "protein" and len(symbol) <= 3
            found["short_symbol" if is_plain else "protein"][diseases] = len(diseases) ** -0.5
            if mention.kind == "gene" and mention.status >= Status.POSSIBLE:
                found["gene"][diseases], found["excluded"][diseases] = 1, 0
                found["gene_share"][diseases] = 1 / len(diseases)
        elif mention.in_relative or mention.status < Status.POSSIBLE:
            found["named_otherwise"][diseases] = 1 / len(diseases)
        else:
            found["named"][diseases], found["excluded"][diseases] = 1, 0
            found["concluded"][diseases] += mention in passage.concluding
            found["named_earlier"][diseases] += mention in passage.earlier
            found["named_last"][diseases] = number >= reading.latest
    small_family = np.exp(-index.traits["subtypes"] / 2)
    telling = found["named"] * np.exp(-index.traits["is_a_sign"] / 3)
    return found | {
        "concluded": np.log1p(found["concluded"]),
        "named_earlier": np.log1p(found["named_earlier"]),
        "named_sign": found["named"] * index.traits["is_a_sign"],
        "named_group": found["named"] * index.traits["subtypes"],
        "parent_named": np.minimum(index.kinship @ (telling * small_family), 0.5),
        "gene_of_subtype": np.minimum(index.kinship.T @ found["gene"], 0.5) * small_family,
    }


def _patient(index: DiseaseIndex, reading: ReadEvidence) -> Features:
    traits, age, female = index.traits, reading.age, reading.female
    nothing = np.zeros(index.ontology.disease_count, np.float32)
    youth = 0.0 if age is None else float(np.log((_ADULT + 1) / (age + 1)))
    years_early = nothing if age is None else np.nan_to_num(np.log1p(index.onset) - np.float32(np.log1p(age)))
    recessive = any(passage.suggests_recessive for passage in reading.passages)
    return {
        "before_onset": np.maximum(years_early, 0),
        "long_after_onset": np.maximum(-years_early, 0),
        "young_hereditary": youth * traits["hereditary"],
        "too_old": max(-youth, 0) * traits["of_the_young"],
        "other_sex": nothing if female is None else traits["male_only" if female else "female_only"],
        "told_of_own_sex": nothing if female is None else traits["told_of_women"] * (1 if female else -1),
        "x_linked_in_female": traits["x_recessive"] * bool(female),
        "recessive_in_related": traits["recessive"] * recessive,
    }


_PRIORS = (
    "omim orpha findings is_a_sign definition_length name_length hereditary neoplastic infectious "
    "developmental popularity subtypes synonyms numbered called_rare in_orpha_family over_orpha parents "
    "seldom_reported defined_by_formula undefined eponym defined_by_name"
)


def disease_features(index: DiseaseIndex, reading: ReadEvidence, commonness: Commonness) -> Features:
    clinical = sum(1 for _ in reading.mentions("finding", "disease", "gene"))
    priors = {f"prior_{name}": index.traits[name] for name in _PRIORS.split()}
    priors["thin_evidence"] = np.full(index.ontology.disease_count, 2.0**-clinical, np.float32)
    features = (
        _findings(index, reading, commonness)
        | _text(index, reading, commonness)
        | _other_words(index, reading, commonness)
        | _mentions(index, reading)
        | _patient(index, reading)
        | priors
    )
    return features | _overlaps(features)
