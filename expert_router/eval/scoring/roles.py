"""Which phrases of a text give its diagnosis, and what part the others play."""

import re
from enum import IntEnum

from expert_router.eval.scoring.markup import BULLET
from expert_router.eval.scoring.naming import Naming, naming
from expert_router.eval.scoring.phrases import Phrase, PhrasedText
from expert_router.eval.scoring.score import Role
from expert_router.eval.scoring.wordlists import FRAMING_WORDS, FUNCTION_WORDS, NOTHING_FOUND
from expert_router.knowledge.context import Span, Status
from expert_router.knowledge.names import is_abbreviation
from expert_router.knowledge.ontology import Ontology
from expert_router.knowledge.words import split_words


class Claim(IntEnum):
    """How plainly a phrase is put forward as the diagnosis. The plainest claims in a text win."""

    NONE = 0
    MENTIONED = 1
    IMPLIED = 2
    OPENING = 3
    DECLARED = 4
    FINAL = 5


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


_LEAD_IN = (
    r"(?:[^\w.]|\b(?:is|are|be|would|was|of|here|an?|the|rank|probability|likelihood"
    r"|therefore|likely|probably|with|consistent)\b)*$"
)
_FINAL = _pattern(rf"\b(?:final|definitive|revised|correct)\s+(?:diagnos[ie]s|answer){_LEAD_IN}")
_DECLARED = _pattern(
    rf"""\b(?:diagnos[ie]s|dx|answer|(?:impression|assessment|conclusion)(?=\s*[:\n])
    |most\ (?:likely|probabl[ey]|consistent)(?:\ (?:has|cause|explanation|represents))?){_LEAD_IN}"""
)
_SET_ASIDE = _pattern(
    r"\b(?:initial|previous|prior|earlier|past|referr\w+|admi\w+|other|secondary)\s+(?:\w+\s+)?(?:diagnos|impress)"
)
_DECLARED_AFTER = _pattern(
    r"""[ ,(]*(?:is|remains|seems|as)?\s*(?:the\s+|my\s+)?
    (?:most\ (?:likely|probable)|leading|final|best|diagnosis)\b
    (?!\s*(?:due|second|caus|from|diagnosis\s*(?::|is)))"""
)
_IMPLIED = _pattern(
    rf"""\b(?:consistent|compatible|diagnosed|diagnostic|suggest\w*|indicat\w+|points?\ to|confirm\w*
    |favou?r\w*|suspect|typical|characteristic|represents?|suffers\ from|is\ suffering\ from|this\ is|case\ of
    |likely|probably){_LEAD_IN}"""
)
_HAS = _pattern(rf"\b(?:patient|he|she|child|man|woman)\ has{_LEAD_IN}")
_PAST = _pattern(r"\b(?:history|previous|prior|known|ago)\b")
_VERB = _pattern(
    r"\b(?:is|are|was|were|has|have|had|can|may|should|will|presents?|presented|denies|shows?|showed"
    r"|does|do|gets|causes|requires|needs|includes|he|she|patient)\b"
)
_LISTED = _pattern(
    rf"(?:[\s,;/+&(){BULLET}]|\b(?:and|or|plus|versus|vs\.?|as\ well\ as|an?|the|possibly)(?!\w))+"
)
_NEXT_ITEM = _pattern(rf"[\s.)|]*[\n{BULLET}][\s|{BULLET}]*")
_JOINED = _pattern(r"\b(?:and|or|vs|versus)\b")
_CAUSE = _pattern(
    r"due\ to|secondary\ to|(?:caused|induced)\ by|resulting\ from|in\ the\ (?:setting|context)"
)
_COMPLICATION = _pattern(r"complicated\ by|leading\ to|resulting\ in|causing|ing\ as|\bwith\b")
_DIFFERENTIAL = _pattern(
    r"differential|ddx|alternativ|other\ (?:poss|consid|diagn)|also\ consider|less\ likely"
)
_BEFORE_A_NAME = _pattern(r"(?:\W|\b(?:an?|the|probabl[ey]|possibl[ey]|likely|suspected|presumed)\b)*")
_PERCENT = re.compile(r"[^\w\n]*(\d+(?:\.\d+)?) ?%")
_HEADED = _pattern(r"(?:diagnos[ie]s|dx|answer)\W*(?::|\n|is\b)")
_END_OF_NAME = _pattern(
    r";|\b(?:with|which|as|supported|due|secondary|given|based|because|explains|accounts)\b"
)
_DISEASE_WORD = _pattern(
    r"""(?:itis|omas?|os[ei]s|iasis|pathy|a?emia|plasia|trophy|algia|disease|disorder|syndrome|deficiency
    |infection|fracture|injury|poisoning|toxicity|tumou?r|cancer|cyst|ulcer|abscess|failure|eruption)\b"""
)
_LONGEST_BARE_NAME, _MOST_MODIFIERS = 9, 5


