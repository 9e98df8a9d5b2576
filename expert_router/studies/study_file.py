"""Reading a study file.

Its paths count from its folder. An entry of `cases` is a source, or a table with the fields of `CaseSet`. The
model "" means knowledge experts, or the fitted models of an outcome. A model in the grid can be a table with
its own settings and a `name`. A list of seeds makes repeats of one arm.
"""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, StrictInt

from expert_router.cases.loading import is_data_set, load_cases
from expert_router.core.case import Case, Split
from expert_router.core.errors import InputError
from expert_router.core.records import Record
from expert_router.core.settings import SETTABLE, Settings
from expert_router.runs.config import beside, read_toml, remedy, written_settings

MOST_RUNS = 1000
CAPS = ("max_calls", "max_cost")
_KEYS = ("cases", "split", "limit", "without", "baseline", "settings", "grid", "arms")
_WITHIN = "settings."
_LONGEST_NAME = 200

Written = dict[str, Any]
"""Arguments of `ExpertRouter`."""


class CaseSet(Record):
    """A source of cases, with the arguments of `load_cases`."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1, max_length=_LONGEST_NAME)
    source: str = Field(min_length=1)
    split: Split | None = None
    limit: StrictInt | None = Field(default=None, ge=1)
    ids: list[str | int] | None = None
    columns: dict[str, str] | None = None
    stages: list[str] | dict[str, str | list[str]] | None = None
    worksheet: str | None = None
    encoding: str | None = None

    def title(self, task: str | None) -> str:
        """A source makes one set of cases for each task."""
        return f"{self.name}, {task}" if task else self.name

    def load(self, task: str | None) -> list[Case]:
        return load_cases(self.source, task=task, **self.model_dump(exclude={"name", "source"}))


class _Reporting(Record):
    without: tuple[str, ...] = ()
    baseline: str | None = None


@dataclass(frozen=True)
class Choice:
    """One value of one key of the grid."""

    settings: Written
    name: str = ""
    """What the user calls a model."""


@dataclass(frozen=True)
class StudyFile:
    path: Path
    sets: list[CaseSet]
    without: tuple[str, ...]
    baseline: str | None
    settings: Written
    grid: dict[str, list[Choice]]
    arms: dict[str, list[Written]]
    """By name, the settings of each repeat."""


@contextmanager
def errors_from(where: object) -> Iterator[None]:
    """Say where in the study a fault is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def read_study(path: Path) -> StudyFile:
    values = read_toml(path)
    for key in sorted(values.keys() - set(_KEYS)):
        how = "It belongs under [settings] or [grid]." if key in SETTABLE else remedy(key, _KEYS, _WITHIN)
        how = f"Head it [{_WITHIN}{key}]." if key in SETTABLE and isinstance(values[key], dict) else how
        raise InputError(f"{path}: a study has no key {key!r}. {how}")
    shared, grid, arms = (
        _table(values.get(key, {}), path, f"[{key}]") for key in ("settings", "grid", "arms")
    )
    with errors_from(path):
        reporting = _Reporting.checked(
            without=_listed(values.get("without", [])), baseline=values.get("baseline")
        )
    study = StudyFile(
        path,
        _sets(values, path),
        reporting.without,
        reporting.baseline,
        _settings(shared, path, "[settings]"),
        {key.replace("-", "_"): _choices(key, given, path) for key, given in grid.items()},
        {_name(name, path): _repeats(name, given, path) for name, given in arms.items()},
    )
    if both := sorted(study.grid.keys() & {key.replace("-", "_") for key in shared} - {"params", "seek"}):
        raise InputError(f"{path}: {both[0]} is under both [settings] and [grid]. Keep one of them.")
    named = sum(map(len, study.arms.values())) * math.prod(
        len(study.grid.get(key, [None])) for key in ("model", "task")
    )
    if (runs := (math.prod(map(len, study.grid.values())) + named) * len(study.sets)) > MOST_RUNS:
        raise InputError(f"{path} asks for {runs:,} runs, which is over the limit of {MOST_RUNS:,}.")
    return study


