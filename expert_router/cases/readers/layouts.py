"""Public sets whose columns would be misread by their headings alone.

None is shipped or downloaded. PMC-Patients' summaries are whole case reports, and often name their diagnosis.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from expert_router.cases.readers.ddxplus import with_codes_in_words
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.files.tables import Table, heading_key

_AGE_PART = re.compile(r"""\[(\d{1,4}(?:\.\d{1,20})?), ?["']([a-z]{1,9})["']\]""")


@dataclass(frozen=True)
class KnownLayout:
    """Whatever it does not name is read as in any table."""

    name: str
    marks: tuple[str, ...]
    """The headings that it is known by."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The heading of the id or the reference."""
    evidence: Mapping[str, str] = field(default_factory=dict)
    """The usual heading that each of its own stands for."""
    withheld: tuple[str, ...] = ()
    article: str = ""
    """The heading that names the report that a case was taken from, whatever else it is used for."""
    prepared: Callable[[Table, Path | None, LoadedCases], Table] = lambda table, folder, loaded: table
    """Puts cells that are coded into words."""


def _with_ages_in_words(table: Table, folder: Path | None, loaded: LoadedCases) -> Table:
    """From `[[41.0, "year"]]`."""

    def in_words(age: str) -> str:
        parts = [f"{float(n):g} {unit}{'s' * (float(n) != 1)}" for n, unit in _AGE_PART.findall(age)]
        return " ".join(parts) or age

    ages = [name for name in table.headings if heading_key(name) == "age"]
    rows = (
        replace(r, cells={**r.cells, **{name: in_words(r.text(name)) for name in ages}}) for r in table.rows
    )
    return replace(table, rows=tuple(rows))


LAYOUTS = (
    KnownLayout(
        "MedCaseReasoning",
        marks=("case_prompt", "final_diagnosis"),
        fields={"id": "pmcid"},
        evidence={"case_prompt": "presentation"},
        withheld=("text", "diagnostic_reasoning", "article_link"),
        article="pmcid",
    ),
    KnownLayout(
        "DDXPlus",
        marks=("PATHOLOGY", "EVIDENCES"),
        fields={"reference": "PATHOLOGY"},
        evidence={"INITIAL_EVIDENCE": "chief complaint", "EVIDENCES": "symptoms"},
        prepared=with_codes_in_words,
    ),
    KnownLayout(
        "DiagnosisArena",
        marks=("Case Information", "Diagnostic Tests", "Final Diagnosis"),
        withheld=("Options", "Right Option"),
    ),
    KnownLayout(
        "PMC-Patients",
        marks=("patient_uid", "patient"),
        fields={"id": "patient_uid"},
        evidence={"patient": "presentation"},
        withheld=("relevant_articles", "similar_patients"),
        article="PMID",
        prepared=_with_ages_in_words,
    ),
    KnownLayout("RareBench", marks=("Phenotype", "RareDisease"), fields={"reference": "RareDisease"}),
)


def layout_of(headings: Iterable[str]) -> KnownLayout | None:
    keys = set(map(heading_key, headings))
    return next((layout for layout in LAYOUTS if keys >= set(map(heading_key, layout.marks))), None)
