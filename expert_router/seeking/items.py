"""Cutting a case into what is handed over and the items that must be asked for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from expert_router.core.case import PRESENTATION, QUESTION, SETTING, Evidence, Stage
from expert_router.seeking.meaning import Meaning, meaning_of, mentions, without_sample
from expert_router.seeking.parts import panel_of, phrases_of
from expert_router.text.sentences import sentences

_HANDED_OVER = ("demographics", PRESENTATION, QUESTION, SETTING)
_BEDSIDE = ("history", "examination")
_LABEL = re.compile(r"([^:\n.]{1,120}):\s")
_REPORTING = re.compile(
    r"\b(?:show|reveal|demonstrat|identif|confirm|indicat|disclos|detect|display)(?:e?s|i?ed|ies|e)?\b",
    re.IGNORECASE,
)
_VERB = re.compile(
    rf"{_REPORTING.pattern}|\b(?:was|were|is|are|had|grew|found|gave|yielded|returned|contained|measured)\b|:",
    re.IGNORECASE,
)
_MEASURED = re.compile(
    r"(?<![\w-])(?>[\w-]*?(?=[A-Za-z]))((?:[A-Za-z][\w-]*+ ){0,3}[A-Za-z][\w-]*+):?"
    r"(?= (?:(?:was|were|of|is) )?(?:[<>]?\d|(?:posi|nega)tive|(?:non-?)?reactive))"
)
_OUTCOME = re.compile(
    r"(?:[:=(),\s]|\b(?:was|were|is|are|of|at|levels?|count|concentration|[A-Z]{2,5})\b){0,8}+"
    r"(?:[<>≤≥~]? ?\d|(?i:(?:posi|nega)tive|(?:ab)?normal|elevated|raised|increased|decreased|high|low)\b)"
)
_OF_A_TEST = re.compile(
    r"\b(?:test|testing|assay|level|concentration|collection|serum|plasma|study|screen|microscopy|analysis|stain|staining|ELISA)s?\b",
    re.IGNORECASE,
)
_CONTINUING = re.compile(r"(?:it|this|these|they|there|the (?:findings|results|patient))\b", re.IGNORECASE)
_STATES_THE_ANSWER = re.compile(
    r"(?:(?:the|final|correct|discharge|principal|working) )*(?:diagnos[ei]s|answer|dx)", re.IGNORECASE
)
_LABEL_LENGTH = 60
_REACH = 60


@dataclass(frozen=True)
class Item:
    label: str
    """Unique in its case."""
    heading: str
    """The words that say what it is, without what was found."""
    evidence: Evidence
    stage: int

    @cached_property
    def title(self) -> Meaning:
        """What the heading says or, where it names no enquiry, the modality too."""
        named = meaning_of(self.heading)
        if named.enquiries:
            return named
        modality = self.evidence.modality
        kind = meaning_of(modality.replace("tests", "laboratory"))
        return named | (kind if kind.enquiries else meaning_of("history"))

    @cached_property
    def is_named(self) -> bool:
        """Whether its heading says what kind of thing it is."""
        return bool(meaning_of(self.heading).enquiries)

    @cached_property
    def is_bedside(self) -> bool:
        return any(path[0] in _BEDSIDE for path in self.title.enquiries)

    @cached_property
    def names(self) -> frozenset[str]:
        """The words, and initials of words, that say what was tested and give no result away."""
        subjects = [self.heading, *_MEASURED.findall(self.evidence.text)]
        subjects += [_VERB.split(line, 1)[0] for line in self.sentences if _REPORTING.search(line)]
        runs = [re.findall(r"[a-z]+", subject.lower()) for subject in subjects]
        initials = {
            "".join(word[0] for word in run[start : start + length])
            for run in runs
            for length in (3, 4, 5)
            for start in range(len(run) - length + 1)
        }
        return frozenset(initials).union(*(meaning_of(subject).words for subject in subjects))

    @property
    def description(self) -> str:
        """What its topic says after the colon."""
        return (self.evidence.topic or "").partition(":")[2].strip()

    @cached_property
    def listed(self) -> list[Meaning]:
        """The kinds of enquiry in its description, in order."""
        meanings = (without_sample(meaning_of(phrase)) for phrase in phrases_of(self.description))
        return [meaning for meaning in meanings if meaning.enquiries]

    @cached_property
    def reported(self) -> list[Meaning]:
        """The tests that its text gives a result of. One without a specimen has that of its only heading."""
        usual = self.title.specimens if len(self.title.enquiries) == 1 else frozenset()
        clauses = (clause for sentence in self.sentences for clause in sentence.split(";"))
        tests = (test for clause in clauses for test in _tests_in(clause, self.is_bedside))
        return [replace(test, specimens=test.specimens or usual) for test in tests]

    @cached_property
    def sentences(self) -> list[str]:
        return [self.evidence.text[start:end].strip() for start, end in sentences(self.evidence.text)]

    @cached_property
    def body(self) -> Meaning:
        return meaning_of(self.evidence.text)


def _tests_in(sentence: str, is_bedside: bool) -> Iterator[Meaning]:
    """Analytes that a value follows, and the sentence's subject. A history that recalls a scan is no scan."""
    verb = None if is_bedside else _VERB.search(sentence)
    subject_ends = verb.start() if verb and verb.start() <= 2 * _REACH else 0
    for name in (name for name in mentions(sentence) if name.tree == "enquiries"):
        is_measured = name.path[0] == "laboratory tests" and _OUTCOME.match(sentence, name.end)
        if is_measured or name.end <= subject_ends:
            around = meaning_of(sentence[max(name.start - _REACH, 0) : max(name.end, subject_ends)])
            yield replace(around, enquiries=frozenset({name.path}))


