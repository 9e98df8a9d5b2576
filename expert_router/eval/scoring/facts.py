"""The facts of a text, with all that matching needs to know about each."""

from collections import defaultdict
from dataclasses import dataclass, replace

from expert_router.eval.scoring.naming import Naming, naming
from expert_router.eval.scoring.phrases import Phrase, PhrasedText
from expert_router.eval.scoring.qualifiers import Qualifiers, read_qualifiers
from expert_router.eval.scoring.roles import Roles
from expert_router.eval.scoring.score import Fact, Role
from expert_router.eval.scoring.wordlists import FRAMING_WORDS, NOTHING_FOUND
from expert_router.knowledge.context import Span, Status
from expert_router.knowledge.names import is_abbreviation
from expert_router.knowledge.ontology import Ontology
from expert_router.knowledge.words import split_words, stem, word_key, word_keys

_FRAMING_WEIGHT = 0.2
_CLINICAL_WEIGHT = 1.5


@dataclass(frozen=True)
class Term:
    """A word of a fact."""

    written: str
    root: str
    weight: float
    is_initials: bool
    concepts: frozenset[int]
    """The concepts whose name it is part of."""


@dataclass(frozen=True)
class Statement:
    text: str
    span: Span
    role: Role
    status: Status
    in_relative: bool
    keys: tuple[str, ...]
    terms: tuple[Term, ...]
    surroundings: tuple[Term, ...]
    """The terms of its whole sentence."""
    sentence: str
    namings: tuple[Naming, ...]
    """For anything but a finding: its name, then its aliases."""
    concept: int | None
    qualifiers: Qualifiers
    details: tuple[str, ...] = ()
    """For a diagnosis: the keys of what is hung on it, as in "X (viral)" or "X, HER2-positive"."""

    @property
    def is_denied(self) -> bool:
        return self.status == Status.ABSENT

    @property
    def reports_nothing(self) -> bool:
        """It is a bare "none" or "unremarkable"."""
        return all(key in NOTHING_FOUND or key in FRAMING_WORDS or key == "non" for key in self.keys)

    def _as_written(self, key: str) -> str:
        """The word behind a qualifier's key, which may be only a root."""
        words = (
            self.sentence[w.start : w.end].lower()
            for w in split_words(self.sentence)
            if w.key.startswith(key)
        )
        return next(words, key) if len(key) > 3 and key.islower() else key

    def as_fact(self, weight: float, ontology: Ontology) -> Fact:
        certainties = {Status.POSSIBLE: "possible", Status.UNLIKELY: "unlikely"}
        return Fact.model_validate(
            {
                "text": self.text,
                "span": self.span,
                "role": self.role,
                "concept": None if self.concept is None else ontology.ids[self.concept],
                "polarity": "absent" if self.is_denied else "present",
                "certainty": certainties.get(self.status, "certain"),
                "qualifiers": {
                    kind: sorted(map(self._as_written, values)) for kind, values in self.qualifiers.items()
                },
                "weight": round(weight, 4),
            }
        )


def _terms(phrase: Phrase, phrased: PhrasedText) -> tuple[Term, ...]:
    names = phrased.names_in(phrase.span, phrased.diseases + phrased.findings)
    terms: dict[str, Term] = {}
    for key, start, end in phrase.words:
        concepts = frozenset(c for name in phrased.names_in((start, end), names) for c in name.concepts)
        weight = _CLINICAL_WEIGHT if concepts else _FRAMING_WEIGHT if key in FRAMING_WORDS else 1.0
        # Polarity is matched apart, so "nonsmoker" is about smoking.
        written = phrased.text[start:end].lower().removeprefix("non" if len(key) > 6 else "")
        if key != "non" or len(phrase.words) == 1:
            root = stem(word_key(written))
            terms.setdefault(
                root, Term(written, root, weight, is_abbreviation(phrased.text[start:end]), concepts)
            )
    for start, end in phrase.aliases:
        for word in split_words(phrased.text[start:end]):
            written = phrased.text[start + word.start : start + word.end].lower()
            terms.setdefault(
                stem(word.key), Term(written, stem(word.key), _FRAMING_WEIGHT, False, frozenset())
            )
    return tuple(terms.values())


