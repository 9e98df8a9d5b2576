"""What a tumour board records beside the diagnosis: stage, spread, status and markers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from expert_router.knowledge.ontology.concepts import Ontology
from expert_router.knowledge.ontology.sameness.pairing import Likeness
from expert_router.text.negation import CueScopes, Span, Status
from expert_router.text.words import word_key

_METASTASIS, _NODES, _STATUS = "metastasis", "nodal spread", "disease status"
_LESS_EXACT = 0.8


@dataclass(frozen=True)
class TumourFact:
    aspect: Literal["stage", "marker"]
    subject: str
    value: str
    span: Span
    site: str = ""
    """For a metastasis, the word before it."""
    is_altered_gene: bool = False


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE | re.VERBOSE)


_NUMERAL = r"(?-i:IV|I{1,3}|iv|i{1,3}|[0-5])"
_STAGE = _pattern(
    rf"""\b(?:(?:clinical|pathologic(?:al)?|AJCC|UICC|CNS|WHO|Ann\ Arbor|FIGO|R?-?ISS|Lugano)\ ){{0,2}}
    (?P<subject>stage|grade(?:\ group)?|ISUP|Rai|FIGO|R?-?ISS|Ann\ Arbor|Lugano)[\ :]{{1,2}}
    (?P<number>{_NUMERAL})(?P<letter>[A-D][1-3]?)?[ESX]?(?:[-–/](?P<to>{_NUMERAL}))?\b"""
)
_LETTERED_STAGE = _pattern(
    r"\b(?P<subject>BCLC|Child[\ -]Pugh|Binet|Dukes)(?:\ stage|\ class)?\ (?P<value>(?-i:[0A-D]))\b"
)
_GLEASON = _pattern(
    r"\bGleason(?:\ score)?\ (?:(?:\d\d?\ ?\(?)??([3-5])\ ?\+\ ?([3-5])(?:\)|\ ?=\ ?\d\d?)?|(\d\d?))"
)
_NODE_STATUS = _pattern(r"\b(?:lymph[\ -])?node[\ -](positive|negative)\b")
_RESECTABLE = _pattern(r"\b(?:borderline[\ -])?(?:un|non-?|ir|in)?(?:resectable|operable)\b")
_TNM = re.compile(
    r"(?:(?<![A-Za-z0-9-])|(?<=[0-4][a-d])|(?<=[TN][0-4xX]))(?:[yr]?[cp])?(?P<subject>[TNM])"
    r"(?P<value>is|[0-4][a-d]?|[xX])(?=[cp]?[NM][0-3xX]|\b)"
)
_WHOLE_TNM = re.compile(
    r"\b[yr]?[cp][TNM][0-4]|T(?:is|[0-4xX][a-d]?)[ ,/]{0,2}[cp]?N[0-3xX]|N[0-3][a-c]?[ ,/]{0,2}M[01]"
)
_IS_A_STAGE = re.compile(r"[IV]+[A-D]?\d?|(?:[TNM][0-4X][A-D]?)+")
_SPREAD = _pattern(r"\b(?P<non>non-?)?(?:oligo)?(?:metasta(?:tic|s[ie]s|si[sz]ed)|mets)\b")
_NODAL = _pattern(r"\b(?:nod(?:es?|al)|regional|in-transit|axillary)\b")
_WORD_BEFORE = re.compile(r"([a-z]+) $")
_ANYWHERE = ("", "no", "without", "of", "for", "any", "distant", "not", "with", "and", "or", "other")
_STATUSES = {
    "active": r"relaps(?:e|ed|ing)|recurren(?:t|ce)|refractory|progression|progressing|progressive\ disease",
    "remission": r"(?:complete\ |molecular\ )?remission|complete\ (?:\w{1,12}\ )?response|disease-free"
    r"|no\ evidence\ of\ disease|(?-i:NED|[cp]?CR1?)",
    "partial response": r"partial\ (?:response|remission)",
    "stable": r"stable\ disease",
    "new": r"newly\ diagnosed|treatment-na[iï]ve",
}
_STATUS_WORDS = _pattern(rf"\b(?:{'|'.join(f'({words})' for words in _STATUSES.values())})\b")
_TUMOUR = _pattern(r"(?:omas?|cancer|leuka?emia|tumou?r|neoplasm|malignan\w+|myelo\w+)\b")
_INITIALS = re.compile(r"\b[A-Z]{2,6}\b")

_SPELT_OUT = {
    r"o?estrogen[ -]receptor": "ER",
    r"progesterone[ -]receptor|PgR": "PR",
    r"hormone[ -]receptor|HR": "ER",
    r"ERBB2|HER-?2(?:/neu)?": "HER2",
}
_IN_CAPITALS = r"(?-i:[A-Z][A-Z0-9]{1,7}(?:-Ig[AGM]|-[A-Z]{0,3}\d{0,3}(?<=[A-Z\d]))?|p\d\d|Ph)"
_SYMBOL = rf"(?:{'|'.join(_SPELT_OUT)}|{_IN_CAPITALS})"
_SYMBOLS = rf"{_SYMBOL}(?:(?:-?/|-?,\ (?:and\ )?|-?\ and\ |::){_SYMBOL}){{0,5}}"
_ALTERED = (
    r"mutat(?:ed|ions?)|mutant|mut|amplifi(?:ed|cation)|rearrange(?:d|ment)|fusion|deletion|variants?|related"
    r"|methylat(?:ed|ion)"
)
_NEGATIVE = (
    r"negative|neg|wild[\ -]?type|wt|un(?:mutated|methylated)|non-?(?:amplified|mutated)"
    r"|not\ (?:amplified|mutated|detected)"
)
_VARIANT = r"(?-i:(?:p\.)?[A-Z]\d{2,4}[A-Z])|exon\ \d\d?"
_MARKER_THEN_RESULT = _pattern(
    rf"""(?<![\w-])(?:anti-)?(?P<symbols>{_SYMBOLS})
    (?:\ (?:gene|promoter|status|is)){{0,2}}(?:[\ -](?P<variant>{_VARIANT}))?
    (?:[\ :‑-]{{1,2}}(?P<word>{_NEGATIVE}|{_ALTERED}|positive|positivity|pos|3\+)
    (?:[\ -](?P<then>negative|positive))?(?!\w)
    |\ ?\(?(?P<sign>(?<![\ ])[+−-]|(?<=\()[+−-])\)?(?=[\s,;./)]|$)
    |(?(variant)\b|(?!)))"""
)
_RESULT_THEN_MARKER = _pattern(
    rf"\b(?P<word>(?:positive|negative)(?=\ for)|wild[\ -]?type|(?:un)?mutated|mutations?(?=\ in))"
    rf"(?:\ for|\ in)?\ (?P<symbols>{_SYMBOLS})\b"
)
_NAMED_RESULTS = [
    (
        _pattern(r"\btriple[\ -]negative\b|\b(?-i:TNBC)\b"),
        {"ER": "negative", "PR": "negative", "HER2": "negative"},
    ),
    (_pattern(r"\btriple[\ -]positive\b"), {"ER": "positive", "PR": "positive", "HER2": "positive"}),
    (_pattern(r"\b(?:MSI-H(?:igh)?|dMMR|(?:MMR|mismatch[\ -]repair)[\ -]deficient)\b"), {"MSI": "positive"}),
    (
        _pattern(
            r"\b(?:(?-i:MSS)|pMMR|microsatellite[\ -]stable|(?:MMR|mismatch[\ -]repair)[\ -]proficient)\b"
        ),
        {"MSI": "negative"},
    ),
]


def _is_about_a_tumour(text: str, ontology: Ontology) -> bool:
    concepts = (
        c for letters in _INITIALS.findall(text) for c in ontology.diseases.abbreviations.get(letters, ())
    )
    return any(map(_TUMOUR.search, [text, *(ontology.labels[concept] for concept in concepts)]))


def _stages(text: str, is_tumour: bool) -> Iterator[TumourFact]:
    for found in _STAGE.finditer(text):
        subject = "grade" if found["subject"].lower().startswith(("grade", "isup")) else "stage"
        for number in filter(None, [found["number"], found["to"]]):
            yield TumourFact(
                "stage", subject, word_key(number) + (found["letter"] or "").lower(), found.span()
            )
    # Alone, "T4" is as often a hormone or a vertebra, and "M3" a kind of leukaemia.
    is_staged = _WHOLE_TNM.search(text)
    for found in _TNM.finditer(text):
        subject, value = found["subject"], found["value"].lower()
        if subject == "M" and value[0] in "01" and (is_staged or (is_tumour and "leuk" not in text.lower())):
            yield TumourFact("stage", _METASTASIS, "absent" if value == "0" else "present", found.span())
        elif subject != "M" and value != "x" and (is_staged or (is_tumour and subject == "N")):
            yield TumourFact("stage", f"{subject} category", value, found.span())


def _other_scales(text: str) -> Iterator[TumourFact]:
    for found in _LETTERED_STAGE.finditer(text):
        yield TumourFact("stage", found["subject"].lower().replace(" ", "-"), found["value"], found.span())
    for found in _GLEASON.finditer(text):
        value = found[3] or f"{int(found[1]) + int(found[2])} ({found[1]}+{found[2]})"
        yield TumourFact("stage", "Gleason score", value, found.span())
    for found in _NODE_STATUS.finditer(text):
        yield TumourFact(
            "stage", _NODES, "present" if found[1].lower() == "positive" else "absent", found.span()
        )
    for found in _RESECTABLE.finditer(text):
        value = {"b": "borderline", "r": "yes", "o": "yes"}.get(found[0][0].lower(), "no")
        yield TumourFact("stage", "resectability", value, found.span())


def _spread(text: str, context: CueScopes) -> Iterator[TumourFact]:
    for found in _SPREAD.finditer(text):
        status = context.status(*found.span())
        if status in (Status.PRESENT, Status.ABSENT):
            word = _WORD_BEFORE.search(text[max(0, found.start() - 20) : found.start()].lower())
            site = word[1] if word and word[1] not in _ANYWHERE and not found["non"] else ""
            is_nodal = _NODAL.fullmatch(site) or _NODAL.search(
                text[found.end() : found.end() + 25].partition(",")[0]
            )
            value = "absent" if found["non"] or status == Status.ABSENT else "present"
            subject, site = (_NODES, "") if is_nodal else (_METASTASIS, site)
            yield TumourFact("stage", subject, value, found.span(), site)


def _statuses(text: str, context: CueScopes) -> Iterator[TumourFact]:
    for found in _STATUS_WORDS.finditer(text):
        value, status = list(_STATUSES)[(found.lastindex or 1) - 1], context.status(*found.span())
        if status == Status.ABSENT and not found[0].lower().startswith("no "):
            value = {"active": "remission", "remission": "active"}.get(value, "")
        if value and status in (Status.PRESENT, Status.ABSENT):
            yield TumourFact("stage", _STATUS, value, found.span())


def _markers(text: str, context: CueScopes, ontology: Ontology) -> Iterator[TumourFact]:
    for pattern, results in _NAMED_RESULTS:
        for found in pattern.finditer(text):
            yield from (TumourFact("marker", *result, found.span()) for result in results.items())
    for found in [*_MARKER_THEN_RESULT.finditer(text), *_RESULT_THEN_MARKER.finditer(text)]:
        result = found.groupdict().get("then") or found["word"] or found["sign"] or "variant"
        variant = (found.groupdict().get("variant") or "").removeprefix("p.").lower()
        # Any substitution may lie in the exon that is named.
        variant = "" if variant.startswith("exon") and result.lower().startswith("mut") else variant
        is_altered = re.fullmatch(_ALTERED, result, re.IGNORECASE) is not None
        is_negative = (
            result in "−-" or re.fullmatch(_NEGATIVE, result, re.IGNORECASE | re.VERBOSE) is not None
        )
        is_denied = is_altered and context.status(*found.span("symbols")) == Status.ABSENT
        symbols = list(re.compile(rf"\b{_SYMBOL}", re.IGNORECASE).finditer(text, *found.span("symbols")))
        for symbol in symbols:
            spelt = (
                short for words, short in _SPELT_OUT.items() if re.fullmatch(words, symbol[0], re.IGNORECASE)
            )
            subject = next(spelt, symbol[0].upper().removesuffix("-ITD"))
            is_gene = subject in ontology.genes
            # In "AML, NPM1 mutated" the first is the disease.
            is_disease = (
                not is_gene and symbol is not symbols[-1] and subject in ontology.diseases.abbreviations
            )
            needs_a_gene = result.lower() in ("related", "variant") or (
                found.re is _RESULT_THEN_MARKER and not result.endswith("ive")
            )
            if _IS_A_STAGE.fullmatch(subject) or is_disease or (needs_a_gene and not is_gene):
                continue
            start = found.start() if symbol is symbols[0] else symbol.start()
            end = found.end() if symbol is symbols[-1] else symbol.end()
            value = "negative" if is_negative or is_denied else f"positive {variant}".strip()
            is_altered_gene = is_gene and is_altered and not is_denied
            yield TumourFact("marker", subject, value, (start, end), is_altered_gene=is_altered_gene)


def read_tumour_facts(text: str, context: CueScopes, ontology: Ontology) -> list[TumourFact]:
    """Each fact once, in order. Stages and markers of other diseases are read too."""
    is_tumour = _is_about_a_tumour(text, ontology)
    facts = [*_stages(text, is_tumour), *_markers(text, context, ontology)]
    if is_tumour:
        facts += [*_other_scales(text), *_spread(text, context), *_statuses(text, context)]
    return sorted(
        (fact for fact in facts if not context.in_relative(fact.span[0])), key=lambda fact: fact.span
    )


def _agrees(one: TumourFact, other: TumourFact) -> bool:
    return one.value.startswith(other.value) or other.value.startswith(one.value)


def _is_comparable(one: TumourFact, other: TumourFact) -> bool:
    """That one site is free of metastases says nothing of another."""
    sites = {fact.site for fact in (one, other)}
    return one.subject == other.subject and (
        len(sites) == 1 or not any(fact.site and fact.value == "absent" for fact in (one, other))
    )


def _rival(wanted: TumourFact, given: Sequence[TumourFact], reference: Sequence[TumourFact]) -> int | None:
    """A fact about something else that cannot hold with `wanted`."""
    known = {fact.subject for fact in reference}
    has_a_gene_right = any(fact.is_altered_gene and fact.subject in known for fact in given)
    for number, fact in enumerate(given):
        values = {fact.subject: fact.value, wanted.subject: wanted.value}
        is_early_and_spread = values.get(_METASTASIS) == "present" and values.get("stage", "4")[0] in "012"
        nodes = values.get(_NODES), values.get("N category", "")[:1]
        is_other_nodes = nodes == ("present", "0") or (nodes[0] == "absent" and nodes[1] in ("1", "2", "3"))
        is_another_gene = fact.is_altered_gene and wanted.is_altered_gene and not has_a_gene_right
        if fact.subject not in known and (is_early_and_spread or is_other_nodes or is_another_gene):
            return number
    return None


def compare_tumour_facts(
    given: Sequence[TumourFact], reference: Sequence[TumourFact]
) -> dict[tuple[int, int], Likeness]:
    """For each fact of the reference that the prediction speaks of, the fact that bears most on it."""
    pairs = {}
    for column, wanted in enumerate(reference):
        rows = [row for row, fact in enumerate(given) if _is_comparable(fact, wanted)]
        # A history may give several values, and an answer need not repeat them all.
        is_met = any(_is_comparable(given[r], f) and _agrees(given[r], f) for r in rows for f in reference)
        if agreeing := [row for row in rows if _agrees(given[row], wanted)]:
            row = max(agreeing, key=lambda row: len(given[row].value))
            both = (
                f"this {wanted.subject}"
                if wanted.aspect == "stage"
                else f"{wanted.subject} as {wanted.value}"
            )
            pairs[row, column] = (
                Likeness.mutual("same", 1.0, f"both give {both}")
                if given[row].value.startswith(wanted.value)
                else Likeness.mutual("parent", _LESS_EXACT, f"a less exact {wanted.subject}")
            )
        elif rows and not is_met:
            reason = f"{wanted.subject}: {given[rows[0]].value} against {wanted.value}"
            pairs[rows[0], column] = Likeness.contradiction(reason, 1.0)
        elif not rows and (rival := _rival(wanted, given, reference)) is not None:
            other = given[rival]
            reason = f"{other.subject} {other.value} against {wanted.subject} {wanted.value}"
            reason = "another gene" if wanted.is_altered_gene else reason
            pairs[rival, column] = Likeness.contradiction(reason, 1.0)
    return pairs
