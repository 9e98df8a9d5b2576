"""Pooling runs into arms, and telling the arms apart."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from expert_router.runs.run import Run

_Value = TypeVar("_Value")


def pool(runs: Sequence[Run]) -> list[list[Run]]:
    """Each run joins the first arm from whose every run it differs in the seed, and in nothing else."""
    arms: list[list[Run]] = []
    for run in runs:
        if home := next((arm for arm in arms if all(_is_repeat(run, member) for member in arm)), None):
            home.append(run)
        else:
            arms.append([run])
    return arms


def _is_repeat(run: Run, other: Run) -> bool:
    ours, theirs = run.info.settings, other.info.settings
    return (
        ours.seed != theirs.seed
        and ours.model_dump(exclude={"seed"}) == theirs.model_dump(exclude={"seed"})
        and run.info.versions == other.info.versions
    )


def unique_names(runs: Sequence[Run]) -> list[str]:
    """The shortest end of each folder's path that no other has."""
    paths = [run.path.resolve().parts for run in runs]

    def name(path: tuple[str, ...]) -> str:
        depth = 1
        while any(other != path and other[-depth:] == path[-depth:] for other in paths):
            depth += 1
        return "/".join(path[-depth:])

    return [name(path) for path in paths]


def where_they_differ(records: Sequence[Mapping[str, _Value]]) -> list[dict[str, _Value | None]]:
    """Each record, cut down to the keys on which they do not all agree."""
    keys = dict.fromkeys(key for record in records for key in record)
    varied = [key for key in keys if any(record.get(key) != records[0].get(key) for record in records)]
    return [{key: record.get(key) for key in varied} for record in records]
