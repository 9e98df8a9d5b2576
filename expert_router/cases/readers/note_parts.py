"""The parts of a note: which lines are evidence, and which are kept from the experts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from expert_router.cases.readers import sections
from expert_router.cases.readers.answers import looks_like_answer, reference_heading_rank, words_of
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_headings import INLINE, PLAIN, Line, lines_of
from expert_router.cases.readers.note_reference import LEAD_IN, PRINCIPAL
from expert_router.cases.readers.options import ReadOptions
from expert_router.core.case import QUESTION
from expert_router.files.tables import heading_key

# Before a number these give the normal range of a result, or a grade.
_ALSO_IN_FINDINGS = {"reference", "ref", "target", "expected", "class", "gold"}
# Inside a section these label one finding, whereas 'Impression:' or 'Plan:' starts a passage.
_ASIDE = re.compile(
    r"treatment|management|therapy|condition|class|disposition|icd.*|(?:general|first) impression"
    r"|(?!final|clinical|overall|initial|diagnostic|my|our)\w+ assessment"
)
_CONTINUATION = re.compile(r"\s+\S|[a-z]|(?:[-*+•]|\d{1,2}[.)])\s")
_OPENING = sections.Section(sections.HISTORY, sections.HISTORY, order=(0, 0))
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


def reference_priority(heading: str, options: ReadOptions) -> int | None:
    if named := options.columns.get("reference"):
        return 0 if heading_key(heading) == heading_key(named) else None
    return reference_heading_rank(heading)


def parts_of(text: str, options: ReadOptions, loaded: LoadedCases) -> list[NotePart]:
    opening = replace(_OPENING, stage=next(iter(options.stages), sections.HISTORY))
    parts = [NotePart(_UNHEADED, 0, opening)]
    enclosing = parts[:]
    aside: NotePart | None = None
    for line in lines_of(text):
        above = [part for part in enclosing if part.level < line.level]
        part = _part_from(line, above, options) if line.heading else None
        is_marked = 0 < line.level < PLAIN
        if is_marked and len(parts) == 1 and not "".join(parts[0].lines).strip() and _is_title(line, part):
            loaded.withhold("the title")
            part = NotePart(_UNHEADED, 0, opening)
            above = []
        if part is None:
            # The items of a list follow one another, whereas those under a plain label belong to it.
            if aside and (not _CONTINUATION.match(line.text) or _is_next_item(line, aside)):
                aside = None
            (aside or parts[-1]).lines.append(line.text)
        elif part.is_answer and parts[-1].section and _is_aside(line, above[-1], options):
            aside = replace(part, lines=[line.text])
            parts.insert(-1, aside)
        else:
            aside = None
            parts.append(part)
            enclosing = [*above, part]
    return parts


def _is_aside(line: Line, parent: NotePart, options: ReadOptions) -> bool:
    """Whether a withheld label stands for its own line only, in the middle of a section of evidence."""
    is_inside = line.level == INLINE and parent.level > 0 and parent.section is not None
    return (
        is_inside
        and reference_priority(line.heading, options) is None
        and bool(_ASIDE.fullmatch(words_of(line.heading)))
    )


def _is_next_item(line: Line, aside: NotePart) -> bool:
    return line.text[0] in "-*+•0123456789" and bool(re.match(r"[-*+•]\s|\d", aside.lines[0]))


def _is_title(line: Line, part: NotePart | None) -> bool:
    if part and part.is_answer:
        return line.level == 1 and len(line.heading.split()) > 3
    if part is None or part.section is None:
        return True
    return line.level == 1 and (bool(line.rest) or not part.section.is_usual)


def _part_from(line: Line, above: Sequence[NotePart], options: ReadOptions) -> NotePart | None:
    """The part that the line opens, or None if it only continues the current one."""
    parent, is_marked = above[-1], line.level < PLAIN
    awaits_reference = (
        reference_priority(parent.heading, options) is not None and not "".join(parent.lines).strip()
    )
    if awaits_reference and not is_marked and (line.heads_table or LEAD_IN.match(line.text)):
        return None
    if _is_answer(line, options):
        return NotePart(line.heading, line.level, None, [line.rest], is_answer=True)
    # 'Labs:' under 'Plan' is part of the plan. Only a bare 'Diagnosis:' is taken to be over by then.
    if parent.is_answer and (parent.level < PLAIN or reference_priority(parent.heading, options) is None):
        if not is_marked:
            return None
        first = line.rest if PRINCIPAL.fullmatch(line.heading) else line.text
        return NotePart(parent.heading, line.level, None, [first], is_answer=True, subheading=line.heading)

    section = _section(line, above, options)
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
    if line.level < PLAIN:
        return is_reference or looks_like_answer(line.heading)
    if heading_key(line.heading) in _ALSO_IN_FINDINGS and re.match(r"[\d<>≤≥]|[IV]+\b|INR", line.rest):
        return False
    if is_reference:
        return line.heading[0].isupper() or line.text.strip() != line.heading
    return looks_like_answer(line.heading) and _is_set_off(line) and len(line.heading.split()) <= 6


def _is_set_off(line: Line) -> bool:
    """Whether it looks like a heading, rather than the short last line of a wrapped sentence."""
    words = line.heading
    is_bare = line.level == PLAIN and line.text.strip() == words
    is_capitalised = words[0].isupper() and len(words.split()) <= 2
    return not is_bare or words.isupper() or words.replace(" and ", " ").istitle() or is_capitalised


def _section(line: Line, above: Sequence[NotePart], options: ReadOptions) -> sections.Section | None:
    if line.heads_table:
        return None
    found = sections.section_of(line.heading)
    for heading, stage in options.added.items():
        if heading_key(line.heading) == heading_key(heading):
            added = sections.added_section(stage, line.heading)
            return added if sections.is_numbered(added) else _in_a_note(added)
    for stage, headings in options.stages.items():
        if heading_key(line.heading) in map(heading_key, headings):
            return replace(found or sections.Section(stage, "text"), stage=stage, is_usual=True)
    if found is None or not (_is_set_off(line) or (found.is_usual and line.heading[0].isupper())):
        return None
    if not found.is_usual and line.level >= PLAIN and not _is_label_of_its_own(line):
        return None
    outer = next((part.section for part in reversed(above) if part.level and part.section), None)
    # A row such as '| Urinalysis | normal |' is one result among the table's others.
    if outer and outer.stage in (sections.EXAMINATION, sections.TESTS) and line.text.lstrip().startswith("|"):
        return None
    if outer and (options.stages or sections.is_numbered(outer)):
        return replace(found, stage=outer.stage, order=outer.order)
    if sections.is_numbered(found):
        # 'Day 3:' inside a history is a part of its story.
        is_story = (outer or line.level == INLINE) and not found.stage.startswith("stage")
        return None if is_story else found
    return _in_a_note(found)


def _in_a_note(section: sections.Section) -> sections.Section:
    """A note has one stage for all kinds of test."""
    is_own = section.stage in (sections.HISTORY, sections.EXAMINATION, sections.FOLLOW_UP, QUESTION)
    return section if is_own else replace(section, stage=sections.TESTS)


def _is_label_of_its_own(line: Line) -> bool:
    """'Neurological exam:' is a heading. 'Normal chest X-ray' and 'The tests showed:' are text."""
    has_colon = line.text.strip() != line.heading
    is_short = len(line.heading.split()) <= 3 and not re.search(r"\b(?:show|reveal|w[ae]|is\b)", line.heading)
    return is_short and (has_colon or line.heading.isupper())
