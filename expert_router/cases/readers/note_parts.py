"""The parts of a note: which lines are evidence, and which are kept from the experts."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from expert_router.cases.readers import sections
from expert_router.cases.readers.answers import (
    conclusion_heading_rank,
    is_plan_heading,
    looks_like_answer,
    reference_heading_rank,
)
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_headings import INLINE, PLAIN, Line
from expert_router.cases.readers.note_reference import LEAD_IN, PRINCIPAL
from expert_router.cases.readers.note_sections import OPERATION, is_set_off, known_section, section_at
from expert_router.cases.readers.options import ReadOptions
from expert_router.files.tables import heading_key

# Before a number these give the normal range of a result, or a grade.
_ALSO_IN_FINDINGS = {"reference", "ref", "target", "expected", "class", "gold", "ap"}
# Inside a section these label one finding, whereas 'Impression:' or 'Plan:' starts a passage.
_ASIDE = re.compile(
    r"rx|treatment|management|therapy|condition|class|disposition|icd.*|(?:general|first) impression"
    r"|(?!final|clinical|overall|initial|diagnostic|my|our)\w+ assessment"
)
_CONTINUATION = re.compile(r"\s+\S|[a-z]|(?:[-*+•]|\d{1,2}[.)])\s")
_ORDER = re.compile(
    r"(?:(?:we|i) )?(?:will|to|for|please|check|recheck|repeat|order|obtain|arrange|book|request|send"
    r"|await)\b",
    re.IGNORECASE,
)
_WHITE_CELLS = re.compile(r"\b(?:neutrophils?|lymphocytes?|neut|segs|blasts)\b", re.IGNORECASE)
_FIRST_FIELD = re.compile(r"(?:patient|name|surname|date|dob|mrn|nhs|hospital|consultant|chair)\b", re.I)
_OPENING = sections.Section(sections.HISTORY, sections.HISTORY, order=(0, 0))
_SUMMARY = ("summary", "in summary")
_UNHEADED = "text before the first heading"


@dataclass
class NotePart:
    """A heading and the lines under it."""

    heading: str
    level: int
    section: sections.Section | None
    """None where it is not evidence."""
    lines: list[str] = field(default_factory=list)
    is_answer: bool = False
    subheading: str = ""
    """Its own heading, where it is a subsection of an answer."""
    is_run_on: bool = False
    is_plan: bool = False
    """Whether it is a plan, or an order that follows one."""
    is_item: bool = False
    has_text: bool = False

    def __post_init__(self) -> None:
        self.has_text = any(line.strip() for line in self.lines)

    def add(self, text: str) -> None:
        self.lines.append(text)
        self.has_text = self.has_text or bool(text.strip())


def reference_priority(heading: str, options: ReadOptions) -> int | None:
    if named := options.columns.get("reference"):
        return 0 if heading_key(heading) == heading_key(named) else None
    return reference_heading_rank(heading)


def parts_of(lines: Iterable[Line], options: ReadOptions, loaded: LoadedCases) -> list[NotePart]:
    opening = replace(_OPENING, stage=next(iter(options.stages), sections.HISTORY))
    parts = [NotePart(_UNHEADED, 0, opening)]
    enclosing = parts[:]
    aside: NotePart | None = None
    has_sections = False
    every = list(lines)
    for number, line in enumerate(every):
        above = [part for part in enclosing if part.level < line.level]
        if line.heading and _ends_answer(line, above[-1], has_sections):
            above = [part for part in above if not part.is_answer]
        part = _part_from(line, above, parts[-1], options) if line.heading else None
        if line.heading and len(parts) == 1 and _is_title(every, number, part, parts[0].has_text):
            loaded.withhold("the title")
            part, above = NotePart(_UNHEADED, 0, opening), []
        elif part is None and line.is_row and not parts[-1].section and parts[-1].level >= line.level:
            part = _after_withheld_row(line, enclosing)
        elif part and _is_problem(part, parts[-1], enclosing):
            part = None
        elif part is None and line.heading.lower() in _SUMMARY and _is_after_findings(enclosing):
            part = NotePart(line.heading, line.level, None, [line.rest], is_answer=True)
        elif part and has_sections and parts[-1].is_plan and _is_order(line, part, parts[-1]):
            part = NotePart(line.heading, line.level, None, [line.rest], is_answer=True, is_plan=True)

        if part is None:
            # The items of a list follow one another, whereas those under a plain label belong to it.
            if aside and (not _CONTINUATION.match(line.text) or _is_next_item(line, aside)):
                aside = None
            if line.is_unknown_label and parts[-1].section and line.level == parts[-1].level:
                loaded.merged.setdefault(line.heading, parts[-1].heading)
            (aside or parts[-1]).add(line.text)
        elif part.is_answer and parts[-1].section and (line.is_result or _is_aside(line, above[-1], options)):
            parts.insert(-1, part)
            aside = None if line.is_result else part
        else:
            aside = None
            parts.append(part)
            enclosing = [*above, part]
            has_sections = has_sections or bool(part.section and part.level)
    return parts


def _ends_answer(line: Line, parent: NotePart, has_sections: bool) -> bool:
    """Whether evidence starts under a withheld label, as it does on a form, or where the plan comes first."""
    if not parent.is_answer or parent.level < PLAIN:
        return False
    section = known_section(line.heading)
    if section is None:
        return False
    is_story = section.stage in (sections.HISTORY, sections.EXAMINATION) and section.label != "Medications"
    return (is_story and not has_sections) or (line.is_row and not parent.has_text and not parent.is_plan)


def _is_problem(part: NotePart, current: NotePart, enclosing: Sequence[NotePart]) -> bool:
    """In plain text, '# Sepsis' under an assessment is an item of its list, and no Markdown heading."""
    is_plain = not any(0 < outer.level < PLAIN for outer in enclosing)
    return is_plain and current.is_answer and part.level == 1 and not (part.section or part.is_answer)


def _is_after_findings(enclosing: Sequence[NotePart]) -> bool:
    """A summary that opens a note tells its story. After the examination, it sums the case up."""
    section = enclosing[-1].section
    return section is not None and section.stage in (sections.EXAMINATION, sections.TESTS)


def _after_withheld_row(line: Line, enclosing: Sequence[NotePart]) -> NotePart:
    """A form's row with an unknown label goes on with the evidence above it, but never with the answer."""
    row = next((part for part in enclosing if part.level == line.level), None)
    if row and row.section:
        return NotePart(row.heading, line.level, replace(row.section, label=""), [line.text])
    return NotePart(line.heading, line.level, None, [line.rest], is_plan=enclosing[-1].is_plan)


