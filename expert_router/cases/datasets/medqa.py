"""AgentClinic-MedQA: examination questions rewritten as a history, an examination and tests.

Some cases are near copies of others, within each half and across them. `check_cases` names them.
"""

import re
from collections.abc import Iterator
from typing import Any

from expert_router.core.case import Case, Evidence, Stage
from expert_router.files.downloads import PublicFile, fetch
from expert_router.files.json_records import read_records

FILE = PublicFile(
    folder="agentclinic",
    name="agentclinic_medqa_extended.jsonl",
    repository="SamuelSchmidgall/AgentClinic",
    commit="b6570edefb940857a7c334350656b29f9d984f24",
    path="agentclinic_medqa_extended.jsonl",
    sha256="54a024eb2705c6c55d1988766adf4ab02ea7bbe2a28f843107b740032200f232",
)

_STAGES = {
    "history": "Patient_Actor",
    "examination": "Physical_Examination_Findings",
    "tests": "Test_Results",
}
_PATIENT_MODALITIES = {"Demographics": "demographics", "Symptoms": "symptoms"}
_IMAGING = re.compile(
    r"imaging|x.rays?\b|radiogra|\b(?:CT|MRI)\b|ultraso|sonogra|echocardio|mammogra|barium|doppler",
    re.IGNORECASE,
)
# Keys that say nothing about the value under them.
_FILLER_KEYS = {"Findings", "Result", "Results"}
_PLAIN_WORD = re.compile(r"(?<![\w-])[A-Z][a-z]{2,}(?![\w-])")


def read_medqa() -> list[Case]:
    return [stage_medqa(record, row) for row, (_, record) in enumerate(read_records(fetch(FILE)))]


def stage_medqa(record: dict[str, Any], row: int) -> Case:
    """Cut one record into history, examination and tests.

    `Objective_for_Doctor` is left out: it was written with the whole case in view, and can name later
    findings or the kind of diagnosis.
    """
    parts = record["OSCE_Examination"]
    stages = (
        Stage(name=name, evidence=tuple(_evidence(name, *item) for item in parts[part].items()))
        for name, part in _STAGES.items()
    )
    return Case(
        id=f"medqa-{row}",
        stages=tuple(stages),
        reference=parts["Correct_Diagnosis"],
        split="test" if row % 2 else "dev",
        source=f"AgentClinic-MedQA, github.com/{FILE.repository} (MIT)",
    )


def _evidence(stage: str, key: str, value: object) -> Evidence:
    is_imaging = stage == "tests" and _IMAGING.search(key.replace("_", " "))
    modality = "imaging" if is_imaging else _PATIENT_MODALITIES.get(key, stage)
    return Evidence(modality=modality, text="\n".join(_lines((key,), value)))


def _lines(keys: tuple[str, ...], value: object) -> Iterator[str]:
    """One line a finding, each under its whole path, so that no line depends on the one above."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _lines(keys if key in _FILLER_KEYS else (*keys, key), inner)
    elif isinstance(value, list):
        for item in value:
            yield from _lines(keys, item)
    elif isinstance(value, bool):
        yield f"{_label(keys)}: {'yes' if value else 'no'}"
    elif value not in (None, "", "N/A"):
        yield f"{_label(keys)}: {value}"


def _label(keys: tuple[str, ...]) -> str:
    # Abbreviations, symbols and hyphenated names (IgG, Na, Dix-Hallpike) keep their capitals.
    label = ", ".join(keys).replace("_", " ")
    return _PLAIN_WORD.sub(lambda word: word[0].lower() if word.start() else word[0], label)
