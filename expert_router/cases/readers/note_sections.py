"""Which section of evidence a line of a note opens."""

import re
from dataclasses import replace

from expert_router.cases.readers import sections
from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.headings import words_of
from expert_router.cases.readers.note_headings import INLINE, Line
from expert_router.cases.readers.options import ReadOptions
from expert_router.cases.readers.sections import Section, section_of
from expert_router.core.case import QUESTION
from expert_router.files.tables import heading_key

# Headings of letters, operation notes and board reports, by the usual heading that each is like.
# As a table's column, or as a label inside a section, many of them would mean something else.
_OF_NOTES = {
    "demographics": "patient details|identification|identifying data|patient identification",
    "history": "indication|indications|indication for procedure|indications for procedure"
    "|indication for surgery|indications for surgery|indication for operation|indications for operation"
    "|referral|referral details|referral reason|reason for consult|reason for exam|reason for examination"
    "|reason for discussion|reason for mdt discussion|reason for mdt|brief history|interval history|pc|c o"
    "|clinical background|background|clinical details|clinical information|case presentation|situation"
    "|performance status|who performance status|ecog performance status|ecog|smoking|smoking status|habits"
    "|risk factors|immunizations|immunisations|dh|dhx|pmsh",
    "examination": "mental status|mental state|mse|primary survey|secondary survey",
    "laboratory": "tumour markers|tumor markers|biochemistry|chemistry|serology|cbc|fbc|blood gas",
    "tests": "findings|operative findings|intraoperative findings|endoscopy|bronchoscopy|colonoscopy"
    "|gastroscopy|ebus|lumbar puncture|lung function|spirometry|pulmonary function|diagnostic data|data",
    "imaging": "radiology review|imaging review|radiographs|pet|pet "
    "ct|mammogram|mammography|angiography|bone scan|uss",
    "pathology": "pathology review|cytology|immunohistochemistry|ihc|microscopy|macroscopy|gross description"
    "|microscopic description|macroscopic description|histology review|receptor status|biomarkers"
    "|receptors|bx|core bx|fna|fnac",
    "genetics": "molecular|molecular results|molecular profile|molecular testing|genomics|ngs",
    "question": "question for mdt|questions for mdt|mdt question|mdt questions|clinical question"
    "|question for board|question to board|questions for board|question for discussion",
}
_LIKE = {name.replace(" ", ""): usual for usual, names in _OF_NOTES.items() for name in names.split("|")}
_REPORTS = ("imaging", "pathology")
_ACT = r"(?:the )?(?:(?:operative|surgical) )?(?:procedures?|operations?|surgery)"
OPERATION = re.compile(
    rf"(?:(?:description|details|name|title|summary) of )?{_ACT}"
    r"(?: (?:performed|in detail|details|note|description))?|(?:operative )?technique|operative (?:note"
    r"|report)"
)
"""What was done is named first, and then told."""


def known_section(heading: str) -> Section | None:
    """The section that the whole heading names."""
    usual = section_of(heading)
    return usual if usual and usual.is_usual else _of_notes(heading)


def is_heading(text: str) -> bool:
    return len(text.split()) <= 6 and (known_section(text) is not None or looks_like_answer(text))


def _of_notes(heading: str) -> Section | None:
    words = words_of(heading)
    like = "tests" if OPERATION.fullmatch(words) else _LIKE.get(words.replace(" the ", "").replace(" ", ""))
    usual = section_of(like) if like else None
    if usual is None:
        return None
    is_shouted = heading.isupper() and len(heading) > 6
    return replace(usual, label=heading.capitalize() if is_shouted else heading)


def is_set_off(line: Line) -> bool:
    """Whether it looks like a heading, rather than the short last line of a wrapped sentence."""
    words = line.heading
    is_capitalised = words[0].isupper() and len(words.split()) <= 2
    return not line.is_bare or words.isupper() or words.replace(" and ", " ").istitle() or is_capitalised


def section_at(
    line: Line, outer: Section | None, current: Section | None, options: ReadOptions
) -> Section | None:
    """`outer` is the section that encloses the line, and `current` the one that it would continue."""
    if line.heads_table:
        return None
    found = section_of(line.heading)
    for heading, stage in options.added.items():
        if heading_key(line.heading) == heading_key(heading):
            added = sections.added_section(stage, line.heading)
            return added if sections.is_numbered(added) else _in_a_note(added)
    for stage, headings in options.stages.items():
        if heading_key(line.heading) in map(heading_key, headings):
            return replace(found or Section(stage, "text"), stage=stage, is_usual=True)
    if (
        not (found and found.is_usual)
        and (own := _of_notes(line.heading))
        and _opens(line, own, outer, current)
    ):
        found = own
    if found is None or not (is_set_off(line) or (found.is_usual and line.heading[0].isupper())):
        return None
    if not found.is_usual and not line.is_marked and not _is_label_of_its_own(line):
        return None
    # A row such as '| Urinalysis | normal |' is one result among the table's others.
    if line.text.lstrip().startswith("|") and _holds_results(outer):
        return None
    if line.is_result and _holds_results(current):
        return None
    if outer and (options.stages or sections.is_numbered(outer)):
        return replace(found, stage=outer.stage, order=outer.order)
    if sections.is_numbered(found):
        # 'Day 3:' inside a history is a part of its story.
        is_story = (outer or line.level >= INLINE) and not found.stage.startswith("stage")
        return None if is_story else found
    return _in_a_note(found)


def _holds_results(section: Section | None) -> bool:
    return section is not None and section.stage in (sections.EXAMINATION, sections.TESTS)


def _opens(line: Line, section: Section, outer: Section | None, current: Section | None) -> bool:
    """'Indication:' and 'Findings:' are parts of a scan's report, but start a section after a diagnosis."""
    if current is None or (section.stage == QUESTION and current.stage != sections.HISTORY):
        return True
    if outer and current.stage == outer.stage:
        return False
    is_later = current.stage == sections.HISTORY and section.stage != sections.HISTORY
    is_later |= line.is_bold and current.stage == sections.EXAMINATION and section.modality in _REPORTS
    is_part_of_report = words_of(line.heading) in ("findings", "technique", "indication", "indications")
    if is_part_of_report and _holds_results(current) and not line.is_marked:
        return False
    return is_later or line.is_row or line.is_run_on or not line.rest


def _in_a_note(section: Section) -> Section:
    """A note has one stage for all kinds of test."""
    is_own = section.stage in (sections.HISTORY, sections.EXAMINATION, sections.FOLLOW_UP, QUESTION)
    return section if is_own else replace(section, stage=sections.TESTS)


def _is_label_of_its_own(line: Line) -> bool:
    """'Neurological exam:' is a heading. 'Normal chest X-ray' and 'The tests showed:' are text."""
    longest = 6 if line.is_row or line.is_bold or (line.heading.isupper() and not line.is_bare) else 3
    is_short = len(line.heading.split()) <= longest
    is_sentence = re.search(r"\b(?:show|reveal|w[ae]|is\b)", line.heading)
    return is_short and not is_sentence and (not line.is_bare or line.heading.isupper())
