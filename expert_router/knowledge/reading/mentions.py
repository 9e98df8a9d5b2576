"""Findings, diseases and genes in a note, each with what the note says about it.

It is read by rules, in English only. How much is missed has not been measured, nor have real hospital notes.
Known limits:

- Misspellings, most descriptions in other words, and shorthand with several meanings ("CP") are missed.
- A comma list can be ambiguous: "no fever, cough" denies the cough.
- Time is ignored: a finding that has resolved, or a diagnosis that was later overturned, is present.
- Outside a family history, "She also had a rash" is the patient's even after a sentence about the mother.
  So are a pregnancy's history and a fetus's findings.
- In a long list of tests that "were negative", the first names can be read as present.
- Without a range in the text, blood counts and most chemistry are judged by adult ranges in children too.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal

from expert_router.core.case import Term
from expert_router.knowledge.reading.dipstick import dipstick_findings
from expert_router.knowledge.reading.lexicon import Lexicon
from expert_router.knowledge.reading.naming import Named, named_diseases, named_findings
from expert_router.knowledge.reading.results import MeasuredResult, results
from expert_router.knowledge.reading.senses import is_meant, is_narrowed
from expert_router.knowledge.reading.symbols import abbreviations, coded_findings, genes
from expert_router.text.cues import Span, Status
from expert_router.text.layout import plain
from expert_router.text.notes import NoteScopes
from expert_router.text.words import Word, split_words

Kind = Literal["finding", "disease", "gene", "protein"]

_NEAR = 40


@dataclass(frozen=True)
class Mention:
    kind: Kind
    concepts: tuple[int, ...]
    """For a gene, or a protein (a gene's symbol where no variant is reported), the diseases it causes."""
    span: Span
    status: Status
    in_relative: bool


class _Spans:
    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)
        self._farthest = list(accumulate((end for _, end in self._spans), max))

    def reach(self, start: int) -> int:
        """The farthest end of those that start at or before `start`."""
        place = bisect_right(self._spans, start, key=lambda span: span[0])
        return self._farthest[place - 1] if place else 0

    def hold_strictly(self, span: Span) -> bool:
        return self.reach(span[0]) > span[1] or self.reach(span[0] - 1) >= span[1]


def _finding_of(result: MeasuredResult, lexicon: Lexicon) -> int | None:
    return lexicon.analytes[result.analyte].get(f"{result.fluid} {result.level}")


def _in_words(
    text: str, words: Sequence[Word], measured: Sequence[MeasuredResult], lexicon: Lexicon
) -> list[Named]:
    """A name inside a longer one says nothing of its own, as "fever" does not in "yellow fever"."""
    findings, diseases = (
        list(named_findings(text, words, lexicon)),
        list(named_diseases(text, words, lexicon)),
    )
    longer_findings, longer_diseases = (
        _Spans(named.span for named in found) for found in (findings, diseases)
    )
    judged = _Spans(
        result.span
        for result in measured
        if result.has_a_value
        or (result.fluid != "blood" and result.level)
        or _finding_of(result, lexicon) is not None
    )
    named = [one for one in findings if not longer_diseases.hold_strictly(one.span)]
    named += [one for one in diseases if not longer_findings.hold_strictly(one.span)]
    # "High lymphocyte count" in a lavage goes on past the result's own words.
    elsewhere = {result.span[0] for result in measured if result.fluid == "other" and result.level}
    named = [one for one in named if one.span[0] not in elsewhere]
    return [one for one in named if judged.reach(one.span[1] - 1) < one.span[1]]


def _less_labels(text: str, mentions: list[Mention]) -> list[Mention]:
    """In "Rash: no rash" and "Allergies: no drug allergies", the first is only a label."""
    kept, next_at = [], dict[tuple[Kind, tuple[int, ...] | str], int]()
    for one in sorted(mentions, key=lambda one: one.span, reverse=True):
        start, end = one.span
        name = text[start:end].lower()
        following = min(next_at.get((one.kind, key), end + _NEAR) for key in (one.concepts, name))
        is_label = text.startswith(":", end) and following < end + _NEAR
        if not is_label or "\n" in text[end + 1 : following].lstrip():
            kept.append(one)
        next_at[one.kind, one.concepts] = start
        if one.status == Status.ABSENT:
            next_at[one.kind, name.rpartition(" ")[2]] = start
    return sorted(kept, key=lambda one: one.concepts[0], reverse=True)


def _measured(measured: Sequence[MeasuredResult], scopes: NoteScopes, lexicon: Lexicon) -> Iterator[Mention]:
    for result in measured:
        start = result.span[0]
        if (finding := _finding_of(result, lexicon)) is not None and scopes.is_stated(start):
            status = Status.PRESENT if result.has_a_value else scopes.status(start, start + 1)
            yield Mention("finding", (finding,), result.span, status, scopes.in_relative(start))


def _from_terms(
    text: str, terms: Sequence[Term], seen: Sequence[Mention], lexicon: Lexicon
) -> Iterator[Mention]:
    spans = {mention.concepts[0]: mention.span for mention in reversed(seen) if mention.kind == "finding"}
    for term in dict.fromkeys(terms):
        if (finding := lexicon.ontology.finding(term.id)) is not None:
            status = Status.ABSENT if term.excluded else Status.PRESENT
            yield Mention(
                "finding", (finding,), spans.get(finding, (0, len(text))), status, in_relative=False
            )


def read_mentions(
    lexicon: Lexicon, written: str, age: float | None = None, terms: Sequence[Term] = ()
) -> tuple[list[Mention], NoteScopes]:
    """Everything that a text states, in order, and the reach of its cues. `terms` replace what it names."""
    text = plain(written)
    words, first_finding = split_words(text), lexicon.ontology.disease_count
    measured = results(text, words, lexicon, age)
    named = _in_words(text, words, measured, lexicon)
    named += [*abbreviations(text, named, lexicon), *coded_findings(text, lexicon)]
    scopes = NoteScopes(text, [one.span for one in named])

    def mention(kind: Kind, one: Named) -> Mention:
        return Mention(kind, *one, scopes.status(*one.span), scopes.in_relative(one.span[0]))

    stated = (mention("finding" if one.concepts[0] >= first_finding else "disease", one) for one in named)
    found = [
        one
        for one in stated
        if scopes.is_stated(one.span[0])
        and is_meant(text, one.span, one.concepts[0], one.status == Status.ABSENT, lexicon)
    ]
    found = [
        one
        for one in _less_labels(text, found)
        if one.status >= Status.POSSIBLE or not is_narrowed(text, one.span, lexicon)
    ]
    found += _measured(measured, scopes, lexicon)
    dipped = (one for one in dipstick_findings(text, lexicon) if scopes.is_stated(one.span[0]))
    found += [mention("finding", one) for one in dipped]
    for word in (word for word in words if word.key in lexicon.denying):
        denied = mention("finding", Named((lexicon.denying[word.key],), (word.start, word.end)))
        found.append(replace(denied, status=Status.ABSENT))
    if terms:
        found = list(_from_terms(text, terms, found, lexicon))
    found += [mention(kind, one) for kind, one in genes(text, scopes.sentences, lexicon)]
    return sorted(dict.fromkeys(found), key=lambda one: one.span[0]), scopes