def handed_over(stages: Sequence[Stage]) -> list[tuple[Evidence, ...]]:
    """For each stage, what needs no request. Without a presentation, the first other evidence stands in."""
    everything = [item for stage in stages for item in stage.evidence]
    has_presentation = any(item.modality == PRESENTATION for item in everything)
    first = (
        None if has_presentation else next((e for e in everything if e.modality not in _HANDED_OVER), None)
    )
    return [tuple(e for e in stage.evidence if e is first or e.modality in _HANDED_OVER) for stage in stages]


def items_of(stages: Sequence[Stage]) -> list[Item]:
    items, uses = [], Counter[str]()
    for number, (stage, given) in enumerate(zip(stages, handed_over(stages), strict=True), 1):
        for evidence in (item for item in stage.evidence if not any(item is other for other in given)):
            for place, (heading, text) in enumerate(_pieces(evidence)):
                label = re.split(r"[:\n]", heading)[0][:_LABEL_LENGTH].strip() or evidence.modality
                if _STATES_THE_ANSWER.fullmatch(label):
                    continue
                uses[label] += 1
                piece = evidence.model_copy(update={"text": text, "image": None if place else evidence.image})
                items.append(Item(label + f" ({uses[label]})" * (uses[label] > 1), heading, piece, number))
    return items


def _pieces(evidence: Evidence) -> Iterator[tuple[str, str]]:
    """The heading and the text of each item in a piece of evidence."""
    lines = [line for line in evidence.text.splitlines() if line.strip()]
    labels = [match[1] for line in lines if (match := _LABEL.match(line))]
    if evidence.topic or not lines:
        yield evidence.topic or evidence.modality, evidence.text
    elif len(labels) == len(lines) and (len(lines) > 1 or len(labels[0]) < _LABEL_LENGTH):
        for _, group in groupby(zip(labels, lines, strict=True), lambda pair: _panel(pair[0])):
            headings, texts = zip(*group, strict=True)
            yield "\n".join(headings), "\n".join(texts)
    elif any(path[0] in _BEDSIDE for path in meaning_of(evidence.modality).enquiries):
        yield evidence.modality, evidence.text
    else:
        yield from _investigations(evidence.text)


def _panel(label: str) -> Sequence[str]:
    """Lines under one label, or of one panel, are one item. Each study under "Imaging" is its own."""
    parts = label.split(", ")
    for path in sorted(meaning_of(parts[0]).enquiries):
        if panel := panel_of(path):
            return panel
    return parts[: 1 + (meaning_of(parts[0]).enquiries == {("imaging",)} and not meaning_of(parts[0]).sites)]


def _investigations(text: str) -> Iterator[tuple[str, str]]:
    """In prose, an item runs from a sentence that names an investigation to the next that does."""
    starts: list[tuple[int, str]] = []
    for start, end in sentences(text):
        sentence = text[start:end].strip()
        subject = _VERB.split(sentence, 1)[0].strip()
        is_a_test = _REPORTING.search(sentence) or _OF_A_TEST.search(subject)
        is_new = meaning_of(subject).enquiries or (is_a_test and not _CONTINUING.match(subject))
        if is_new or not starts:
            starts.append((start if starts else 0, subject if is_new or _VERB.search(sentence) else ""))
    ends = [start for start, _ in starts[1:]] + [len(text)]
    for (start, subject), end in zip(starts or [(0, "")], ends, strict=True):
        yield subject, text[start:end].strip()
