"""From the fields that a reader found to a case, or to an error that names the field."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from expert_router.core.case import Case, Decision, Evidence, Outcome, RecordLink, Stage, StageReference, Term
from expert_router.core.errors import InputError

URL = re.compile(r"[a-z][a-z0-9+.-]+://|data:", re.IGNORECASE)
_MODELS: dict[str | int, type[BaseModel]] = {
    "evidence": Evidence,
    "reference": StageReference,
    "decisions": Decision,
    "record": RecordLink,
    "terms": Term,
    "outcomes": Outcome,
}
_CAUSES = {
    "string_type": "should be text",
    "string_too_short": "is blank",
    "string_unicode": "holds a broken Unicode escape",
    "tuple_type": "should be a list",
    "model_type": "should be text or an object",
}


def validated_case(fields: dict[str, Any], where: str, folder: Path) -> Case:
    try:
        return _with_images_under(folder.absolute(), Case.model_validate(fields))
    except ValidationError as error:
        problems = "; ".join(_describe(problem) for problem in error.errors()[:3])
        raise InputError(f"{where}: {problems}.") from None


def _describe(problem: ErrorDetails) -> str:
    place = problem["loc"]
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place).lstrip(".")
    if problem["type"] == "missing":
        return f"{name}: is missing"
    if problem["type"] == "extra_forbidden":
        inner = next((_MODELS[part] for part in reversed(place[:-1]) if part in _MODELS), Stage)
        known = inner.model_fields
        return f"{name}: unknown key, whose content would be lost (the keys here are {', '.join(known)})"
    if problem["type"] == "value_error":
        return f"{name}: {problem['ctx']['error']}"
    cause = _CAUSES.get(problem["type"], problem["msg"].removeprefix("Input "))
    return f"{name}: {cause} (found {problem['input']!r:.40})"


def _with_images_under(folder: Path, case: Case) -> Case:
    def located(item: Evidence) -> Evidence:
        if item.image is None or URL.match(item.image):
            return item
        # A table that was made on Windows has its backslashes.
        image = Path(item.image.replace("\\", "/"))
        return item.model_copy(
            update={"image": str(image.expanduser() if image.parts[:1] == ("~",) else folder / image)}
        )

    stages = (
        stage.model_copy(update={"evidence": tuple(map(located, stage.evidence))}) for stage in case.stages
    )
    return case.model_copy(update={"stages": tuple(stages)})
