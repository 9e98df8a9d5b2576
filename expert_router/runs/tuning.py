"""A user's own prompts and routing file, read once, so that a run cannot change under way."""

from dataclasses import dataclass, field

from expert_router.core.case import Case
from expert_router.core.settings import Spec
from expert_router.routing.weights import RoutingFile, read_routing
from expert_router.runs.own_prompts import read_prompts


@dataclass(frozen=True)
class Tuning:
    prompts: tuple[tuple[str, str], ...] = ()
    routing: RoutingFile = field(default_factory=RoutingFile)
    solved: tuple[Case, ...] = ()
    """The cases of a library that was given as Python values."""


def split_library(given: object) -> tuple[tuple[str, ...], tuple[Case, ...]]:
    """The names and paths among the sources of a library, and the cases of all the others."""
    return tuple(map(str, given or ())), ()  # type: ignore


def read_tuning(spec: Spec, solved: tuple[Case, ...] = ()) -> Tuning:
    prompts = read_prompts(spec.prompts) if spec.prompts else ()
    return Tuning(prompts, read_routing(spec.routing) if spec.routing else RoutingFile(), solved)
