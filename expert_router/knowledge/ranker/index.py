"""The matrices that diseases are ranked with."""

import re
from collections.abc import Sequence
from functools import cache, reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from expert_router.knowledge.cache import Compiled, code_fingerprint, compiled
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.names import is_abbreviation
from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.knowledge.ranker import annotations as annotating
from expert_router.knowledge.reading.lexicon import lexicon_fingerprint
from expert_router.text.threads import one_blas_thread
from expert_router.text.vocabulary import Vocabulary, scale_rows, topic_basis, unit_rows
from expert_router.text.words import split_words, stem, word_keys

Floats = NDArray[np.float32]

_TOPICS = 300
_FINDINGS_SHARE = 0.7
_OF_THE_YOUNG = re.compile(
    r"neonat|newborn|infan|congenital|at birth|fetal|childhood|juvenile|pediatric", re.I
)
_WOMEN, _MEN = re.compile(r"\b(?:women|females?|girls|pregnan\w+)\b"), re.compile(r"\b(?:men|males?|boys)\b")
_KINDS_OF_DEFINITION = {
    "seldom_reported": re.compile(
        r"described in|reported in|been (?:described|reported)|(?:extremely|very) rare"
    ),
    "defined_by_formula": re.compile(
        r"^(?:Any |An instance|An? [\w -]+ that (?:involves|arises|has_material))"
    ),
    "undefined": re.compile(r"^$"),
}
_BRANCHES = {
    "hereditary": ["MONDO:0003847"],
    "neoplastic": ["MONDO:0045024"],
    "infectious": ["MONDO:0005550"],
    "developmental": ["MONDO:0021147"],
    "female_only": ["MONDO:0002263", "MONDO:0700003"],
    "male_only": ["MONDO:0003150"],
}


def stems(text: str) -> list[str]:
    return [stem(key) for key in word_keys(text)]


def pairs(roots: Sequence[str]) -> list[str]:
    """Neighbouring words, in either order."""
    return [" ".join(sorted(pair)) for pair in pairwise(roots)]


class DiseaseIndex:
    """Matrices have a column for each disease, so that a query reads only the rows that it names."""

    def __init__(self, ontology: Ontology, parts: Compiled) -> None:
        self.ontology = ontology
        self.direct: csr_array = parts["direct"]
        """The frequency of each finding as annotated."""
        self.implied: csr_array = parts["implied"]
        """The same, with every broader finding."""
        self.excluded: csr_array = parts["excluded"]
        """1 where HPO says that a disease does not show a finding."""
        self._lacking = {True: parts["lacking_in_female"], False: parts["lacking_in_male"]}
        self._implied_in: dict[bool | None, csr_array] = {None: self.implied}
        self.background: Floats = parts["background"]
        """The frequency of each finding across diseases."""
        self.information: Floats = -np.log(self.background)
        self.onset: Floats = parts["onset"]
        self.traits: dict[str, Floats] = dict(zip(parts["trait_names"], parts["traits"], strict=True))
        self.vocabulary = Vocabulary(parts["words"], parts["word_rarity"])
        self.pair_vocabulary = Vocabulary(parts["pairs"], parts["pair_rarity"])
        self.descriptions: csr_array = parts["descriptions"]
        self.description_pairs: csr_array = parts["description_pairs"]
        self.finding_words: csr_array = parts["finding_words"]
        self.family_words: csr_array = parts["family_words"]
        self.finding_definitions: csr_array = parts["finding_definitions"]
        self.portraits: csr_array = parts["portraits"]
        """Description and findings together, at unit length."""
        self.word_topics: Floats = parts["word_topics"]
        self.topics: Floats = parts["topics"]
        """The portraits in a space where words that occur together are near. A row for each disease."""
        self.name_shares: csr_array = parts["name_shares"]
        """A column for each name of each disease: the share of the name that each word makes up."""
        self.name_weights: Floats = parts["name_weights"]
        self.first_names: NDArray[np.intp] = parts["first_names"]
        count = ontology.disease_count
        self.kinship: csr_array = ontology.ancestry[:count, :count].power(-1)
        """Row by row, a disease's ancestors. The nearer, the higher."""
        self.kinship.setdiag(0)

    def implied_in(self, female: bool | None) -> csr_array:
        """`implied`, less the findings that a disease shows only in the other sex."""
        if female is not None and female not in self._implied_in:
            self._implied_in[female] = csr_array(self.implied - self._lacking[female])
        return self._implied_in[female]


