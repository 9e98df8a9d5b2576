"""Capitals in a note: genes, abbreviated diseases and findings, and HPO ids."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from expert_router.knowledge.ontology.names import is_abbreviation
from expert_router.knowledge.reading.lexicon import Lexicon
from expert_router.knowledge.reading.naming import Named, named_diseases, named_findings
from expert_router.text.cues import Span
from expert_router.text.words import split_words

_SYMBOL = re.compile(r"(?<![\w-])(?:N/V|D&V|[A-Z][A-Za-z0-9]{1,9}(?:-[A-Z0-9]{1,4})?)(?!\w)")
_HPO_ID = re.compile(r"\bHP[:_] ?(\d{7})(?!\d)", re.IGNORECASE)
_GENETIC = re.compile(
    r"mutat|variant|variation|zygous|\bgenes?\b|deletion|duplication|\b[cp]\.\s?\(?\w|exon|allele|repeat exp",
    re.IGNORECASE,
)
_RESULT = re.compile(
    r"identif|reveal|show|detect|found|confirm|zygous|\b[cp]\.|positive|pathogenic|carr", re.I
)
_AS_A_DIAGNOSIS = re.compile(
    r"(?:diagnos(?:is of|ed with|ed as|is:)|(?:consistent|compatible) with"
    r"|suggestive of|suspicion of|suspected|known"
    r"|history of|features of|criteria for|r/o|h/o|hx of|¿) ?$",
    re.IGNORECASE,
)
_IN_A_PAST_HISTORY = re.compile(
    r"\b(?:pmh?x?(?<!pm)|hx|(?:past|medical) history|background|comorbidities|problem list|diagnoses)"
    r"(?: of| includes)?[: ]\s{0,9}+(?:[^:.\n]|\n(?=[^\n])){0,200}$",
    re.IGNORECASE,
)
_ENDS_AN_ITEM = re.compile(r" ?(?:[,;.()/\r\n]|$)| (?:on|in|and|or|with|\d{4}|x ?\d)\b")
_INFLECTED = re.compile(r"(?<=[A-Z]{3})s$|(?<=CKD)[1-5][ab]?$")
_A_STAGE = re.compile(r"CKD [1-5][ab]?\b")
_SPELT_OUT = re.compile(r"[a-z]{3} ?\($")
_HAS_A_VALUE = re.compile(r"[ :=]{1,3}[<>]?(?!(?:19|20)\d\d\b)\d++(?:\.\d++)?(?!\s?(?:y|mo|w|d|x))")
_LONG_ENOUGH = 4


def coded_findings(text: str, lexicon: Lexicon) -> Iterator[Named]:
    for code in _HPO_ID.finditer(text):
        if (finding := lexicon.ontology.finding(f"HP:{code[1]}")) is not None:
            yield Named((finding,), code.span())


def genes(
    text: str, sentences: Sequence[Span], lexicon: Lexicon
) -> Iterator[tuple[Literal["gene", "protein"], Named]]:
    """A symbol is a gene where its sentence reports a variant, and otherwise only a protein."""
    known = lexicon.ontology.genes
    for start, end in sentences:
        is_genetic, is_result = _GENETIC.search(text, start, end), _RESULT.search(text, start, end)
        for symbol in _SYMBOL.finditer(text, start, end):
            name, after = symbol[0], symbol.end()
            if diseases := known.get(name) or known.get(name.split("-")[0]):
                is_beside = _GENETIC.search(text, after, after + 12)
                if name.lower() not in lexicon.everyday or is_beside:
                    is_variant = is_genetic and (is_result or is_beside)
                    yield "gene" if is_variant else "protein", Named(tuple(diseases), symbol.span())


def _is_among_capitals(text: str, start: int, end: int) -> bool:
    return text[max(0, start - 6) : start].isupper() or text[end : end + 4].isupper()


def _stands_as_a_diagnosis(text: str, start: int, end: int) -> bool:
    is_placed = _AS_A_DIAGNOSIS.search(text, max(0, start - 20), start) or _IN_A_PAST_HISTORY.search(
        text, max(0, start - 240), start
    )
    return bool(is_placed and _ENDS_AN_ITEM.match(text, end)) and not text.endswith((" on ", "% "), 0, start)


def _meanings(words: str, lexicon: Lexicon) -> list[tuple[int, ...]]:
    readers = (named_findings, named_diseases)
    return [named.concepts for read in readers for named in read(words, split_words(words), lexicon)]


def abbreviations(text: str, spelt_out: Sequence[Named], lexicon: Lexicon) -> Iterator[Named]:
    """Most abbreviations have many meanings, so one counts only where something shows which is meant."""
    ontology = lexicon.ontology
    ending_at: dict[int, list[tuple[int, ...]]] = {}
    for named in spelt_out:
        ending_at.setdefault(named.span[1], []).append(named.concepts)
    defined: dict[str, list[tuple[int, ...]]] = {}
    for symbol in _SYMBOL.finditer(text):
        name, (start, end) = symbol[0], symbol.span()
        if (bare := _INFLECTED.sub("", name)) in lexicon.shorthand or bare in lexicon.spelt_out:
            name = bare
        if not is_abbreviation(name):
            continue
        as_disease = tuple(ontology.diseases.abbreviations.get(name, ()))
        if text.startswith(")", end) and _SPELT_OUT.search(text, max(0, start - 5), start):
            before = ending_at.get(start - 2, ending_at.get(start - 1, []))
            defined[name] = [concepts for concepts in before if concepts[0] in as_disease]
            if words := lexicon.spelt_out.get(name) or lexicon.spelt_out_as_a_diagnosis.get(name):
                defined[name] = [one for one in before if one in _meanings(words, lexicon)] or defined[name]
            if before or name not in lexicon.shorthand:
                continue
            del defined[name]
        if name in defined:
            meanings = defined[name]
        elif _HAS_A_VALUE.match(text, end) and not _A_STAGE.match(text, start):
            continue
        elif name in lexicon.spelt_out:
            meanings = _meanings(lexicon.spelt_out[name], lexicon)
        elif words := lexicon.spelt_out_as_a_diagnosis.get(name):
            meanings = _meanings(words, lexicon) if _stands_as_a_diagnosis(text, start, end) else []
        elif name in lexicon.shorthand:
            meanings = [(lexicon.shorthand[name],)]
        elif name.lower() in lexicon.everyday and _is_among_capitals(text, start, end):
            continue
        elif name in lexicon.usual_abbreviations:
            as_disease = as_disease or tuple(ontology.diseases.of(f"{name} infection"))
            as_finding = tuple(ontology.findings.abbreviations.get(name, ()))
            meanings = [concepts for concepts in (as_finding, as_disease) if len(concepts) == 1]
        else:
            is_telling = (
                len(name) >= _LONG_ENOUGH and len(as_disease) == 1 and name.lower() not in lexicon.everyday
            )
            is_placed = is_telling and _AS_A_DIAGNOSIS.search(text, max(0, start - 20), start)
            meanings = [as_disease] if is_placed else []
        yield from (Named(concepts, (start, end)) for concepts in meanings)