def _is_order(line: Line, part: NotePart, plan: NotePart) -> bool:
    """After a plan, these are what is prescribed, booked or requested."""
    if line.is_marked or part.section is None:
        return False
    is_test = part.section.stage == sections.TESTS
    is_under_it = bool(re.search("PLAN|RECOMMEND", plan.heading)) and not line.heading.isupper()
    return (
        part.section.stage == sections.FOLLOW_UP
        or part.section.label == "Medications"
        or (is_test and (is_under_it or bool(_ORDER.match(line.rest))))
    )


def _is_aside(line: Line, parent: NotePart, options: ReadOptions) -> bool:
    """Whether a withheld label stands for its own line only, in the middle of a section of evidence."""
    is_label = line.level >= INLINE and bool(line.rest) and not line.is_row
    return (
        is_label
        and parent.level > 0
        and parent.section is not None
        and reference_priority(line.heading, options) is None
        and bool(_ASIDE.fullmatch(words_of(line.heading)))
    )


def _is_next_item(line: Line, aside: NotePart) -> bool:
    return line.text[0] in "-*+•0123456789" and aside.is_item


def _is_title(lines: Sequence[Line], number: int, part: NotePart | None, follows_text: bool) -> bool:
    line = lines[number]
    if part and part.is_answer and _names_the_form(line, lines[number + 1 :]):
        return True
    if follows_text or not line.is_marked:
        return False
    if part and part.is_answer:
        return line.level == 1 and len(line.heading.split()) > 3
    if part is None or part.section is None:
        return True
    return line.level == 1 and (bool(line.rest) or not part.section.is_usual)


def _names_the_form(line: Line, later: Sequence[Line]) -> bool:
    """'MDT outcome' may head the whole report. Then its first fields or sections follow at once."""
    following = next((other for other in later if other.text.strip()), Line(""))
    if line.rest or line.text.endswith(":") or reference_heading_rank(line.heading) is not None:
        return False
    if line.is_marked and any(other.is_marked and other.level <= line.level for other in later):
        return False
    section = known_section(following.heading)
    is_opening = section is not None and section.stage == sections.HISTORY and section.label != "Medications"
    return is_opening or bool(_FIRST_FIELD.match(following.heading))


def _part_from(
    line: Line, above: Sequence[NotePart], current: NotePart, options: ReadOptions
) -> NotePart | None:
    """The part that the line opens, or None if it only continues the current one."""
    parent, is_marked = above[-1], line.is_marked
    awaits_reference = not parent.has_text and reference_priority(parent.heading, options) is not None
    if awaits_reference and not is_marked and (line.heads_table or LEAD_IN.match(line.text)):
        return None
    if _is_answer(line, options):
        return NotePart(
            line.heading,
            line.level,
            None,
            [line.rest],
            is_answer=True,
            is_run_on=line.is_run_on,
            is_plan=is_plan_heading(line.heading),
            is_item=bool(re.match(r"[-*+•]\s|\d", line.text)),
        )
    # 'Labs:' under 'Plan' is part of the plan. Only a bare 'Diagnosis:' is taken to be over by then.
    is_closed = parent.level != PLAIN or reference_priority(parent.heading, options) is None
    if parent.is_answer and is_closed:
        if not is_marked:
            return None
        first = line.rest if PRINCIPAL.fullmatch(line.heading) else line.text
        return NotePart(parent.heading, line.level, None, [first], is_answer=True, subheading=line.heading)

    outer = next((part.section for part in reversed(above) if part.level and part.section), None)
    is_open = current.level and not OPERATION.fullmatch(words_of(current.heading))
    section = section_at(line, outer, current.section if is_open else None, options)
    if section is None:
        if not is_marked:
            return None
        if parent.level and parent.section:
            return NotePart(parent.heading, line.level, parent.section, [line.text])
        return NotePart(line.heading, line.level, None, [line.rest])
    is_evidence = section.stage in options.stages or not options.stages
    return NotePart(line.heading, line.level, section if is_evidence else None, [line.rest])


def _is_answer(line: Line, options: ReadOptions) -> bool:
    is_reference = reference_priority(line.heading, options) is not None
    if line.is_marked:
        return is_reference or looks_like_answer(line.heading)
    if words_of(line.heading) in _ALSO_IN_FINDINGS and re.match(r"[\d<>≤≥]|[IV]+\b|INR", line.rest):
        return False
    if words_of(line.heading) in ("differential", "diff") and _WHITE_CELLS.search(line.rest):
        return False
    if is_reference:
        return line.heading[0].isupper() or not line.is_bare
    if conclusion_heading_rank(line.heading) is not None and line.heading[0].isupper():
        return True
    is_short = len(line.heading.split()) <= 6 or line.is_row or line.heading.isupper()
    return is_short and looks_like_answer(line.heading) and is_set_off(line)
