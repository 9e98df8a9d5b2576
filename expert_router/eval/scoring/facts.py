"""The facts of a text: its diagnosis in parts, stage, markers, alternatives, plan and findings."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import accumulate

from expert_router.eval.scoring.conclusion import StatedConclusion, find_conclusion
from expert_router.eval.scoring.phrases import PhrasedText
from expert_router.eval.scoring.score import Role
from expert_router.eval.scoring.statements import Statement, Statements, once_each
from expert_router.knowledge.ontology.sameness import Sameness
from expert_router.knowledge.ontology.sameness.parts import Diagnosis, Part
from expert_router.knowledge.ontology.sameness.tumours import TumourFact, read_tumour_facts
from expert_router.text.negation import Span, Status, blank
from expert_router.text.words import name_key

_PLANS = re.compile(
    r"""\b(?:(?:plan|management|treatment|recommendations?|decision|next\ steps?)\ {0,3}(?::|\r?\n)
    |recommend(?:s|ed)?\b|advis(?:es?|ed)\b|(?:agreed|decided|plan\ is|planned)\ (?:to|on|for)\b
    |(?:should|will)\ (?:receive|undergo|start|be\ (?:treated|started|given|offered|referred))\b)
    |(?:^|(?<=[.;•]\ ))
    (?:start|begin|give|offer|treat|refer|proceed|continue|arrange|initiate|administer)\b""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_PARAGRAPH = re.compile(r"\s*+.*?(?=\n\n|\n?\Z)", re.DOTALL)
_IN_THE_PAST = re.compile(
    r"\b(?:history|previous(?:ly)?|prior|ago|initial(?:ly)?|originally|if|risk)\b", re.I
)
_SIDE_FOLLOWS = re.compile(
    r"[. ]{1,4}(?:it|this|the \w{1,20}) (?:is|lies)(?: located)? (?:on|in) the ((?:left|right))\b",
    re.IGNORECASE,
)
_SURE_ODDS, _LIKELY_ODDS, _EVEN_ODDS, _DOUBTFUL_ODDS = 3.5, 2.0, 0.0, -0.5
_SHORTEST_PROBLEM_LIST = 3
_MOST_ALTERNATIVES, _LONGEST_STATEMENT = 30, 1_000


@dataclass(frozen=True)
class Alternative:
    """A diagnosis that a text only considers, or rejects."""

    statement: Statement
    text: str
    rank: int | None


@dataclass(frozen=True)
class Facts:
    diagnosis: Diagnosis | None = None
    parts: list[Statement] = field(default_factory=list)
    """One for each part of the diagnosis."""
    tumour_facts: list[Statement] = field(default_factory=list)
    """One for each of its tumour facts."""
    alternatives: list[Alternative] = field(default_factory=list)
    rest: list[Statement] = field(default_factory=list)
    """The plan and the findings."""

    @property
    def statements(self) -> list[Statement]:
        return [
            *self.parts,
            *self.tumour_facts,
            *(other.statement for other in self.alternatives),
            *self.rest,
        ]


def _overlap_test(others: list[Span]) -> Callable[[Span], bool]:
    """Whether a span overlaps any of `others`, without a pass over them all."""
    ordered = sorted(others)
    farthest = list(accumulate((end for _, end in ordered), max, initial=0))
    return lambda span: span[0] < farthest[bisect_left(ordered, (span[1],))]


def _are_problem_lists(reference: list[frozenset[str]], answer: list[frozenset[str]]) -> bool:
    """Two lists of mostly the same problems are no ranking of guesses, so their order means nothing."""
    if len(reference) < _SHORTEST_PROBLEM_LIST:
        return False
    wanted, stated = reference[:_MOST_ALTERNATIVES], answer[:_MOST_ALTERNATIVES]
    shared = [entry for entry in wanted if any(entry <= other or other <= entry for other in stated)]
    return len(shared) >= max(_SHORTEST_PROBLEM_LIST, len(stated) * 2 / 3)


