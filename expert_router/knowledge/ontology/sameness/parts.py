"""The parts of a diagnosis as people write it: "X (Y) due to Z, with W, stage II"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from expert_router.knowledge.ontology.recognition import named_spans
from expert_router.knowledge.ontology.sameness.evidence import kinship
from expert_router.knowledge.ontology.sameness.meanings import NameMeaning, NameMeanings
from expert_router.knowledge.ontology.sameness.roots import names_an_illness
from expert_router.knowledge.ontology.sameness.tumours import TumourFact, read_tumour_facts
from expert_router.knowledge.ontology.sameness.wordlists import FRAMING_WORDS, FUNCTION_WORDS, NAMES_A_TYPE
from expert_router.text.negation import CueScopes, Span, Status, blank, hide
from expert_router.text.words import key_set, split_words

PartRole = Literal["diagnosis", "cause", "complication", "context"]

# Where several stand between two parts, the first in this table decides.
_LINKS = {
    "guess": r"(?:and/)?or|vs\b\.?|versus",
    "cause": r"due\ to|secondary\ to|(?:caused|induced|triggered|precipitated|driven)\ by|attribut\w+\ to"
    r"|(?:resulting|arising)\ from|from|(?<!-)related\ to|complicating"
    r"|2/2|d/t|owing\ to|as\ a\ (?:result|complication)\ of",
    "context": r"(?:in|on)\ (?:the|a)\ (?:setting|context|background)(?:\ of)?|in\ an?|after|following|during"
    r"|incidental(?:ly)?|status\ post|s/p|history\ of|superimposed\ on",
    "complication": r"(?:(?<!-)associated\ )?with(?:out)?|w/o?|(?:complicated|accompanied)\ by|causing"
    r"|leading\ to|resulting\ in|(?:presenting|manifesting|masquerading)\ (?:as|with)|involving|invading"
    r"|mimicking|(?:progress|evolv|transform)(?:ing|ed)\ (?:in)?to|rather\ than|including"
    r"|not(?!\ (?:otherwise|elsewhere))|no",
    "alias": r"most\ likely|likely|probabl[ey]|specifically|namely|consistent\ with|i\.e\.|also\ known\ as",
    "and": r"and|plus|as\ well\ as",
}
_LINK = re.compile(
    "|".join(rf"(?P<{kind}>(?<![\w/-])(?:{words})(?![\w/-]))" for kind, words in _LINKS.items())
    + r"|(?P<post>(?<=\s)post(?=[\s–‑-]))|(?P<within>(?<=\s)in(?=\s))|(?P<slash>/)"
    + r"|(?P<spread>(?<=\s)(?:spread(?:ing)?\ )?to(?=\s))"
    + r"|(?P<comma>[,;\n•]|(?<!:):(?!:)|\s[-–+&]\s|—|\.\s(?=(?-i:[A-Z])))",
    re.IGNORECASE | re.VERBOSE,
)
_LINKS_LIKE = {"post": "context", "within": "context", "spread": "complication"}
_LINKED_ROLES: dict[str, PartRole] = {"cause": "cause", "complication": "complication", "context": "context"}
_SPREADS = re.compile(r"metasta|\b(?:mets|spread)", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^()]*\)")
_ITEM = re.compile(r"[^,;()]+")
_EXAMPLES = re.compile(r"\b(?:e\.g|or|vs|versus|such as)\b", re.IGNORECASE)
_LEAD_IN = (FUNCTION_WORDS | FRAMING_WORDS) - {"t", "s", "e", "g", "primary"}
_MAKES_AN_ADJECTIVE = key_set("associated related induced mediated dependent") | NAMES_A_TYPE
_MOST_JOINED_WORDS, _MOST_EMBEDDED, _LONGEST_EMBEDDED = 3, 6, 250
MOST_PARTS, _LONGEST_TEXT = 24, 1_100
"""Each name is set against every other, so a statement is read only so far. Other names count as parts."""


@dataclass
class Part:
    span: Span
    role: PartRole
    status: Status
    names: list[NameMeaning]
    """Its name, then its other names."""
    details: list[NameMeaning] = field(default_factory=list)
    """What else is said of it, in brackets or after a comma."""
    is_guess: bool = False
    """It is one of several, joined by "or"."""
    is_listed: bool = False
    """Only a comma or a new line parts it from the diagnosis before it."""

    @property
    def name(self) -> NameMeaning:
        return self.names[0]

    @property
    def is_denied(self) -> bool:
        return self.status <= Status.UNLIKELY


@dataclass(frozen=True, eq=False)
class Diagnosis:
    parts: list[Part]
    tumour_facts: list[TumourFact]
    beside: list[NameMeaning]
    """The words of the tumour facts, which the parts' names leave out."""

    @property
    def text(self) -> str:
        """What it affirms, for the encoder."""
        names = (part.name.text for part in self.parts[:_MOST_EMBEDDED] if not part.is_denied)
        return ", ".join(names).lower()[:_LONGEST_EMBEDDED]

    def around(self, name: NameMeaning | None) -> list[NameMeaning]:
        """All that it affirms, apart from `name`."""
        is_a_guess = any(part.is_guess and name in part.names for part in self.parts)
        # One guess says nothing of another.
        kept = [
            p
            for p in self.parts
            if not p.is_denied and not (is_a_guess and p.is_guess and name not in p.names)
        ]
        said = [n for part in kept for n in (*part.names, *part.details)]
        return [other for other in said + self.beside if other is not name]


