"""What a user's own files change in a panel, read once, so that a run cannot change under way."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from expert_router.cases import load_cases
from expert_router.core.case import Case
from expert_router.core.errors import InputError
from expert_router.core.settings import Spec
from expert_router.memory.lessons.folder import read_lessons
from expert_router.memory.library.sources import LibrarySource, located
from expert_router.routing.weights import RoutingFile, read_routing
from expert_router.runs.calibration_file import CalibrationFile, read_calibration
from expert_router.runs.examples import read_examples
from expert_router.runs.own_prompts import read_prompts

SolvedCases = tuple[tuple[Case, ...], ...]


@dataclass(frozen=True)
class Tuning:
    prompts: tuple[tuple[str, str], ...] = ()
    routing: RoutingFile = field(default_factory=RoutingFile)
    solved: SolvedCases = ()
    """The sources of a library that were given as Python values."""
    lessons: LibrarySource | None = None
    examples: tuple[Case, ...] = ()
    calibration: CalibrationFile | None = None


def _absolute(path: str) -> Path:
    """Unlike Path's own methods, these raise on no name. One that does not exist is reported later."""
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111


def split_library(given: Any) -> tuple[tuple[str, ...], SolvedCases]:
    """The names and paths among the sources of a library, and the cases of all the others."""
    sources = [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
    loose = [source for source in sources if isinstance(source, Case | Mapping)]
    named = [os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)]
    others = [source for source in sources if not isinstance(source, Case | Mapping | str | os.PathLike)]
    if not all(name.strip() for name in named):
        raise InputError("A library's name is empty.")
    paths = tuple(located(name, _absolute) for name in named)
    return paths, tuple(tuple(load_cases(source)) for source in [*others, *[loose] * bool(loose)])


def read_tuning(spec: Spec, solved: SolvedCases = (), examples: Any = None) -> Tuning:
    """`solved` is what a library was given as Python values, and `examples` any source of cases."""
    prompts = read_prompts(spec.prompts) if spec.prompts else ()
    routing = read_routing(spec.routing) if spec.routing else RoutingFile()
    lessons = read_lessons(spec.lessons) if spec.lessons else None
    calibration = read_calibration(spec.calibration) if spec.calibration else None
    shown = read_examples(examples or None if isinstance(examples, str) else examples, spec)
    return Tuning(prompts, routing, solved, lessons, shown, calibration)