class FactReader:
    """Reads one text, as a conclusion or as findings alone."""

    def __init__(self, text: str, sameness: Sameness) -> None:
        self._sameness, self._ontology = sameness, sameness.meanings.ontology
        self._phrased = PhrasedText(text, self._ontology)
        self._statements = Statements(self._phrased, self._ontology)

    @cached_property
    def findings(self) -> Facts:
        return Facts(rest=once_each(self._statements.findings, []))

    @cached_property
    def _conclusion(self) -> StatedConclusion | None:
        return find_conclusion(self._phrased, self._ontology)

    @cached_property
    def diagnosed(self) -> Facts:
        """Its facts, with whatever comes nearest to a diagnosis taken as one."""
        return self._around(self._conclusion) if self._conclusion else self._without_a_conclusion()

    @cached_property
    def as_reference(self) -> Facts:
        """A reference does not guess: what it lists after its diagnosis, the patient has too."""
        facts = self.diagnosed
        if not (facts.diagnosis and self._conclusion and self._conclusion.heads_a_plain_list):
            return facts
        read = [(other, self._sameness.read(other.text).parts) for other in facts.alternatives if other.rank]
        listed = [(other.statement, parts[0]) for other, parts in read if parts]
        return replace(
            facts,
            diagnosis=replace(
                facts.diagnosis,
                parts=facts.diagnosis.parts + [replace(p, role="complication") for _, p in listed],
            ),
            parts=facts.parts + [replace(s, role="complication", status=Status.PRESENT) for s, _ in listed],
            alternatives=[other for other in facts.alternatives if not other.rank],
        )

    def concludes(self, answer: "FactReader") -> bool:
        """Whether this reference has a diagnosis. In doubt, a plain answer tips the balance."""
        own, theirs = self._conclusion, answer._conclusion
        if own is None or self.diagnosed.diagnosis is None:
            return False
        if theirs is not None and _are_problem_lists(own.listed, theirs.listed):
            return False
        odds = -math.inf if theirs is None else theirs.odds
        is_plain = theirs is not None and (theirs.is_explicit or (theirs.is_named and theirs.is_bare))
        if own.is_bare:
            return (
                is_plain
                or (theirs is not None and theirs.is_bare and (own.is_explicit or self._is_named_in(answer)))
                or (own.is_illness and own.odds > _EVEN_ODDS)
                or min(odds - _LIKELY_ODDS, own.odds - _DOUBTFUL_ODDS) > 0
            )
        is_staged = own.is_illness and any(f.span[0] < own.span[1] for f in self.diagnosed.tumour_facts)
        if (own.is_explicit or is_staged) and (is_plain or own.odds > _EVEN_ODDS):
            return True
        if is_plain:
            return own.odds > _DOUBTFUL_ODDS
        if own.is_in_a_story:
            return min(own.odds, odds) > _LIKELY_ODDS
        return own.odds > _SURE_ODDS or (
            min(own.odds, odds) > _DOUBTFUL_ODDS and own.odds + odds > _LIKELY_ODDS
        )

    def _is_named_in(self, answer: "FactReader") -> bool:
        """Whether the answer has this whole text, as it may a name that no vocabulary knows."""
        own, theirs = (name_key(reader._phrased.text) for reader in (self, answer))
        return " " in own and f" {own} " in f" {theirs} "

    def _without_a_conclusion(self) -> Facts:
        findings = self.findings.rest
        rejected = self._considered(findings)
        spans = [other.statement.span for other in rejected]
        return Facts(alternatives=rejected, rest=[s for s in findings if s.span not in spans])

    def _diagnosis(self, start: int, end: int) -> Diagnosis:
        text = self._phrased.text
        end = min(end, start + _LONGEST_STATEMENT)
        if side := _SIDE_FOLLOWS.match(text, end - (text[end - 1] == ".")):
            between = [(side.start() - start, side.start(1) - start)]
            return self._sameness.read(blank(text[start : side.end()], between))
        return self._sameness.read(text[start:end])

    def _part(self, part: Part, offset: int) -> Statement:
        is_symptom = part.role == "complication" and part.name.is_sign and not part.name.wording.concepts
        start, end, text = offset + part.span[0], offset + part.span[1], self._phrased.text
        is_cut = text[end : end + 1] == ")" and text.count("(", start, end) > text.count(")", start, end)
        span = (start, end + is_cut)
        concept = next((name.wording.concepts[0] for name in part.names if name.wording.concepts), None)
        return self._statements.of_span(span, "finding" if is_symptom else part.role, part.status, concept)

    def _around(self, conclusion: StatedConclusion) -> Facts:
        start, diagnosis = conclusion.span[0], self._diagnosis(*conclusion.span)
        if not diagnosis.parts:
            return self._without_a_conclusion()
        # A cue may stand outside the statement, as "possibly" does before it and "less likely" after.
        status = self._phrased.context.status
        in_context = [
            replace(part, status=min(part.status, status(start + part.span[0], start + part.span[0] + 1)))
            for part in diagnosis.parts
        ]
        diagnosis = replace(diagnosis, parts=in_context)
        parts = [self._part(part, start) for part in diagnosis.parts]
        for cause in (part for part in parts if part.role == "cause"):
            agents = {
                kind: values for kind, values in cause.qualifiers.items() if kind in ("organism", "gene")
            }
            parts[0] = replace(parts[0], qualifiers=agents | parts[0].qualifiers)
        plans = self._plans(conclusion.span)
        tumour_facts = self._tumour_facts(diagnosis, conclusion, plans)
        taken = [conclusion.span, *conclusion.alternatives, *(fact.span for fact in tumour_facts)]
        is_planned, is_taken = _overlap_test(plans), _overlap_test(taken)
        rest = [
            replace(statement, role="plan") if is_planned(statement.span) else statement
            for statement in self._statements.findings
            if not is_taken(statement.span)
        ]
        rest = once_each(rest, parts)
        others = self._ranked(conclusion, diagnosis) + self._considered(rest)
        spans = [other.statement.span for other in others]
        role: dict[str, Role] = {"stage": "stage", "marker": "marker"}
        return Facts(
            replace(diagnosis, tumour_facts=tumour_facts),
            parts,
            [self._statements.of_span(fact.span, role[fact.aspect], Status.PRESENT) for fact in tumour_facts],
            others,
            [statement for statement in rest if statement.span not in spans],
        )

    def _plans(self, conclusion: Span) -> list[Span]:
        """The sentences that plan, and the paragraphs under a heading that does."""
        text, context, spans = self._phrased.text, self._phrased.context, list[Span]()
        for cue in _PLANS.finditer(text):
            if spans and cue.end() <= spans[-1][1]:
                continue
            start, end = context.sentences[context.sentence_at(cue.start())]
            if cue[0][-1] in ":\n":
                paragraph = _PARAGRAPH.match(text, cue.end())
                start, end = cue.start(), paragraph.end() if paragraph else len(text)
            if start <= conclusion[0] < end:
                start, end = (conclusion[1], end) if cue.start() > conclusion[0] else (start, conclusion[0])
            spans.append((start, end))
        return spans

    def _tumour_facts(
        self, diagnosis: Diagnosis, conclusion: StatedConclusion, plans: list[Span]
    ) -> list[TumourFact]:
        """Those of the conclusion, and those that the rest of the text adds about the present."""
        text, context, start = self._phrased.text, self._phrased.context, conclusion.span[0]
        facts = [replace(f, span=(start + f.span[0], start + f.span[1])) for f in diagnosis.tumour_facts]
        if len(context.sentences) > 1 or start:
            stated = {fact.subject for fact in facts}
            is_aside = _overlap_test([conclusion.span, *conclusion.alternatives, *plans])
            is_past = cache(lambda sentence: _IN_THE_PAST.search(text, *context.sentences[sentence]))
            for fact in read_tumour_facts(text, context, self._ontology):
                if not (
                    fact.subject in stated
                    or is_aside(fact.span)
                    or is_past(context.sentence_at(fact.span[0]))
                ):
                    facts.append(fact)
        return list({(fact.subject, fact.value, fact.site): fact for fact in reversed(facts)}.values())[::-1]

    def _ranked(self, conclusion: StatedConclusion, diagnosis: Diagnosis) -> list[Alternative]:
        """The answer heads the ranking, so its own entry in a list is not counted again."""
        name, spans = diagnosis.parts[0].name, conclusion.alternatives[:_MOST_ALTERNATIVES]
        texts = [self._phrased.text[start:end][:_LONGEST_STATEMENT] for start, end in spans]
        others = [
            (span, text)
            for span, text in zip(spans, texts, strict=True)
            if text.partition("(")[0].strip(" .").casefold() != name.text.casefold()
        ]
        return [
            Alternative(self._statements.of_span(span, "alternative", Status.POSSIBLE), text, rank)
            for rank, (span, text) in enumerate(others, 2)
        ]

    def _considered(self, statements: list[Statement]) -> list[Alternative]:
        """The diseases that it doubts or denies."""
        return [
            Alternative(
                s if s.is_denied else replace(s, role="alternative"), self._phrased.text[slice(*s.span)], None
            )
            for s in statements
            if s.role == "finding" and s.status != Status.PRESENT and not s.in_relative
            if any(name.concepts[0] < self._ontology.disease_count for name in self._phrased.names_in(s.span))
        ][:_MOST_ALTERNATIVES]
