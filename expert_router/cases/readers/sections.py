"""The usual headings of evidence, in columns and in notes, and the stage that each belongs to."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.headings import LONGEST_HEADING, words_of
from expert_router.core.case import QUESTION

HISTORY, EXAMINATION, TESTS, FOLLOW_UP = "history", "examination", "tests", "follow-up"
DEMOGRAPHICS = "demographics"


@dataclass(frozen=True)
class Section:
    """What a heading says about the text under it."""

    stage: str
    modality: str
    label: str = ""
    """Goes before text that would mean little without it, such as `54` or `normal`."""
    order: tuple[float, ...] = ()
    """Its place among the others. Files keep their columns in any order, often alphabetical."""
    is_usual: bool = True
    """Whether the whole heading is known, rather than one word of it."""

    @property
    def description(self) -> str:
        return f"evidence ({self.modality}) in the stage {self.stage!r}"

    def labelled(self, text: str) -> str:
        return f"{self.label}: {text}" if self.label and text else text


# Stage, modality, label, headings. In the order of a work-up.
_USUAL = (
    (HISTORY, DEMOGRAPHICS, "Age", "age|age years|age yrs|age in years"),
    (HISTORY, DEMOGRAPHICS, "Sex", "sex|gender"),
    (HISTORY, DEMOGRAPHICS, "", "demographics"),
    (
        HISTORY,
        HISTORY,
        "Chief complaint",
        "chief complaint|cc|complaint|presenting complaint|reason for visit"
        "|reason for admission|reason for referral|reason for consultation|reason for presentation",
    ),
    (HISTORY, HISTORY, "", "presentation|vignette|case description|case summary|case text|case report"),
    (HISTORY, HISTORY, "", "clinical summary|patient summary|case presentation|case information"),
    (HISTORY, HISTORY, "", "clinical details|clinical information|clinical info|background"),
    (HISTORY, HISTORY, "", "history|hx|hpi|hpc|history of present illness|history of presenting illness"),
    (HISTORY, HISTORY, "", "history of presenting complaint|present illness|anamnesis|subjective|triage"),
    (HISTORY, HISTORY, "", "symptoms|signs and symptoms|phenotype|phenotypes|features"),
    (HISTORY, HISTORY, "Past medical history", "past medical history|pmh|pmhx|past history|medical history"),
    (HISTORY, HISTORY, "Comorbidities", "comorbidities"),
    (HISTORY, HISTORY, "Surgical history", "surgical history|past surgical history|psh"),
    (HISTORY, HISTORY, "Medications", "medications|medication|meds|home medications|drug history|drugs"),
    (HISTORY, HISTORY, "Allergies", "allergies"),
    (HISTORY, HISTORY, "Family history", "family history|fh|fhx"),
    (HISTORY, HISTORY, "Social history", "social history|sh|shx"),
    (HISTORY, HISTORY, "Review of systems", "review of systems|ros|systems review"),
    (EXAMINATION, EXAMINATION, "Vital signs", "vital signs|vitals|observations"),
    (EXAMINATION, EXAMINATION, "", "examination|exam|physical|physical examination|physical exam|pe|o e"),
    (EXAMINATION, EXAMINATION, "", "physical exams|physical assessment|objective|signs"),
    (EXAMINATION, EXAMINATION, "Neurological assessment", "neurological assessment|neurologic assessment"),
    ("laboratory", "laboratory", "", "laboratory|labs|lab|lab tests|laboratory tests|lab work|lab values"),
    ("laboratory", "laboratory", "", "bloods|blood tests|blood work"),
    ("laboratory", "laboratory", "Urinalysis", "urinalysis"),
    ("laboratory", "laboratory", "Microbiology", "microbiology|cultures"),
    (TESTS, TESTS, "", "tests|test|investigations|investigation|work up|diagnostics|diagnostic tests"),
    (TESTS, TESTS, "", "results|studies|diagnostic studies|diagnostic work up|further tests"),
    (TESTS, TESTS, "ECG", "ecg|ekg|electrocardiogram"),
    (TESTS, TESTS, "EEG", "eeg"),
    ("imaging", "imaging", "", "imaging|radiology|imaging studies|scans"),
    ("imaging", "imaging", "X-ray", "x ray|x rays|radiograph"),
    ("imaging", "imaging", "Chest X-ray", "chest x ray|cxr"),
    ("imaging", "imaging", "Ultrasound", "ultrasound"),
    ("imaging", "imaging", "Echocardiogram", "echocardiogram|echocardiography|echo"),
    ("imaging", "imaging", "CT", "ct|ct scan"),
    ("imaging", "imaging", "MRI", "mri"),
    ("pathology", "pathology", "", "pathology|histology|histopathology|histology review"),
    ("pathology", "pathology", "Biopsy", "biopsy"),
    (
        "genetics",
        "genetics",
        "",
        "genetics|genetic|genetic testing|genetic tests|genetic test|genetic analysis",
    ),
    (FOLLOW_UP, "text", "", "follow up|course|progress|follow up presentation"),
    (QUESTION, QUESTION, "", "question"),
)
_STAGES = list(dict.fromkeys(stage for stage, *_ in _USUAL))
_BY_NAME = {
    name.replace(" ", ""): Section(stage, modality, label, (_STAGES.index(stage), 0, position))
    for position, (stage, modality, label, names) in enumerate(_USUAL)
    for name in names.split("|")
}
_QUALIFIERS = "the|patient|s|clinical|initial|current|pertinent|relevant|on|at|admission|arrival"
_QUALIFIER = re.compile(rf"\b(?:{_QUALIFIERS})\b")
_FILLER = re.compile(
    rf"\b(?:{_QUALIFIERS}|results?|findings?|data|text|notes?|reports?|summary|info|information|details)\b"
)
_KEYWORD = re.compile(
    r"\b(follow ?up|history|hx|presentation|symptoms|complaint|medications|exam(?:ination)?|vitals|labs?"
    r"|laboratory|imaging|radiology|x ?ray|ultrasound|ct|mri|ecg|pathology|biopsy|tests?|investigations"
    r"|histology|histopathology)\b"
)
_BOOKKEEPING = re.compile(
    r"\b(?:id|no|number|date|time|by|count|score|grade|url|path|file|code|type|name|set|split|done|comments?)\b"
    r"|\bcomplete$"
)
_HOURS = {"hour": 1, "day": 24, "week": 168, "month": 730}
_NUMBERED = re.compile(
    rf"(?:(?:hospital|evidence) )?(stage|step|part|phase|round|visit|{'|'.join(_HOURS)}) (\d{{1,6}})\b ?(.*)"
)


@lru_cache(maxsize=4096)
def section_of(heading: str) -> Section | None:
    """The section that a heading names, or None if it is unknown or looks like the answer."""
    if len(heading) > LONGEST_HEADING or looks_like_answer(heading):
        return None
    words = words_of(heading)
    if numbered := _NUMBERED.fullmatch(words):
        unit, number, rest = numbered[1], int(numbered[2]), numbered[3]
        if _BOOKKEEPING.search(rest):
            return None
        inner = section_of(rest) or Section("", "text", rest.capitalize() if _FILLER.sub("", rest) else "")
        order = (_STAGES.index(FOLLOW_UP) - 0.5, number * _HOURS.get(unit, 1), *inner.order)
        return replace(inner, stage=f"{unit} {number}", order=order)
    for name in (words, _QUALIFIER.sub("", words), _FILLER.sub("", words)):
        if usual := _BY_NAME.get(name.replace(" ", "")):
            return usual
    if (keyword := _KEYWORD.search(words)) and not _BOOKKEEPING.search(words):
        nearest = _BY_NAME[keyword[1].replace(" ", "")]
        return replace(nearest, label=as_label(heading), order=(*nearest.order, 1), is_usual=False)
    return None


def added_section(stage: str, heading: str) -> Section:
    """The section of a heading that the user adds to a stage. An unknown stage comes last."""
    usual = section_of(stage)
    if usual is None or not usual.is_usual:
        return Section(stage, "text", as_label(heading), (len(_STAGES),))
    return replace(usual, label=as_label(heading), order=(*usual.order[:2], len(_USUAL)))


def is_numbered(section: Section) -> bool:
    """Whether its stage is a count, such as `stage 2` or `day 3`, rather than a kind of evidence."""
    return section.stage not in _STAGES


def as_label(heading: str) -> str:
    return heading.replace("_", " ").rstrip(": ")
