"""Files laid out as AgentClinic's are, cut into the same stages as the named data sets."""

from collections.abc import Sequence
from pathlib import Path

from expert_router.cases.datasets.medqa import stage_medqa
from expert_router.cases.datasets.nejm import stage_nejm
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.options import ReadOptions
from expert_router.core.errors import InputError
from expert_router.files.tables.records import PlacedRecord

_SHAPE = "a part is blank or of another kind, or not exactly one answer is marked as correct"
# How each is staged, and what becomes of the keys that it is known by.
_LAYOUTS = (
    (
        stage_nejm,
        {
            "patient_info": "evidence in the stage 'history'",
            "physical_exams": "evidence in the stage 'examination and tests'",
            "question": "evidence in the stage 'vignette'",
            "answers": "reference (the one that is correct; the others are never shown)",
        },
    ),
    (stage_medqa, {"OSCE_Examination": "evidence (history, examination and tests) and reference"}),
)


def is_agentclinic(record: object) -> bool:
    return isinstance(record, dict) and any(record.keys() >= uses.keys() for _, uses in _LAYOUTS)


def read_agentclinic(
    records: Sequence[PlacedRecord], options: ReadOptions, folder: Path | None
) -> LoadedCases:
    options.refuse_unless(source="AgentClinic's layout")
    loaded = LoadedCases("AgentClinic's layout")
    for row, (_, where, record) in enumerate(records):
        if not is_agentclinic(record):
            raise InputError(f"{where}: not in AgentClinic's layout, as the other records are.")
        stage, uses = next(layout for layout in _LAYOUTS if record.keys() >= layout[1].keys())
        try:
            case = stage({"image_url": None} | record, row)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else _SHAPE
            raise InputError(f"{where}: not in AgentClinic's layout: {cause}.") from None
        loaded.used |= uses
        loaded.leave_out(record.keys() - uses.keys() - {"image_url", "id"})
        own = {"id": record["id"]} if "id" in record else {}
        loaded.add(case.model_dump(exclude={"source"}) | own, where, folder)
    return loaded
