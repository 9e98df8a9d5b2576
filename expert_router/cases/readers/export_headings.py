"""Columns of a hospital's export that hold one test or one measurement."""

import re
from collections.abc import Sequence

from expert_router.cases.readers.answers import looks_like_answer
from expert_router.cases.readers.cell_images import names_a_picture
from expert_router.cases.readers.headings import LONGEST_HEADING, words_of
from expert_router.cases.readers.sections import EXAMINATION, HISTORY, TESTS, Section, as_label, section_of

_BLOOD_AND_URINE = (
    "hb|hgb|ha?emoglobin|ha?ematocrit|hct|mcv|mch|mchc|rdw|rbc|wbc|wcc|white (?:blood )?cells?|leu[ck]ocytes?"
    "|neutrophils?|neuts?|anc|lymphocytes?|eosinophils?|monocytes?|platelets?|plts?|reticulocytes?|blasts"
    "|inr|a?ptt|prothrombin time|fibrinogen|d dimer|esr|crp|c reactive protein|procalcitonin|ferritin|iron"
    "|na|sodium|k|potassium|cl|chloride|hco 3|bicarb(?:onate)?|urea|bun|cr|creat(?:inine)?|e?gfr|ca|calcium"
    "|mg|magnesium|phosphate|po 4|glucose|hba 1c|lactate|urate|uric acid|osmolality|ammonia|ph|pa?c?o 2"
    "|bili(?:rubin)?|alt|ast|alp|alk phos|alkaline phosphatase|ggt|albumin|protein|ldh|amylase|lipase|ck"
    "|troponin(?: [it])?|(?:nt pro ?)?bnp|cholesterol|ldl|hdl|triglycerides|tsh|f?t [34]|cortisol|pth"
    "|(?:vitamin )?b 12|vitamin d|folate|psa|cea|afp|ca (?:125|19 9|15 3)|(?:beta |b )?hcg|ig[agme]|ana|anca"
)
_AT_THE_BEDSIDE = (
    "temp(?:erature)?|pulse(?: rate)?|hr|heart rate|rr|resp(?:iratory)? rate|[sd]?bp"
    "|(?:systolic|diastolic)(?: bp| blood pressure)?|blood pressure|bp (?:systolic|diastolic)|resp"
    "|s[ap]o 2|(?:o 2|oxygen) sat(?:uration)?s?"
    "|weight|height|bmi|gcs|ecog(?: ps)?|(?:ecog |who )?performance status"
)
_STUDIES = (
    r"[a-z]{2,12}scopy|ogd|egd|ercp|ebus|emg|spirometry|lung function|pfts?|lumbar puncture|csf|serology"
    r"|fbc|cbc|lfts?|u (?:and )?es?|tumou?r markers"
)
_MEASURED = (
    (_BLOOD_AND_URINE, "laboratory"),
    (_AT_THE_BEDSIDE, EXAMINATION),
    ("(?:lv)?ef|ejection fraction", "imaging"),
    ("er|pr|her 2|ki 67", "pathology"),
    ("age(?: in)?(?: (?:months|weeks|days))?", "age"),
)
_REPORTED = (
    ("hpo(?: terms?| ids?| codes?)?|referral(?: letter| reason)?|clinic letter|indication", HISTORY),
    (_STUDIES, TESTS),
    ("(?:blood |sputum |stool |wound )?cultures?|gram stain|organism", "laboratory"),
    ("pet(?: scan)?|mrcp|ctpa|mammogra(?:m|phy)|angiogra(?:m|phy)|bone scan|uss", "imaging"),
    ("cytology|fna|ihc|immunohistochemistry|microscopy|macroscopy|bone marrow", "pathology"),
    ("molecular(?: testing| profile)?|ngs|karyotype|cytogenetics", "genetics"),
)
_BESIDE_THE_NAME = re.compile(
    r"\b(?:serum|plasma|urine|csf(?= )|total|corrected|adjusted|fasting|free|count|level|value|results?"
    r"|findings?|report|baseline|initial|admission|on|at|latest)\b"
)
_CONCENTRATION = re.compile(r"/ ?(?:[dmuµμ]?l|mm ?[3³])\b", re.IGNORECASE)
_UNIT_WORDS = re.compile(
    r" (?:(?:[mnpuμ]?(?:g|mol|eq)|i?u|x? ?10 ?\d{1,2}) [dmuμ]?l|mm ?hg|bpm|kg|cm|[cf]|pct|percent|fl)$"
)
_NOT_A_RESULT = re.compile(r"\b(?:dos(?:e|age)|infusion|range|limit|normal|cut ?off|threshold|units?)\b")
_RESULT = re.compile(r"\d|^[-+−–(]|^(?:pos|neg|high|low|normal|raised|elevated|trace|yes|no)", re.IGNORECASE)
_OF_PICTURES = re.compile(r"\b(?:image|img|picture|photo|dicom|scan|slide|ct|mri|x ?ray)s?\b")


def export_section(heading: str, cells: Sequence[str]) -> Section | None:
    """The section of a column that is named for a test, and holds what such a test gives."""
    if len(heading) > LONGEST_HEADING or looks_like_answer(heading):
        return None
    words = words_of(re.split(r"[(\[]", heading)[0])
    name = " ".join(_BESIDE_THE_NAME.sub("", _UNIT_WORDS.sub("", words)).split())
    holds_results = 2 * sum(bool(_RESULT.search(cell)) for cell in cells) > len(cells)
    stages = [stage for names, stage in _MEASURED if holds_results and re.fullmatch(names, name)]
    if _CONCENTRATION.search(heading) and not _NOT_A_RESULT.search(words_of(heading)):
        stages.append("laboratory")
    stages += [stage for names, stage in _REPORTED if cells and re.fullmatch(names, name)]
    if cells and _OF_PICTURES.search(words) and all(map(names_a_picture, cells)):
        stages.append("imaging")
    if not (usual := section_of(stages[0]) if stages else None):
        return None
    label = "" if name.startswith("hpo") else as_label(heading)
    return Section(usual.stage, usual.modality, label, (*usual.order, 1), is_usual=False)
