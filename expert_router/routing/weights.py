"""The numbers that steer the router, as shipped or from a user's routing file.

Of those shipped, `signals` were fitted on the dev cases. `model_signals` were chosen by judgement, and models
are often too sure for `threshold`, so `expert-router fit` fits both to a user's own runs.
"""

import difflib
import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, JsonValue, ValidationError

from expert_router.core.errors import InputError
from expert_router.core.records import Record
from expert_router.files.json_records import read_records

FORMAT = 1
_Signal = Literal[
    "knowledge", "differential", "evidence", "systems", "referrals", "continuity", "overlap", "specialty"
]
_Weight = Annotated[float, Field(ge=-1000, le=1000, strict=True)]
_Share = Annotated[float, Field(ge=0, le=1, strict=True)]


class RouterWeights(Record):
    signals: dict[str, float]
    """The weight of each signal while only knowledge experts have spoken."""
    model_signals: dict[str, float]
    """The same once a model has."""
    worth_another_expert: float
    """The unclaimed probability for which `adaptive` wakes one more knowledge expert."""
    threshold: float
    """The confidence below which `adaptive` calls a second model expert, and the chair."""
    most_useful: list[str]
    """The experts in the order in which each covers most of the dev cases that those before it miss."""


class RoutingFile(Record):
    """What it leaves out stays as shipped."""

    model_config = ConfigDict(extra="forbid")

    format: Literal[1] = 1
    signals: dict[_Signal, _Weight] = {}
    model_signals: dict[_Signal, _Weight] = {}
    worth_another_expert: _Share | None = None
    threshold: _Share | None = None
    cases: tuple[str, ...] = ()
    """Digests of the cases that it was fitted on."""
    report: JsonValue = None

    def weights(self) -> RouterWeights:
        shipped = shipped_weights()
        tables = {name: getattr(shipped, name) | getattr(self, name) for name in ("signals", "model_signals")}
        limits = self.model_dump(include={"worth_another_expert", "threshold"}, exclude_none=True)
        return shipped.model_copy(update=tables | limits)


@cache
def shipped_weights() -> RouterWeights:
    return RouterWeights(**json.loads(files(__package__).joinpath("weights.json").read_text("utf-8")))


def read_routing(path: Path) -> RoutingFile:
    values = [value for _, value in read_records(path)]
    if len(values) != 1 or not isinstance(given := values[0], dict):
        raise InputError(f"{path} is not a routing file: it should hold one JSON object, as `fit` writes.")
    if isinstance(given.get("format"), int) and given["format"] > FORMAT:
        raise InputError(
            f"{path} has format {given['format']}, from a newer expert-router. Upgrade to use it."
        )
    for key in given.keys() - RoutingFile.model_fields.keys():
        near = difflib.get_close_matches(key, RoutingFile.model_fields, 1)
        hint = f"Did you mean {near[0]!r}?" if near else "`expert-router fit` writes such a file."
        raise InputError(f"{path}: a routing file has no {key!r}. {hint}")
    try:
        return RoutingFile.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}, {'.'.join(map(str, fault['loc'][:2]))}: {fault['msg']}.") from None
