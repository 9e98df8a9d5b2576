"""The runs of words that could be a text's diagnosis, and the words around each."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from expert_router.eval.scoring.markup import numbered_lists, spoken
from expert_router.eval.scoring.phrases import PhrasedText
from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.roots import names_an_illness
from expert_router.knowledge.ontology.sameness.thesaurus import load_thesaurus
from expert_router.knowledge.ontology.sameness.wordlists import FRAMING_WORDS, FUNCTION_WORDS, NOTHING_FOUND
from expert_router.text.negation import Span, Status
from expert_router.text.words import key_set, word_key, word_keys

_CUE_WORDS = {
    "answer": "diagnosis diagnoses dx answer",
    "summary": """short imp impression assessment conclusion consensus verdict opinion summary summarize
        overall together""",
    "final": "final definitive revised updated correct unifying accepted ultimately",
    "likely": "likely probable probably certainly best leading top main principal working favor favored",
    "most": "most more much far",
    "points": """suggest suggests suggestive consistent compatible indicate indicates indicative point points
        confirm confirms confirmed represent represents diagnostic characteristic typical pathognomonic
        textbook support fit criteria amount establish establishes converge keeping picture diagnosed
        classified identify identifies make makes reflect reflects signify signifies stem stems attributed
        attributable sounds looks seems appears leaves leaving dealing turned demonstrate lies like""",
    "explains": "explain explains explained explanation account accounts unifies cause culprit",
    "speaker": "we my our i'd think believe conclude suspect say commit bet",
    "is": "is be are it's that's",
    "was": "was were been had",
    "has": "has have suffers suffering developed",
    "this": "this these it that",
    "person": "he she patient man woman child boy girl",
    "shows": "shows showed reveals revealed demonstrates there seen noted presents presenting presented",
    "past": """history previous previously prior known ago pmh initial initially referred referral referring
        admitted admission admitting presumed earlier originally background past hx significant""",
    "other": """differential differentials ddx alternative alternatives other also less consider considered
        possibility possibilities mimic mimics secondary additional comorbidities incidental""",
    "rejected": "rejected dismissed discarded",
    "but": "but however although despite though while whereas",
    "revision": "instead actually reflection now wait reconsidering correction",
    "so": "so therefore thus hence given",
    "plan": """should recommend give start need needs test risk prevent monitor screen watch treat treatment
        plan if check arrange avoid must complications""",
    "could": "would could may might can will",
    "with": "with",
    "due": "due caused",
    "and": "and",
    "or": "or versus vs",
    "not": "not no never rarely",
    "as": "as",
    "than": "than over",
}
_CUES = {word_key(word): cue for cue, words in _CUE_WORDS.items() for word in words.split()}
_CUES |= {mark: mark for mark in ":?,;(|•"}
_NEVER_IN_A_NAME = frozenset(_CUES) - key_set("secondary typical incidental") | FUNCTION_WORDS | FRAMING_WORDS
_NEVER_IN_A_NAME = _NEVER_IN_A_NAME - key_set("primary t s e g") | key_set(
    "on to for by at an his her their its mimicking simulating masquerading misdiagnosed mistaken"
)
_INSIDE_A_NAME = key_set("of the in a") | set("/+.")
_TOKEN = re.compile(r"[^\W_]+(?:['’‑–-][^\W_]+)*(?:(?<=s)['’])?|[^\w\s]")
_PERCENT = re.compile(r"[^\w\n]{0,8}(?:[a-z]{1,11}\W{1,3})?(\d{1,3}(?:\.\d+)?) ?%")
_NUMBERED = re.compile(r"(?:type|stage|grade|class) $", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:primary|(?P<lesser>secondary|associated|comorbid|coexisting|contributing)) "
    r"(?:diagnos[ie]s|dx|conditions?|problems?)\b",
    re.IGNORECASE,
)
_REACH, _LONGEST_HEADING = 8, 6


@dataclass(eq=False)
class CandidateName:
    span: Span
    sentence: int
    status: Status
    is_the_patients: bool
    diseases: frozenset[int]
    disease_share: float
    """How much of it is a name in Mondo."""
    sign_share: float
    """How much is a name in HPO."""
    sounds_ill: bool
    """It has a word such as "-itis", is in MeSH, or abbreviates a disease."""
    is_initials: bool
    reports_nothing: bool
    before: list[str] = field(default_factory=list)
    """The cues since the last illness of its sentence, nearest first. Another run of words is "words"."""
    after: list[str] = field(default_factory=list)
    earlier: frozenset[str] = frozenset()
    """The cues before it in its whole sentence."""
    heading: frozenset[str] = frozenset()
    """The cues of the heading that it stands under."""
    place: int = 0
    """Its number in a list, if it begins an entry."""
    is_in_an_entry: bool = False
    is_bold: bool = False
    percent: float | None = None

    @property
    def is_illness(self) -> bool:
        return bool(self.diseases) or self.sounds_ill


class CandidateNames:
    def __init__(self, phrased: PhrasedText, ontology: Ontology) -> None:
        self._phrased, self._ontology, self._spoken = phrased, ontology, spoken(phrased.original)
        self._in_disease, self._in_sign = ([0] * len(phrased.text) for _ in range(2))
        for names, marks in ((phrased.diseases, self._in_disease), (phrased.findings, self._in_sign)):
            for number, name in enumerate(names, 1):
                marks[slice(*name.span)] = [number] * (name.span[1] - name.span[0])
        self.all: list[CandidateName] = []
        heading: frozenset[str] = frozenset()
        for number, (start, end) in enumerate(phrased.context.sentences):
            items = self._items(number, start, end)
            self._surround(items, heading)
            cues = frozenset(item for item in items if isinstance(item, str))
            is_line = phrased.text[end - 1] in "\r\n"
            names_nothing = not any(isinstance(item, CandidateName) and item.is_illness for item in items)
            if (
                is_line
                and names_nothing
                and (len(items) <= _LONGEST_HEADING or items[-1] == ":")
                and "•" not in cues
            ):
                heading = cues
            elif "•" not in cues:
                heading = frozenset()
        self._starts = [candidate.span[0] for candidate in self.all]
        self.lists = [self._number(marks) for marks in numbered_lists(self._spoken)]
        """For each numbered list, the candidates that begin its entries."""

    def _key(self, token: re.Match[str]) -> str:
        """The key of the cue that a word stands for here, or else its own."""
        text, start = self._phrased.text, token.start()
        if label := _LABEL.match(text, start):
            return word_key("other" if label["lesser"] else "main")
        is_speaker = token[0] in ("I", "i") and not _NUMBERED.search(text, max(0, start - 8), start)
        return "we" if is_speaker else word_key(token[0])

    def _items(self, sentence: int, start: int, end: int) -> list[CandidateName | str]:
        """A sentence as runs of words, and the cues between them."""
        items: list[CandidateName | str] = []
        run: Span | None = None
        for token in [*_TOKEN.finditer(self._phrased.text, start, end), None]:
            key = self._key(token) if token else ""
            if token and key in _INSIDE_A_NAME and token[0] != "A":
                continue
            is_named = (
                token
                and (self._in_disease[token.start()] or self._in_sign[token.start()])
                and _CUES.get(key) not in ("is", "was")
            )
            is_initials = token and token[0] in ("ALL", "MS", "MR")
            if token and (is_named or is_initials or (key not in _NEVER_IN_A_NAME and token[0][0].isalnum())):
                run = (run[0] if run else token.start(), token.end())
                continue
            if (
                run
                and any(map(str.isalpha, self._phrased.text[slice(*run)]))
                and self._phrased.text[slice(*run)] != "A"
            ):
                items.append(self._candidate(sentence, run))
            run = None
            if token and key in _CUES:
                items.append(_CUES[key])
        return items

    def _candidate(self, sentence: int, span: Span) -> CandidateName:
        phrased, (start, end) = self._phrased, span
        written = phrased.text[start:end]
        keys, diseases = word_keys(written), self._in_disease[start:end]
        initials = re.findall(r"\b[A-Z][A-Za-z]?[A-Z]{1,5}\b", written)
        is_in_mesh = bool(load_thesaurus(self._ontology).headings(keys))
        percent = _PERCENT.match(self._spoken, end)
        return CandidateName(
            span=span,
            sentence=sentence,
            status=phrased.context.status(*span),
            is_the_patients=not phrased.context.in_relative(start),
            diseases=frozenset(c for n in set(diseases) - {0} for c in phrased.diseases[n - 1].concepts),
            disease_share=sum(map(bool, diseases)) / len(written),
            sign_share=sum(map(bool, self._in_sign[start:end])) / len(written),
            sounds_ill=any(map(names_an_illness, keys))
            or (is_in_mesh and not any(self._in_sign[start:end]))
            or any(letters in self._ontology.diseases.abbreviations for letters in initials),
            is_initials=written in initials,
            reports_nothing=all(key in NOTHING_FOUND for key in keys),
            is_bold=self._spoken[max(0, start - 2) : start] in ("**", "__"),
            percent=float(percent[1]) if percent else None,
        )

    def _surround(self, items: list[CandidateName | str], heading: frozenset[str]) -> None:
        def cues(neighbours: list[CandidateName | str]) -> list[str]:
            found = []
            for item in neighbours:
                found.append(item if isinstance(item, str) else "illness" if item.is_illness else "words")
                if found[-1] == "illness":
                    break
            return found

        earlier: set[str] = set()
        for place, item in enumerate(items):
            if isinstance(item, str):
                earlier.add(item)
                continue
            item.before = cues(items[max(0, place - _REACH) : place][::-1])
            item.after = cues(items[place + 1 : place + 1 + _REACH])
            item.earlier, item.heading = frozenset(earlier), heading
            self.all.append(item)

    def _number(self, marks: list[Span]) -> list[CandidateName]:
        starts, entries = self._starts, []
        ends = [start for start, _ in marks[1:]]
        line_end = self._phrased.text.find("\n", marks[-1][1])
        ends.append(line_end if line_end >= 0 else len(self._phrased.text))
        for place, ((_, start), end) in enumerate(zip(marks, ends, strict=True), 1):
            inside = self.all[bisect_right(starts, start - 1) : bisect_right(starts, end)]
            for candidate in inside:
                candidate.is_in_an_entry = True
            if inside:
                inside[0].place = place
                entries.append(inside[0])
        return entries