def _is_no_disease(name: NameMeaning, beside: NameMeaning) -> bool:
    """After a disease, a sign, a score or a laboratory value is said of it, and is no second diagnosis."""
    if name.wording.keys[-1] in _MAKES_AN_ADJECTIVE:
        return True
    if name.is_whole or not beside.wording.concepts:
        return False
    is_coded = any(word.is_initials or word.kind == "code" for word in name.words.values())
    sounds_ill = any(names_an_illness(key) and key != "lesion" for key in name.wording.keys)
    return (name.is_sign and not name.wording.concepts) or (is_coded and not sounds_ill)


class _Reader:
    def __init__(self, text: str, meanings: NameMeanings) -> None:
        self._meanings, self._ontology = meanings, meanings.ontology
        words = split_words(text)
        self._named = [
            (words[first].start, words[end - 1].end)
            for names in (self._ontology.diseases, self._ontology.findings)
            for _, first, end in named_spans(text, words, names)
            if end - first > 1
        ]
        self._context = CueScopes(text, self._named)
        self.facts = read_tumour_facts(text, self._context, self._ontology)
        self._text, self._uncued = text, hide(text, self._context.cues)
        self.parts: list[Part] = []

    def _is_named(self, start: int, end: int) -> bool:
        return any(first <= start and end <= last for first, last in self._named)

    def _is_inside_a_name(self, start: int, end: int) -> bool:
        return self._is_named(start - 1, end + 1)

    def _is_full(self) -> bool:
        return sum(len(part.names) for part in self.parts) >= MOST_PARTS

    def read(self) -> None:
        """A marker in a disease's own name stays there, as does a fact that is all there is to go by."""
        loose = [f.span for f in self.facts if f.aspect == "stage" or not self._is_named(*f.span)]
        self._cut(blank(self._text, loose))
        if loose and not (self.parts and self.parts[0].name.is_illness and self.parts[0].name.heads):
            self.parts = []
            self._cut(self._text)

    def _cut(self, plain: str) -> None:
        asides = [
            found.span()
            for found in _BRACKETS.finditer(plain)
            if not self._is_named(found.start(), found.end() - 1)
        ]
        self._plain, self._outside = plain, blank(plain, asides)
        links: set[str] = set()
        start = 0
        for link in [*_LINK.finditer(self._outside), None]:
            if self._is_full():
                return
            if link and link["spread"]:
                if not self._leads_to_a_secondary(start, link):
                    continue
            elif link and self._is_inside_a_name(*link.span()):
                continue
            end = link.start() if link else len(plain)
            # "Post" opens a name as often as it follows one.
            if link and link["post"] and not self._meaning(start, end).wording.concepts:
                continue
            if link and link["within"] and not self._joins_two_diseases(start, link):
                continue
            if span := self._trimmed(self._outside, start, end):
                self._add(
                    span, next((kind for kind in [*_LINKS, "slash", "semicolon"] if kind in links), "comma")
                )
                links = set()
            for aside in asides:
                if start <= aside[0] < end:
                    self._add_aside(*aside)
            if link and link[0] == ";":
                links.add("semicolon")
            if link:
                kind = link.lastgroup or "comma"
                links.add(_LINKS_LIKE.get(kind, kind))
                start = link.end()

    def _joins_two_diseases(self, start: int, link: re.Match[str]) -> bool:
        """ "In" leads more often to a site than to the setting."""
        first, second = self._sides(start, link)
        is_ill = first.wording.concepts or (first.wording.keys and names_an_illness(first.wording.keys[-1]))
        return bool(is_ill and second.wording.concepts)

    def _leads_to_a_secondary(self, start: int, link: re.Match[str]) -> bool:
        """The site that a tumour has spread to is no part of its name."""
        if not _SPREADS.search(self._text, start, link.end()):
            return False
        tumour, place = self._sides(start, link)
        return bool(tumour.wording.concepts) and not place.has("agent") and not _SPREADS.search(tumour.text)

    def _sides(self, start: int, link: re.Match[str]) -> tuple[NameMeaning, NameMeaning]:
        after = _LINK.search(self._outside, link.end())
        end = after.start() if after else len(self._outside)
        return self._meaning(start, link.start()), self._meaning(link.end(), end)

    def _trimmed(self, text: str, start: int, end: int) -> Span | None:
        """Without the words that only lead in or out."""
        spans = [(start + w.start, start + w.end, w.key) for w in split_words(text[start:end])]
        kept = [
            (a, b)
            for a, b, key in spans
            if (key not in _LEAD_IN and self._uncued[a] != "_") or text[a:b] == "ALL" or self._is_named(a, b)
        ]
        return (kept[0][0], kept[-1][1]) if kept else None

    def _meaning(self, start: int, end: int) -> NameMeaning:
        return self._meanings.of(" ".join(self._outside[start:end].split()))

    def _is_another_disease(self, one: NameMeaning, other: NameMeaning) -> bool:
        """Whether Mondo has both, and no vocabulary takes one for the other or a kind of it."""
        if not (one.is_whole and other.is_whole):
            return False
        return not any(
            (known.senses | known.filed_under) & b.above
            for a, b in ((one, other), (other, one))
            for known in a.names
            if known.roots >= {own for own, word in a.words.items() if word.kind != "descriptor"}
        )

    def _add(self, span: Span, link: str) -> None:
        name, status = self._meaning(*span), self._context.status(*span)
        part = Part(span, "diagnosis", status, [name])
        if not self.parts:
            self.parts.append(part)
            return
        last = self.parts[-1]
        starts_anew = link == "semicolon" and last.role != "diagnosis" and name.wording.concepts
        if role := _LINKED_ROLES.get(link):
            is_organism = role == "complication" and all(w.kind == "agent" for w in name.words.values())
            self.parts.append(replace(part, role="cause" if is_organism else role))
        elif starts_anew and status > Status.POSSIBLE:
            self.parts.append(part)
        elif not (name.is_illness and last.name.is_illness) and last.is_denied == part.is_denied:
            self._join(last, span, name, link)
        elif self._is_alias(last, name, link, status):
            last.names.append(name)
        else:
            part.is_guess, part.is_listed = link in ("guess", "slash"), link in ("comma", "semicolon")
            last.is_guess |= part.is_guess
            is_aside = last.role == "diagnosis" and not part.is_guess and _is_no_disease(name, last.name)
            self.parts.append(
                replace(part, role="complication" if link == "alias" or is_aside else last.role)
            )

    def _is_alias(self, last: Part, name: NameMeaning, link: str, status: Status) -> bool:
        if status <= Status.UNLIKELY or last.is_denied:
            return False
        if link in ("slash", "alias"):
            return not self._is_another_disease(last.name, name)
        shared = set(name.wording.concepts) & set(last.name.wording.concepts)
        is_initials = all(word.is_initials for word in name.words.values())
        is_shortened = (
            is_initials
            and name.text[0].lower() == last.name.text[0].lower()
            and link in ("comma", "semicolon")
        )
        return bool(shared and name.is_whole) or is_shortened

    def _join(self, last: Part, span: Span, name: NameMeaning, link: str) -> None:
        """Words that are no illness by themselves belong to their neighbour: "head and neck cancer"."""
        if last.role != "diagnosis" and link != "slash" and name.heads and last.name.heads:
            self.parts.append(Part(span, last.role, last.status, [name]))
        elif not last.name.is_illness or (len(name.words) <= _MOST_JOINED_WORDS and not last.details):
            last.span = (last.span[0], span[1])
            last.names[0] = self._meaning(*last.span)
        else:
            last.details.append(name)

    def _items(self, start: int, end: int) -> Iterator[Span]:
        for item in _ITEM.finditer(self._plain, start, end):
            if span := self._trimmed(self._plain, *item.span()):
                yield span

    def _narrowed(self, name: NameMeaning, aside: NameMeaning) -> NameMeaning | None:
        """An aside may give the histology, which with the site is a kind of the disease before it."""
        sites = [word.written for word in name.words.values() if word.kind == "site"]
        if not sites or aside.has("site") or not name.is_whole:
            return None
        joined = self._meanings.of(" ".join([*sites, aside.text]))
        is_below = joined.is_whole and kinship(joined, name, self._ontology)[0] == "below"
        return joined if is_below else None

    def _add_aside(self, start: int, end: int) -> None:
        if not self.parts:
            return
        last, is_examples = self.parts[-1], _EXAMPLES.search(self._plain, start, end)
        for number, span in enumerate(self._items(start, end)):
            if self._is_full():
                return
            name, status = self._meanings.of(self._plain[slice(*span)]), self._context.status(*span)
            if status <= Status.UNLIKELY and not last.is_denied:
                self.parts.append(Part(span, "complication", status, [name]))
            elif number or is_examples or not name.is_illness or name.wording.keys[-1] in NAMES_A_TYPE:
                last.details.append(name)
            elif narrower := self._narrowed(last.name, name):
                last.names[0] = narrower
            elif self._is_another_disease(last.name, name) and not all(
                w.is_initials for w in name.words.values()
            ):
                self.parts.append(Part(span, "complication", status, [name]))
            else:
                last.names.append(name)


def read_diagnosis(text: str, meanings: NameMeanings) -> Diagnosis:
    text = text[:_LONGEST_TEXT]
    reader = _Reader(text, meanings)
    words = split_words(text)
    if words and meanings.ontology.diseases.of(text) and not any(f.aspect == "stage" for f in reader.facts):
        span = (words[0].start, words[-1].end)
        return Diagnosis(
            [Part(span, "diagnosis", Status.PRESENT, [meanings.of(text[slice(*span)])])], reader.facts, []
        )
    reader.read()
    beside = " ".join(dict.fromkeys(text[slice(*fact.span)] for fact in reader.facts))
    return Diagnosis(reader.parts, reader.facts, [meanings.of(beside)] if beside else [])