def _popularity(ontology: Ontology) -> Floats:
    """How many other diseases' definitions name each disease: the nearest thing here to prevalence."""
    counts = np.zeros(ontology.disease_count, np.float32)
    for disease, text in enumerate(ontology.definitions[: ontology.disease_count]):
        named = {
            c for concepts, _, _ in named_spans(text, split_words(text), ontology.diseases) for c in concepts
        }
        counts[list(named - {disease})] += 1
    return np.log1p(counts)


def _told_of_women(ontology: Ontology, disease: int) -> int:
    """1 if its description speaks only of women, and -1 if only of men."""
    text = f"{ontology.labels[disease]} {ontology.definitions[disease]}"
    return bool(_WOMEN.search(text)) - bool(_MEN.search(text))


def _compile_findings(ontology: Ontology) -> tuple[Compiled, dict[str, Floats]]:
    annotations = annotating.read_annotations(ontology)
    own = annotating.with_described_findings(ontology, annotations.frequencies)

    def share(*exclusions: annotating.Exclusions) -> annotating.Profiles:
        """What is excluded comes back neither from a definition nor from a parent or a subtype."""
        kept = reduce(annotating.without, exclusions, own)
        profiles = annotating.shared_with_relatives(ontology, kept, annotations.frequencies)
        return reduce(annotating.without, exclusions, profiles)

    def closed(profiles: annotating.Profiles) -> csr_array:
        return annotating.as_matrix(ontology, annotating.with_broader_findings(ontology, profiles))

    shared = share(annotations.excluded)
    direct = annotating.as_matrix(ontology, shared)
    implied = closed(shared)
    background = ((implied.sum(axis=1) + 1) / ontology.disease_count).astype(np.float32)
    information = -np.log(background)
    as_finding = [ontology.findings.of(label) for label in ontology.labels[: ontology.disease_count]]
    traits = annotations.traits | {
        "findings": np.log1p(direct.sum(axis=0)),
        "direct_information": direct.T @ information,
        "implied_length": np.sqrt(implied.power(2).T @ information**2),
        "is_a_sign": np.array([information.max() - information[f[0]] if f else 0 for f in as_finding]),
    }
    parts = {"direct": direct, "implied": implied, "background": background, "onset": annotations.onset}
    marked = {disease: dict.fromkeys(findings, 1.0) for disease, findings in annotations.excluded.items()}
    parts["excluded"] = annotating.as_matrix(ontology, marked)
    for sex, lacking in annotations.not_in.items():
        changed = {
            d: profile for d, profile in share(annotations.excluded, lacking).items() if profile != shared[d]
        }
        parts[f"lacking_in_{sex}"] = csr_array(closed({d: shared[d] for d in changed}) - closed(changed))
    return parts, traits