def _settings(values: dict[str, Any], path: Path, where: str) -> Written:
    settings = written_settings(values, path, f"{path}, {where}", _WITHIN)
    if "task" in settings:
        with errors_from(f"{path}, {where}"):
            settings["task"] = Settings.checked(task=settings["task"]).task
    return settings


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _name(name: object, path: Path) -> str:
    if not isinstance(name, str) or not name.strip() or len(name) > _LONGEST_NAME:
        raise InputError(
            f"{path}: a name should be a text of 1 to {_LONGEST_NAME} characters, not {name!r:.60}."
        )
    return name


def _table(value: object, path: Path, heading: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{path}: {heading} should be a table of keys and values, under that heading.")
    # In TOML, a key below a heading belongs to it.
    if strays := [key for key in value if key in _KEYS[:5] and not isinstance(value[key], dict)]:
        raise InputError(f"{path}: {strays[0]} is under {heading}. Move it above the first heading.")
    return value


def _sets(values: dict[str, Any], path: Path) -> list[CaseSet]:
    if not values.get("cases"):
        raise InputError(f'{path} names no cases. Begin it with a line such as: cases = ["mac", "ward.csv"]')
    sets: dict[str, CaseSet] = {}
    for entry in _listed(values["cases"]):
        given = entry if isinstance(entry, dict) else {"source": entry}
        _refuse_strangers(given, CaseSet.model_fields, f"{path}, cases")
        if not isinstance(source := given.get("source"), str) or not source.strip():
            raise InputError(f"{path}, cases: each needs a source, which is a data set's name or a path.")
        place = source if is_data_set(source) else str(beside(path, "cases", source))
        defaults = {"name": Path(place).stem, **{key: values.get(key) for key in ("split", "limit")}}
        with errors_from(path):
            found = CaseSet.checked(**defaults | given | {"source": place})
        if sets.setdefault(found.name, found) is not found:
            raise InputError(
                f"{path}: two sets of cases are called {found.name!r}. Give one a name, "
                'as in { source = "ward.csv", name = "Ward" }.'
            )
    return list(sets.values())


def _refuse_strangers(given: dict[str, Any], allowed: Collection[str], where: str) -> None:
    for key in sorted(given.keys() - set(allowed)):
        raise InputError(f"{where}: there is no key {key!r} here. {remedy(key, allowed)}")


def _own_settings(values: dict[str, Any], path: Path, where: str) -> Written:
    settings = _settings(values, path, where)
    shared = [key for key, value in settings.items() if key.startswith("judge") and value]
    if shared := shared + [cap for cap in CAPS if cap in settings["limits"]]:
        raise InputError(f"{path}, {where}: {shared[0]} is one for the whole study. Put it under [settings].")
    return settings


def _choices(key: str, given: object, path: Path) -> list[Choice]:
    if given == []:
        raise InputError(f"{path}, [grid]: {key} has no value. Give it one, or remove it.")
    if key in ("limits", "concurrency", "tracing"):
        raise InputError(f"{path}, [grid]: {key} does not make another arm. Put it under [settings].")
    choices = []
    for value in _listed(given):
        values = dict(value) if key == "model" and isinstance(value, dict) else {key: value}
        name = _name(values.pop("name"), path) if key == "model" and "name" in values else ""
        if key not in values:
            raise InputError(
                f'{path}, [grid]: a model\'s table needs its model, as in {{ model = "openai/x" }}.'
            )
        choices.append(Choice(_own_settings(values, path, "[grid]"), name))
    return choices


def _repeats(name: str, given: object, path: Path) -> list[Written]:
    for key, value in given.items() if isinstance(given, dict) else ():
        if isinstance(value, dict) and key.replace("-", "_") not in SETTABLE:
            raise InputError(f'{path}: if "{name}.{key}" is the name of an arm, put it in quotes.')
    settings = _own_settings(_table(given, path, f"[arms.{name}]"), path, f"[arms.{name}]")
    return [settings | {"seed": seed} for seed in _listed(settings.get("seed", []))] or [settings]