def is_bare_name(text: str) -> bool:
    return len(text.split()) <= _LONGEST_BARE_NAME and not _VERB.search(text)


class Roles:
    """The role of each phrase, and for a diagnosis the span of its name."""

    def __init__(self, phrased: PhrasedText, ontology: Ontology, *, must_diagnose: bool) -> None:
        self._phrased, self._ontology = phrased, ontology
        phrases = phrased.phrases
        self.names = [self._name_span(phrase) for phrase in phrases]
        self._before = [self._lead_in(number) for number in range(len(phrases))]
        self._considered = self._in_differential()
        self.roles: list[Role] = [
            "alternative" if doubted and self._is_disease(number) else "finding"
            for number, doubted in enumerate(self._considered)
        ]
        for number in self._diagnoses(must_diagnose):
            self._follow(number)
        self._demote_less_probable()

    def _name_span(self, phrase: Phrase) -> Span:
        """The run of words, unbroken by a verb or a framing word, that holds the phrase's disease."""
        text = self._phrased.text
        start, end = phrase.span
        diseases = self._phrased.names_in(phrase.span, self._phrased.diseases)
        runs: list[Span] = []
        is_open = False
        for word in split_words(text[start:end]):
            span = (start + word.start, start + word.end)
            is_framing = word.key in FUNCTION_WORDS or word.key in FRAMING_WORDS or word.key == "a"
            if (
                is_framing
                and not self._phrased.names_in(span, diseases)
                and not (word.key == "a" and is_open)
            ):
                is_open = False
            elif is_open and not re.search(r"\bin (?:an?|the patient) $", text[runs[-1][1] : span[0]]):
                runs[-1] = (runs[-1][0], span[1])
            else:
                runs.append(span)
                is_open = True
        return next(
            (run for run in runs if self._phrased.names_in(run, diseases)), runs[0] if runs else phrase.span
        )

    def _lead_in(self, number: int) -> str:
        return (
            self._phrased.before(number)
            + self._phrased.text[self._phrased.phrases[number].span[0] : self.names[number][0]]
        )

    def _naming(self, number: int) -> Naming:
        return naming(self._phrased.text[slice(*self.names[number])], self._ontology)

    def _concepts(self, number: int) -> tuple[int, ...]:
        return self._naming(number).concepts

    def _is_disease(self, number: int) -> bool:
        return bool(self._concepts(number))

    def _is_sign(self, number: int) -> bool:
        """Whether HPO, which lists what diseases cause, has the phrase's name."""
        span = self.names[number]
        longest = max(
            (n.span[1] - n.span[0] for n in self._phrased.names_in(span, self._phrased.diseases)), default=0
        )
        return any(
            n.span[1] - n.span[0] >= longest for n in self._phrased.names_in(span, self._phrased.findings)
        )

    def _in_differential(self) -> list[bool]:
        considered, under_heading = [], False
        for phrase, before in zip(self._phrased.phrases, self._before, strict=True):
            if "\n" in before:
                under_heading = bool(_DIFFERENTIAL.search(before)) or (under_heading and BULLET in before)
            considered.append(under_heading or phrase.status in (Status.POSSIBLE, Status.UNLIKELY))
        return considered

    def _is_bare(self, number: int) -> bool:
        """Whether the phrase is a name that stands alone, not part of a clause."""
        phrase = self._phrased.phrases[number]
        stated = (
            self._before[number].rpartition(".")[2]
            + self._phrased.text[self.names[number][0] : phrase.span[1]]
        )
        is_short = len(phrase.words) <= _LONGEST_BARE_NAME or self._ontology.diseases.of(stated)
        return bool(is_short) and not _VERB.search(stated)

    def _is_withdrawn(self, number: int) -> bool:
        phrases, concepts = self._phrased.phrases, self._concepts(number)
        return bool(concepts) and any(
            phrases[later].status <= Status.UNLIKELY
            and not phrases[later].in_relative
            and self._concepts(later) == concepts
            and not _PAST.search(self._before[later])
            and len(phrases[later].words) <= len(phrases[number].words) + 1
            for later in range(number + 1, len(phrases))
        )

    def _claim(self, number: int, must_diagnose: bool) -> Claim:
        phrased, before = self._phrased, self._before[number][-120:]
        phrase = phrased.phrases[number]
        if phrase.status < Status.POSSIBLE or phrase.in_relative or _SET_ASIDE.search(before):
            return Claim.NONE
        if all(word.key in NOTHING_FOUND for word in phrase.words):
            return Claim.NONE
        if _FINAL.search(before):
            return Claim.FINAL
        if (
            not must_diagnose
            and not _HEADED.search(before)
            and len(self._naming(number).rest) > _MOST_MODIFIERS
        ):
            return Claim.NONE
        is_name = must_diagnose or self._is_disease(number) or _HEADED.search(before)
        after = phrased.text[max([self.names[number], *phrase.aliases])[1] :].lstrip(")")[:80]
        if not self._considered[number] and is_name:
            if (_DECLARED.search(before) and not _CAUSE.search(before)) or _DECLARED_AFTER.match(after):
                return Claim.DECLARED
            if number == 0 and self._is_bare(0) and self._opens(must_diagnose):
                return Claim.OPENING
        elif number == 0 and self._is_bare(0) and self._sounds_like_disease() and self._opens(must_diagnose):
            return Claim.OPENING if len(phrased.phrases) == 1 or not self._considered[0] else Claim.NONE
        if not self._is_disease(number) or _PAST.search(before):
            return Claim.NONE
        has = _HAS.search(before) and not self._is_sign(number) and phrase.sentence == 0
        if not self._considered[number] and (_IMPLIED.search(before) or has):
            return Claim.IMPLIED
        return Claim.MENTIONED if must_diagnose else Claim.NONE

    def _sounds_like_disease(self) -> bool:
        """Whether an opening phrase that no ontology has is a diagnosis all the same."""
        words = self._phrased.text[slice(*self.names[0])]
        is_one_sign = len(self._phrased.phrases) == 1 and self._ontology.findings.of(words)
        return bool(_DISEASE_WORD.search(words) or is_one_sign or is_abbreviation(words))

    def _stands_alone(self) -> bool:
        """Whether the first name is stated outright, and is not what a sentence is about."""
        text, (first, last) = self._phrased.text, self.names[0]
        start, end = self._phrased.context.sentences[self._phrased.phrases[0].sentence]
        stop = _END_OF_NAME.search(text, last, end)
        is_heading = text[last:end].lstrip().startswith(":")
        has_verb = _VERB.search(text, last, stop.start() if stop else end)
        return bool(_BEFORE_A_NAME.fullmatch(text, start, first)) and not has_verb and not is_heading

    def _opens(self, must_diagnose: bool) -> bool:
        """Whether a bare first phrase is the diagnosis, rather than the first of some findings."""
        phrases = self._phrased.phrases
        if not must_diagnose and not self._stands_alone():
            return False
        if self._is_disease(0) and not self._is_sign(0):
            return True
        if must_diagnose:
            return not any(
                self._is_disease(n) and _IMPLIED.search(self._before[n]) for n in range(1, len(phrases))
            )
        return phrases[-1].sentence == phrases[0].sentence

    def _could_be_diagnosis(self, number: int) -> bool:
        words = self._phrased.text[slice(*self.names[number])]
        return self._is_disease(number) or is_abbreviation(words) or bool(_DISEASE_WORD.search(words))

    def _name_after_preamble(self, number: int) -> int | None:
        """In "Diagnosis: skin, punch biopsy: X", the diagnosis is X."""
        phrases = self._phrased.phrases
        for later in range(number, len(phrases)):
            if phrases[later].sentence != phrases[number].sentence or phrases[later].status < Status.POSSIBLE:
                break
            if self._could_be_diagnosis(later):
                return later if later > number and ":" in self._before[later] else None
        return None

    def _demote_less_probable(self) -> None:
        """Of diagnoses given with percentages, only the highest is put forward."""
        stated = {
            number: float(percent[1])
            for number, role in enumerate(self.roles)
            if role == "diagnosis"
            and (percent := _PERCENT.match(self._phrased.original, self.names[number][1]))
        }
        for number, chance in stated.items():
            if chance < max(stated.values()):
                self.roles[number] = "alternative"

    def _diagnoses(self, must_diagnose: bool) -> list[int]:
        phrases = self._phrased.phrases
        claims = [self._claim(number, must_diagnose) for number in range(len(phrases))]
        for number, claim in enumerate(claims):
            if claim >= Claim.OPENING and (meant := self._name_after_preamble(number)) is not None:
                claims[number], claims[meant] = Claim.NONE, claim
        claims = [Claim.NONE if claim and self._is_withdrawn(n) else claim for n, claim in enumerate(claims)]
        plainest = max(claims, default=Claim.NONE)
        if plainest == Claim.IMPLIED and not must_diagnose and len(self._phrased.context.sentences) > 4:
            return []
        if plainest == Claim.NONE:
            firm = [
                n
                for n, phrase in enumerate(phrases)
                if phrase.status >= Status.POSSIBLE and not phrase.in_relative
            ]
            return [n for n in firm if not self._is_withdrawn(n)] if must_diagnose else []
        claimed = [number for number, claim in enumerate(claims) if claim == plainest]
        if plainest in (Claim.MENTIONED, Claim.IMPLIED):
            firmest = min((self._considered[n], self._is_sign(n)) for n in claimed)
            return [n for n in claimed if (self._considered[n], self._is_sign(n)) == firmest]
        return [number for number in claimed if self._is_disease(number)] or claimed[:1]

    def _follow(self, first: int) -> None:
        """Mark a diagnosis, those listed with it, and the causes and complications hung on them."""
        phrases = self._phrased.phrases
        role: Role = "diagnosis"
        self.roles[first] = role
        for number in range(first + 1, len(phrases)):
            before, phrase = self._before[number], phrases[number]
            same_sentence = phrase.sentence == phrases[number - 1].sentence
            is_joined = bool(_JOINED.search(before)) and not self._is_sign(number)
            is_name = self._could_be_diagnosis(number) or is_joined
            if phrase.status < Status.POSSIBLE or (_DIFFERENTIAL.search(before)):
                return
            if same_sentence and _CAUSE.search(before):
                role = "cause"
            elif same_sentence and _COMPLICATION.search(before) and self._is_disease(number):
                role = "complication"
            elif is_name and self._is_bare(number) and _NEXT_ITEM.fullmatch(before):
                role = "diagnosis"
            elif not (is_name and self._is_bare(number) and same_sentence and _LISTED.fullmatch(before)):
                return
            if self.roles[number] != "diagnosis":
                self.roles[number] = role
