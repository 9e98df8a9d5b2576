"""The file that `calibrate` writes and a run reads."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, ValidationError

from expert_router.core.errors import InputError
from expert_router.core.records import Record, first_fault
from expert_router.eval.calibration_curve import Curve
from expert_router.files.json_records import read_records
from expert_router.files.storage import refuse_newer

FORMAT = 1


class CalibrationFile(Record):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    task: str
    model: str | None = None
    curves: dict[str, Curve] = {}
    """By strategy. A vote gives that of the weighted vote too."""
    weights: dict[str, Annotated[float, Field(gt=0, le=1)]] = {}
    """The AUROC of each modality's agent."""
    cases: tuple[str, ...] = ()
    """Digests of the cases that it was fitted on."""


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
