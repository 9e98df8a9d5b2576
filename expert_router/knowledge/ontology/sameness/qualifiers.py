"""The details that make a fact specific, and when two facts' details cannot both hold."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise

from expert_router.knowledge.cache import code_fingerprint, compiled
from expert_router.knowledge.ontology.concepts import Ontology, ontology_fingerprint
from expert_router.text.words import Word, key_set, loosen, word_key, word_keys

Qualifiers = dict[str, frozenset[str]]

POSITIONS = key_set(
    "upper middle lower anterior posterior inferior superior medial lateral proximal distal "
    "cervical thoracic lumbar sacral frontal parietal occipital temporal ascending descending"
)
_BY_WORD = {
    "side": key_set("left right bilateral"),
    "acuity": key_set("acute subacute chronic"),
    "site": POSITIONS,
}
_NUMBER = re.compile(r"\d+(?:[a-z]\d*)?|[a-z]\d*|alpha|beta|gamma|delta")
_BEFORE_GREEK = re.compile(r"(?<=\d)(?=alpha|beta|gamma|delta)")
_FINER = re.compile(r"(?:[a-z]|(?<=[pq])\d+)$")
"""What "2b" adds to "2", and "7q36" to "7q"."""
_SYMBOL = re.compile(r"\b[A-Z][A-Z0-9]{2,9}\b")
INCIDENTAL = key_set("mild moderate severe sided side classic classical typical new onset early late likely")
"""Said of a disease without making it another one."""
_ONLY_QUALIFYING = INCIDENTAL.union(*_BY_WORD.values(), key_set("type stage grade class lobe form"))
_OPPOSED_PREFIXES = [
    ("hyper", "hypo"),
    ("micro", "macro"),
    ("brady", "tachy"),
    ("intra", "extra"),
    ("poly", "oligo"),
]
_OPPOSED_WORDS = [
    frozenset(map(loosen, key_set(words)))
    for words in [
        "high low",
        "large small",
        "benign malignant",
        "primary secondary tertiary",
        "dominant recessive",
        "congenital acquired",
        "hereditary acquired",
        "positive negative",
        "normal abnormal",
        "systolic diastolic",
        "deletion duplication",
        "acidosis alkalosis",
        "stenosis regurgitation",
        "viral bacterial fungal parasitic",
        "male female",
        "limited extensive",
        "central peripheral",
        "preserved reduced",
        "improved worsened unchanged",
        "improved progressed unchanged",
        "improved worsened stable",
        "sensitive resistant",
        "regular irregular",
        "above below",
        "better worse",
        "resolved persists",
        "resolved persistent",
    ]
]
OPPOSITE_WORDS = "they hold opposite words"
_UNLIKE = re.compile(r"^(?:non|un|a(?=typical)|pseudo(?!mona|mall|cyst|aneur|membr))(?=\w{4})")
_BINOMIAL = re.compile(
    r"\b[A-Z][a-z]+(?:ia|ella|us|um|as|ida) [a-z]+(?:is|ae|us|um|es|ans|i|a)\b|(?<=\b[A-Z]\. )[a-z]{4,}"
)
_CAUSED = re.compile(r"(.+?) caused (?!by)")
_MICROBIAL = re.compile(r"..(?:cocc(?:us|al)|bacter|bacill|mona[sl]?$|virus$|viral$|myces)")
_ORGANISM_ROOT = 7


def only_qualifies(words: Sequence[Word]) -> bool:
    """Whether words such as "left lower lobe" or "type 2" only add to a neighbouring phrase."""
    keys = [word.key for word in words]
    return not _ONLY_QUALIFYING.isdisjoint(keys) and all(
        k in _ONLY_QUALIFYING or _NUMBER.fullmatch(k) for k in keys
    )


@cache
def _organisms(ontology: Ontology) -> frozenset[str]:
    made_from = [
        code_fingerprint("knowledge/ontology/sameness/qualifiers"),
        *ontology_fingerprint(ontology.sources),
    ]
    parts = compiled(
        "organisms", made_from, lambda: {"keys": sorted(_named_as_causes(ontology))}, quietly=True
    )
    return frozenset(parts["keys"])


def _named_as_causes(ontology: Ontology) -> frozenset[str]:
    """Mondo gives each infection a synonym of the form "<organism> caused <disease>"."""
    named = {
        key
        for synonyms in ontology.synonyms[: ontology.disease_count]
        for synonym in synonyms
        if (cause := _CAUSED.match(synonym))
        for key in word_keys(cause[1])
        if len(key) > 3 and key.isalpha()
    }
    elsewhere = ~ontology.under(["MONDO:0005550", "MONDO:0021669"])[: ontology.disease_count]
    ordinary = {key for disease in elsewhere.nonzero()[0] for key in word_keys(ontology.labels[disease])}
    return frozenset(named - ordinary - key_set("virus bacteria fungi tick fever forest valley west western"))


def is_type_mark(key: str) -> bool:
    """Whether a word is a number or letter, such as tells one type from another."""
    return _NUMBER.fullmatch(key) is not None


def organism_words(text: str, keys: Iterable[str], ontology: Ontology) -> frozenset[str]:
    species = {
        key for name in _BINOMIAL.findall(text) if not ontology.diseases.of(name) for key in word_keys(name)
    }
    return frozenset(
        key for key in keys if key in species or key in _organisms(ontology) or _MICROBIAL.search(key)
    )


def read_qualifiers(text: str, keys: Iterable[str], ontology: Ontology) -> Qualifiers:
    keys = frozenset(part for key in keys for part in _BEFORE_GREEK.split(key))
    genes = frozenset(
        symbol for symbol in _SYMBOL.findall(text) if symbol in ontology.genes and word_key(symbol) in keys
    )
    initials = {word_key(letter) for letter in re.findall(r"\b([A-Z])\. ?[a-z]", text)}
    found = {kind: keys & words for kind, words in _BY_WORD.items()} | {
        "type": frozenset(filter(is_type_mark, keys - initials)),
        "organism": frozenset(key[:_ORGANISM_ROOT] for key in organism_words(text, keys, ontology)),
        "gene": frozenset(gene for gene in genes if gene not in ontology.diseases.abbreviations) or genes,
    }
    return {kind: values for kind, values in found.items() if values}


def differing(one: Qualifiers, other: Qualifiers) -> list[str]:
    """The kinds of detail that both give, and give differently. More detail is no difference."""

    def within(few: frozenset[str], many: frozenset[str]) -> bool:
        return few <= many or few - many <= {_FINER.sub("", value) for value in many}

    return [k for k in one if k in other and not within(one[k], other[k]) and not within(other[k], one[k])]


def _denied(keys: Sequence[str]) -> set[str]:
    """The words that a name says it is not: "non-X", "pseudo-X", "X-like"."""
    joined = {_UNLIKE.sub("", key) for key in keys if _UNLIKE.match(key)}
    before = {word for mark, word in pairwise(keys) if mark in ("non", "pseudo", "without")}
    return joined | before | {word for word, mark in pairwise(keys) if mark in ("like", "mimic")}


def opposition(one: Sequence[str], other: Sequence[str]) -> str | None:
    """How two lists of word keys say opposite things, if they do."""
    for first, second in ((one, other), (other, one)):
        if (_denied(first) - _denied(second)) & set(second):
            return "one names what the other is not"
        only_first, only_second = (
            {loosen(k) for k in a} - {loosen(k) for k in b} for a, b in ((first, second), (second, first))
        )
        for prefix, opposite in _OPPOSED_PREFIXES:
            if any(k.startswith(prefix) and opposite + k[len(prefix) :] in only_second for k in only_first):
                return f"{prefix}- against {opposite}-"
        if any(words & only_first and words & only_second for words in _OPPOSED_WORDS):
            return OPPOSITE_WORDS
    return None
