"""What a reading says for or against every disease, as named columns of numbers."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from expert_router.knowledge.context import Status
from expert_router.knowledge.index import DiseaseIndex, Floats, pairs, stems
from expert_router.knowledge.reading import Reading

Features = dict[str, Floats]

_EXPLAINED = 0.1
"""The odds that a reported finding comes from the disease rather than from anything else."""
_BROADER_DISCOUNT = 0.35
_ADULT = 16


def _sum_rows(matrix: csr_array, rows: Iterable[int], weights: Floats | None = None) -> Floats:
    chosen = matrix[np.fromiter(rows, dtype=np.intp)]
    return np.asarray(chosen.T @ (np.ones(chosen.shape[0], np.float32) if weights is None else weights))


def _of_best(scores: Floats) -> Floats:
    return scores / max(float(scores.max()), 1e-6)


def most_specific(index: DiseaseIndex, findings: Iterable[int]) -> list[int]:
    """Drop the findings that another one implies, so that nothing counts twice."""
    findings = sorted(findings)
    implied = {a for f in findings for a, distance in index.ontology.ancestors(f).items() if distance}
    return [finding for finding in findings if finding not in implied]


def log_likelihood_ratios(index: DiseaseIndex, finding: int) -> Floats:
    """How much likelier the finding, or one a little broader, is with each disease than at large."""
    ratios = np.zeros(index.ontology.disease_count, np.float32)
    implied = index.implied
    for broader, distance in index.ontology.ancestors(finding).items():
        if distance <= 2:
            row = slice(implied.indptr[broader], implied.indptr[broader + 1])
            diseases = implied.indices[row]
            ratio = implied.data[row] * (_BROADER_DISCOUNT**distance / index.background[broader])
            ratios[diseases] = np.maximum(ratios[diseases], ratio)
    return np.log1p(_EXPLAINED * ratios)


def _findings(index: DiseaseIndex, reading: Reading) -> Features:
    present = most_specific(index, reading.present)
    ratios = np.zeros(index.ontology.disease_count, np.float32)
    strongest = ratios.copy()
    for finding in present:
        ratio = log_likelihood_ratios(index, finding)
        ratios += ratio
        np.maximum(strongest, ratio, out=strongest)
    implied = sorted({broader for finding in present for broader in index.ontology.ancestors(finding)})
    information = index.information[implied]
    length = max(float(np.linalg.norm(information)), 1.0)
    cosine = _sum_rows(index.implied, implied, information**2) / (index.traits["implied_length"] + 8) / length
    covered = _sum_rows(index.direct, implied, information) / (index.traits["direct_information"] + 10)
    in_family = {m.concepts[0] for _, m in reading.mentions("finding") if m.in_relative and m.status}
    return {
        "likelihood": ratios / np.float32(np.sqrt(len(present) + 1)),
        "likelihood_of_best": _of_best(ratios),
        "strongest_finding": strongest,
        "findings_cosine": cosine,
        "findings_covered": np.sqrt(covered),
        "findings_absent": np.log1p(
            index.implied[np.array(sorted(reading.absent), np.intp)].power(2).sum(axis=0)
        ),
        "findings_in_family": np.log1p(_sum_rows(index.direct, sorted(in_family))),
    }


def _text(index: DiseaseIndex, reading: Reading) -> Features:
    sentences = [sentence for passage in reading.passages for sentence in passage.affirmed]
    sentences += [tuple(stems(index.ontology.labels[finding])) for finding in reading.present]
    words = index.vocabulary.counts([[word for sentence in sentences for word in sentence]])
    paired = index.pair_vocabulary.counts([[pair for sentence in sentences for pair in pairs(sentence)]])
    stress = np.sqrt(np.minimum(words.data, 4))
    length = np.float32(np.sqrt(words.nnz + 20))
    described = _sum_rows(index.descriptions, words.indices, stress)
    by_findings = _sum_rows(index.finding_words, words.indices, stress)
    named = _sum_rows(index.name_shares, words.indices)
    per_sentence = csr_array(index.vocabulary.counts(sentences).sign() @ index.name_shares)
    named_at_once = np.zeros_like(named)
    np.maximum.at(named_at_once, per_sentence.indices, per_sentence.data)

    def best_name(values: Floats) -> Floats:
        return np.maximum.reduceat(values, index.first_names)

    return {
        "description": described / length,
        "description_of_best": _of_best(described),
        "description_covered": described / (index.traits["description_weight"] + 20),
        "description_pairs": np.sqrt(_sum_rows(index.description_pairs, paired.indices)),
        "family_description": _sum_rows(index.family_words, words.indices, stress) / length,
        "finding_words": by_findings / length,
        "finding_words_of_best": _of_best(by_findings),
        "name_share": best_name(named**2),
        "name_weight": best_name(named**2 * index.name_weights),
        "name_share_in_sentence": best_name(named_at_once**3),
    }


def _mentions(index: DiseaseIndex, reading: Reading) -> Features:
    names = "named times_named concluded named_earlier named_last denied named_in_family abbreviated"
    found = {
        name: np.zeros(index.ontology.disease_count, np.float32)
        for name in [*names.split(), "gene", "gene_share"]
    }
    for number, mention in reading.mentions("disease", "abbreviation", "gene"):
        passage, diseases = reading.passages[number], list(mention.concepts)
        if mention.kind == "gene":
            if mention.status >= Status.POSSIBLE:
                found["gene"][diseases] = 1
                found["gene_share"][diseases] = 1 / len(diseases)
        elif mention.status < Status.POSSIBLE:
            found["denied"][diseases] = mention.kind == "disease" and not mention.in_relative
        elif mention.kind == "abbreviation":
            found["abbreviated"][diseases] = (mention.span[1] - mention.span[0] > 2) / len(diseases)
        elif mention.in_relative:
            found["named_in_family"][diseases] = 1
        else:
            found["named"][diseases] = 1
            found["times_named"][diseases] += 1
            found["concluded"][diseases] += mention in passage.concluding
            found["named_earlier"][diseases] += mention in passage.earlier
            found["named_last"][diseases] = number == len(reading.passages) - 1
    for counted in ("times_named", "concluded", "named_earlier"):
        found[counted] = np.log1p(found[counted])
    small_family = np.exp(-index.traits["subtypes"] / 2)
    telling = found["named"] * np.exp(-index.traits["is_a_sign"] / 3)
    return found | {
        "named_sign": found["named"] * index.traits["is_a_sign"],
        "named_group": found["named"] * index.traits["subtypes"],
        "parent_named": np.minimum(index.kinship @ (telling * small_family), 0.5),
        "subtype_named": np.minimum(index.kinship.T @ telling, 0.5) * small_family,
        "gene_of_subtype": np.minimum(index.kinship.T @ found["gene"], 0.5) * small_family,
    }


def _patient(index: DiseaseIndex, reading: Reading) -> Features:
    traits, age, female = index.traits, reading.age, reading.female
    nothing = np.zeros(index.ontology.disease_count, np.float32)
    youth = 0.0 if age is None else float(np.log((_ADULT + 1) / (age + 1)))
    years_early = nothing if age is None else np.nan_to_num(np.log1p(index.onset) - np.float32(np.log1p(age)))
    recessive = any(passage.suggests_recessive for passage in reading.passages)
    return {
        "before_onset": np.maximum(years_early, 0),
        "long_after_onset": np.maximum(-years_early, 0),
        "young_hereditary": youth * traits["hereditary"],
        "young_developmental": youth * traits["developmental"],
        "young_neoplastic": youth * traits["neoplastic"],
        "other_sex": nothing if female is None else traits["male_only" if female else "female_only"],
        "x_linked_in_female": traits["x_recessive"] * bool(female),
        "recessive_in_related": traits["recessive"] * recessive,
    }


_PRIORS = (
    "omim orpha findings is_a_sign definition_length name_length hereditary neoplastic infectious "
    "developmental popularity subtypes synonyms numbered"
)


def disease_features(index: DiseaseIndex, reading: Reading) -> Features:
    priors = {f"prior_{name}": index.traits[name] for name in _PRIORS.split()}
    priors["prior_large_group"] = np.maximum(index.traits["subtypes"] - 3, 0)
    return (
        _findings(index, reading)
        | _text(index, reading)
        | _mentions(index, reading)
        | _patient(index, reading)
        | priors
    )
