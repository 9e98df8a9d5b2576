"""The file that `calibrate` writes and a run reads."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue, ValidationError

from expert_router.core.errors import InputError
from expert_router.core.opinion import RiskSource
from expert_router.core.records import Record, first_fault
from expert_router.core.settings import Settings
from expert_router.eval.calibration_curve import Curve
from expert_router.files.json_records import read_records
from expert_router.files.storage import refuse_newer

FORMAT = 1


class CalibrationFile(Record):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    task: str
    settings: dict[str, JsonValue] = {}
    """Those of its run that change how high the risks are."""
    risk_source: RiskSource | None = None
    """That of most of the risks."""
    modalities: tuple[str, ...] = ()
    """Those that its cases had."""
    curves: dict[str, Curve] = {}
    """By strategy. A vote gives that of the weighted vote too."""
    weights: dict[str, Annotated[float, Field(gt=0, le=1)]] = {}
    """The AUROC of each modality's agent."""
    cases: tuple[str, ...] = ()
    """Digests of the cases that it was fitted on."""


def calibrated_settings(settings: Settings) -> dict[str, JsonValue]:
    names = ("model", "conclusion_model", "top_k", "stop_after", "one_stage", "leave_out", "images")
    stored = settings.model_dump(mode="json")
    return {name: stored.get(name) for name in names}


def read_calibration(path: Path) -> CalibrationFile:
    remedy = "`expert-router calibrate RUN --out FILE` writes one."
    if path.is_dir():
        raise InputError(f"{path} is a folder, and not a calibration file. {remedy}")
    values = [value for _, value in read_records(path)]
    refuse_newer(path, "format", FORMAT, f"{path} is in")
    try:
        return CalibrationFile.model_validate(values[0] if len(values) == 1 else values)
    except ValidationError as error:
        raise InputError(f"{path} is not a calibration file ({first_fault(error)}). {remedy}") from None