def _compile_text(ontology: Ontology, direct: csr_array) -> tuple[Compiled, dict[str, Floats]]:
    count = ontology.disease_count
    names = [
        [stems(name) for name in [label, *(s for s in synonyms if not is_abbreviation(s))]]
        for label, synonyms in zip(ontology.labels, ontology.synonyms, strict=True)
    ]
    name_words = [sorted({word for name in of_concept for word in name}) for of_concept in names]
    definitions = [stems(text) for text in ontology.definitions]
    documents = [words + definition for words, definition in zip(name_words, definitions, strict=True)]
    vocabulary = Vocabulary.fit(documents)
    paired = [sorted({p for run in [*names[d], definitions[d]] for p in pairs(run)}) for d in range(count)]
    pair_vocabulary = Vocabulary.fit(paired)
    descriptions = vocabulary.counts(documents[:count])
    parents = ontology.ancestry[:count, :count]
    parents.data = (parents.data == 2).astype(np.float32)
    parents.eliminate_zeros()
    every_name = vocabulary.weighted(name for of_disease in names[:count] for name in of_disease)
    name_weights = every_name.sum(axis=1)
    by_disease = {
        "descriptions": vocabulary.bm25(descriptions),
        "description_pairs": pair_vocabulary.bm25(pair_vocabulary.counts(paired)),
        "finding_words": vocabulary.bm25(csr_array(direct.T @ vocabulary.counts(name_words))),
        "family_words": vocabulary.bm25(csr_array(parents @ descriptions + descriptions)),
        "name_shares": scale_rows(every_name, 1 / np.maximum(name_weights, 1e-6)),
    }
    by_disease["finding_definitions"] = vocabulary.bm25(
        csr_array(direct.T @ vocabulary.counts(map(set, definitions)))
    )
    by_disease["portraits"] = unit_rows(
        csr_array(
            unit_rows(by_disease["descriptions"]) + _FINDINGS_SHARE * unit_rows(by_disease["finding_words"])
        )
    )
    texts = csr_array(vstack([by_disease["portraits"], vocabulary.unit_rows(documents[count:])]))
    with one_blas_thread():
        word_topics = topic_basis(texts, _TOPICS)
    topics = by_disease["portraits"] @ word_topics
    parts: Compiled = {name: csr_array(matrix.T) for name, matrix in by_disease.items()}
    parts |= {
        "word_topics": word_topics,
        "topics": topics / np.maximum(np.linalg.norm(topics, axis=1, keepdims=True), 1e-6),
        "words": vocabulary.words,
        "word_rarity": vocabulary.rarity,
        "pairs": pair_vocabulary.words,
        "pair_rarity": pair_vocabulary.rarity,
        "name_weights": name_weights,
        "first_names": np.cumsum([0, *map(len, names[: count - 1])]),
    }
    traits = {
        "definition_length": np.log1p([len(definition) for definition in definitions[:count]]),
        "name_length": np.log1p([len(of_disease[0]) for of_disease in names[:count]]),
        "description_weight": by_disease["descriptions"].sum(axis=1),
    }
    return parts, traits


def _compile(ontology: Ontology) -> Compiled:
    count = ontology.disease_count
    findings, finding_traits = _compile_findings(ontology)
    text, text_traits = _compile_text(ontology, findings["direct"])
    kin, orpha = ontology.ancestry[:count, :count], finding_traits["orpha"]
    traits = {
        **finding_traits,
        **text_traits,
        **{name: ontology.under(roots)[:count] for name, roots in _BRANCHES.items()},
        "of_the_young": np.array(
            [
                bool(_OF_THE_YOUNG.search(f"{ontology.labels[d]} {ontology.definitions[d]}"))
                for d in range(count)
            ]
        ),
        "told_of_women": np.array([_told_of_women(ontology, disease) for disease in range(count)]),
        "parents": np.log1p([len(parents) for parents in ontology.parents[:count]]),
        **{
            name: np.array([bool(pattern.search(text)) for text in ontology.definitions[:count]])
            for name, pattern in _KINDS_OF_DEFINITION.items()
        },
        "eponym": np.array([label[:2].istitle() for label in ontology.labels[:count]]),
        "defined_by_name": np.array(
            [
                ontology.definitions[d].lower().startswith(ontology.labels[d].lower()[:12])
                for d in range(count)
            ]
        ),
        "called_rare": np.array(["rare" in text[:80] for text in ontology.definitions[:count]]),
        "in_orpha_family": (kin @ orpha > 0) * (1 - orpha),
        "over_orpha": (kin.T @ orpha > 0) * (1 - orpha),
        "popularity": _popularity(ontology),
        "subtypes": np.log(ontology.sizes[:count]),
        "synonyms": np.log1p([len(synonyms) for synonyms in ontology.synonyms[:count]]),
        "numbered": np.array([any(c.isdigit() for c in label) for label in ontology.labels[:count]]),
    }
    stacked = np.array(list(traits.values()), dtype=np.float32)
    return findings | text | {"trait_names": list(traits), "traits": stacked}


@cache
def load_index(ontology: Ontology) -> DiseaseIndex:
    made_from = [
        *lexicon_fingerprint(ontology),
        code_fingerprint(
            *(f"text/{name}" for name in ("vocabulary", "sentences", "cues", "negation")),
            "knowledge/ontology/recognition",
            "knowledge/reading/naming",
            "knowledge/reading/neighbours",
            "knowledge/ranker/annotations",
            "knowledge/ranker/index",
        ),
    ]
    return DiseaseIndex(ontology, compiled("disease-index", made_from, lambda: _compile(ontology)))
