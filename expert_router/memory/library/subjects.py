"""Which diagnosis an entry, or a passage of one, is about."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.memory.library.abbreviations import Abbreviations
from expert_router.memory.library.entry import Entry
from expert_router.memory.library.passages import DocumentPassage
from expert_router.text.words import split_words

_LONGEST_NAME, _LONGEST_TITLE, _OPENING = 200, 6, 3000
_LARGEST_FAMILY = 300
"""A parent of more diseases than this, such as "infection", is a class and not a diagnosis."""
_NAMES_AN_ILLNESS = re.compile(
    r"(?:disease|syndrome|disorder|deficiency|infection|fever|fracture|injury|poisoning|toxicity|tear|rupture"
    r"|itis|[a-z]{5}osis|oma|emia|pathy|algia)$",
    re.IGNORECASE,
)
_PREPOSITION = re.compile(r"\b(?:of|for|in|on|about|and)\b|:", re.IGNORECASE)


class Subject(NamedTuple):
    disease: int | None
    """In the ontology: the diagnosis itself or, for an outsider, the one that its name holds."""
    outsider: str = ""
    """Its name, if the ontology lacks it."""


def _diseases_in(text: str, ontology: Ontology) -> list[tuple[int, int]]:
    """Each disease that is named, with the number of words in its name."""
    spans = named_spans(text, split_words(text), ontology.diseases)
    return [
        (found[0], end - first) for found, first, end in spans if ontology.sizes[found[0]] <= _LARGEST_FAMILY
    ]


def _subject_of_title(entry: Entry, ontology: Ontology, abbreviations: Abbreviations) -> Subject | None:
    def in_its_text() -> Iterator[str]:
        words = split_words(text := entry.text[:_OPENING])
        spans = named_spans(text, words, ontology.diseases)
        return (text[words[first].start : words[end - 1].end] for _, first, end in spans)

    title = abbreviations.spelt_out(" ".join(entry.title.split()), in_its_text)
    for name in (title, *entry.other_names):
        if len(name) <= _LONGEST_NAME and (diseases := ontology.link(name)):
            return Subject(diseases[0])
    inside = _diseases_in(title[: 5 * _LONGEST_NAME], ontology)
    held = max(inside, key=lambda found: found[1])[0] if inside else None
    is_plain = len(title) <= _LONGEST_NAME and (
        entry.is_diagnosis
        or (
            not entry.traces
            and held is None
            and len(title.split()) <= _LONGEST_TITLE
            and _NAMES_AN_ILLNESS.search(title)
            and not _PREPOSITION.search(title)
        )
    )
    return Subject(held, title) if is_plain else None if held is None else Subject(held)


def subjects_of(
    entry: Entry,
    passages: Sequence[DocumentPassage],
    ontology: Ontology,
    abbreviations: Abbreviations,
    *,
    is_document: bool,
) -> Iterator[Subject | None]:
    """For each passage. In a document on many diseases its heading decides, or else what it names most."""
    whole = _subject_of_title(entry, ontology, abbreviations)
    for passage in passages:
        if whole or not is_document:
            yield whole
            continue
        headed = (ontology.link(heading[:_LONGEST_NAME]) for heading in passage.headings)
        diseases = next(
            (found for found in headed if found and ontology.sizes[found[0]] <= _LARGEST_FAMILY), None
        )
        if not diseases:
            text = "\n".join([*passage.headings[:1], entry.text[passage.start : passage.end]])
            named = Counter(disease for disease, _ in _diseases_in(text, ontology))
            diseases = [disease for disease, _ in named.most_common(1)]
        yield Subject(diseases[0]) if diseases else None
