"""Where in a record to look for a request in plain words."""

from expert_router.ehr.lines import name_of
from expert_router.ehr.view import PatientView
from expert_router.seeking.meaning import Meaning, meaning_of, request_meaning, within

_WHOLE_TABLES = {
    ("history",): "diagnoses_icd",
    ("history", "past medical history"): "diagnoses_icd",
    ("history", "medications"): "prescriptions",
    ("laboratory tests",): "labevents",
    ("laboratory tests", "microbiology"): "microbiologyevents",
}
_SEARCHED = ("labevents", "microbiologyevents", "chartevents", "omr", "prescriptions")


def _fits(asked: Meaning, held: Meaning, table: str) -> bool:
    # A laboratory test that names no specimen is of blood.
    specimens = held.specimens or ({("blood",)} if table == "labevents" else set())
    if asked.specimens and not asked.specimens & specimens:
        return False
    if any(within(own, kind) for own in held.enquiries for kind in asked.enquiries if len(kind) > 1):
        return True
    return bool(asked.words) and asked.words <= held.words


def table_and_keyword(request: str, view: PatientView) -> tuple[str, str] | None:
    asked = request_meaning(request)
    if "output" in asked.words:
        return "outputevents", ""
    for table in _SEARCHED:
        names = sorted({name_of(table, row) for row in view.rows(table)})
        if fitting := [name for name in names if _fits(asked, meaning_of(name), table)]:
            return table, "|".join(f"={name}" for name in fitting)
    tables = [_WHOLE_TABLES[kind] for kind in sorted(asked.enquiries) if kind in _WHOLE_TABLES]
    return (tables[0], "") if tables and not (asked.words and tables[0] == "labevents") else None