def _with_details(statements: list[Statement], phrased: PhrasedText, ontology: Ontology) -> list[Statement]:
    """What follows a diagnosis in brackets, as its cause, or just after "with" or a comma, qualifies it."""
    detailed = list(statements)
    for number, statement in enumerate(statements):
        if statement.role != "diagnosis":
            continue
        asides = [name.text for name in statement.namings[1:] if name.rest or not name.concepts]
        for later, following in enumerate(statements[number + 1 : number + 3], number + 1):
            is_attached = later == number + 1 and phrased.before(later).strip() in ("with", ",")
            if following.role == "cause" or (
                is_attached and following.role != "diagnosis" and not following.is_denied
            ):
                asides.append(following.text)
        keys = word_keys(" ".join(asides))
        agents = {
            k: v
            for k, v in read_qualifiers(", ".join(asides), keys, ontology).items()
            if k in ("organism", "gene")
        }
        detailed[number] = replace(statement, details=tuple(keys), qualifiers=agents | statement.qualifiers)
    return detailed


def _once_each(statements: list[Statement]) -> list[Statement]:
    """Saying a thing again adds nothing. Its most prominent statement stays."""
    kept: dict[object, Statement] = {}
    for statement in sorted(statements, key=lambda s: (s.role != "diagnosis", s.role == "finding")):
        wording = frozenset(term.root for term in statement.terms if term.weight > _FRAMING_WEIGHT)
        names = [(name.concepts, name.rest) for name in statement.namings]
        identities = [(i, statement.is_denied, statement.in_relative) for i in [wording, *names]]
        if kept.keys().isdisjoint(identities):
            kept |= dict.fromkeys(identities, statement)
    return sorted({s.span: s for s in kept.values()}.values(), key=lambda statement: statement.span)


def extract(text: str, ontology: Ontology, *, must_diagnose: bool = False) -> list[Statement]:
    """The facts of `text`. With `must_diagnose`, whatever comes nearest to a diagnosis is taken as one."""
    phrased = PhrasedText(text, ontology)
    roles = Roles(phrased, ontology, must_diagnose=must_diagnose)
    terms = [_terms(phrase, phrased) for phrase in phrased.phrases]
    by_sentence = defaultdict[int, tuple[Term, ...]](tuple)
    for phrase, own in zip(phrased.phrases, terms, strict=True):
        by_sentence[phrase.sentence] += own
    statements = []
    for phrase, own, role, name in zip(phrased.phrases, terms, roles.roles, roles.names, strict=True):
        named = phrased.names_in(phrase.span, phrased.findings + phrased.diseases)
        concept = max(named, key=lambda n: n.span[1] - n.span[0]).concepts[0] if named else None
        span, keys = phrase.span, tuple(word.key for word in phrase.words)
        namings: tuple[Naming, ...] = ()
        if role != "finding" or (must_diagnose and phrase.status == Status.ABSENT):
            spelt = phrased.text[slice(*name)]
            for start, end in phrase.aliases:
                spelt = spelt.replace(f"({phrased.text[start:end]})", " ")
            namings = tuple(
                naming(t, ontology) for t in [spelt, *(phrased.text[a:b] for a, b in phrase.aliases)]
            )
            concept = next((found.concepts[0] for found in namings if found.concepts), concept)
            span, keys = name, namings[0].keys
        statements.append(
            Statement(
                text=text[slice(*span)],
                span=span,
                role=role,
                status=phrase.status,
                in_relative=phrase.in_relative,
                keys=keys,
                terms=own,
                surroundings=by_sentence[phrase.sentence],
                sentence=phrased.text[slice(*phrased.context.sentences[phrase.sentence])].strip(),
                namings=namings,
                concept=concept,
                qualifiers=read_qualifiers(text[slice(*span)], keys, ontology),
            )
        )
    return _once_each(_with_details(statements, phrased, ontology))
