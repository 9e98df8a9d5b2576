"""The reader of this package's own case format."""

import re
import warnings
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from expert_router.cases.json_records import read_records
from expert_router.cases.model import Case, Evidence, Stage
from expert_router.errors import InputError

_URL = re.compile(r"[a-z][a-z0-9+.-]+://|data:", re.IGNORECASE)
_CAUSES = {
    "string_type": "should be text",
    "string_too_short": "is blank",
    "string_unicode": "holds a broken Unicode escape",
    "tuple_type": "should be a list",
    "model_type": "should be text or an object",
}


def read_case_file(path: Path) -> list[Case]:
    """Read every case of a JSON or JSON Lines file, or refuse the whole file."""
    cases = []
    lines_by_id: dict[str, int] = {}
    ignored: dict[str, int] = {}
    for line, record in read_records(path):
        where = f"{path}, line {line}"
        case = _validate(record, where)
        if case.id in lines_by_id:
            raise InputError(f"{where}: id: {case.id!r} is already used on line {lines_by_id[case.id]}.")
        lines_by_id[case.id] = line
        for key in record.keys() - Case.model_fields.keys():
            ignored.setdefault(key, line)
        cases.append(_with_images_under(path.absolute().parent, case))

    if ignored:
        keys = ", ".join(f"{key!r} (first on line {line})" for key, line in sorted(ignored.items()))
        warnings.warn(
            f"{path}: ignored {keys}. A case's keys are {', '.join(Case.model_fields)}.", stacklevel=4
        )
    return cases


def _validate(record: Any, where: str) -> Case:
    if not isinstance(record, dict):
        raise InputError(f"{where}: a case should be an object with 'id' and 'stages', not {record!r:.40}.")
    try:
        return Case.model_validate({key: record[key] for key in Case.model_fields if key in record})
    except ValidationError as error:
        problems = "; ".join(_describe(problem, record) for problem in error.errors()[:3])
        raise InputError(f"{where}: {problems}.") from None


def _describe(problem: ErrorDetails, record: dict[str, Any]) -> str:
    place = problem["loc"]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if problem["type"] == "missing":
        return f"{field}: is missing (the keys found are {list(record)!r:.200})"
    if problem["type"] == "extra_forbidden":
        known = Evidence.model_fields if "evidence" in place[:-1] else Stage.model_fields
        return f"{field}: unknown key, whose content would be lost (the keys here are {', '.join(known)})"
    if problem["type"] == "value_error":
        return f"{field}: {problem['ctx']['error']}"
    cause = _CAUSES.get(problem["type"], problem["msg"].removeprefix("Input "))
    return f"{field}: {cause} (found {problem['input']!r:.40})"


def _with_images_under(folder: Path, case: Case) -> Case:
    def located(item: Evidence) -> Evidence:
        if item.image is None or _URL.match(item.image):
            return item
        image = Path(item.image)
        return item.model_copy(
            update={"image": str(image.expanduser() if image.parts[:1] == ("~",) else folder / image)}
        )

    stages = (Stage(name=stage.name, evidence=tuple(map(located, stage.evidence))) for stage in case.stages)
    return case.model_copy(update={"stages": tuple(stages)})
