"""How the leading diagnoses moved from stage to stage."""

from collections.abc import Sequence
from dataclasses import dataclass

from expert_router.core.opinion import Candidate
from expert_router.core.results import OK, Result
from expert_router.runs.grades import Grade, StageGrade

_LEADERS = 3


@dataclass(frozen=True)
class Place:
    rank: int
    probability: float


@dataclass(frozen=True)
class Track:
    name: str
    is_reference: bool
    places: list[Place | None]
    """One for each step. None where the diagnosis was not on the differential."""


@dataclass(frozen=True)
class Movement:
    steps: list[str]
    """The stages that have a differential, and the conclusion."""
    tracks: list[Track]
    """The reference, and whatever was among the leaders at any step. The last step's best come first."""


def movement(result: Result, grade: Grade) -> Movement:
    steps: list[tuple[str, Sequence[Candidate], Grade | StageGrade]] = [
        (s.name, s.differential, g) for s, g in zip(result.stages, grade.stages, strict=False)
    ]
    if result.status == OK:
        steps.append(("conclusion", result.differential, grade))
    steps = [step for step in steps if step[1]]
    # Where the reference itself was never named, the latest correct entry stands for it.
    correct = [entries[g.correct_rank - 1].name.casefold() for _, entries, g in steps if g.correct_rank]
    stand_in = None if any(g.rank for _, _, g in steps) else next(reversed(correct), None)
    # The reference has the key None, so that it is one track under all its names.
    tracks: dict[str | None, Track] = {}
    for step, (_, differential, graded) in reversed(list(enumerate(steps))):
        for rank, candidate in enumerate(differential, 1):
            name = candidate.name.casefold()
            key = None if rank == graded.rank or name == stand_in else name
            track = tracks.setdefault(key, Track(candidate.name, key is None, [None] * len(steps)))
            track.places[step] = track.places[step] or Place(rank, candidate.probability)
    return Movement([name for name, _, _ in steps], [t for t in tracks.values() if _is_notable(t)])


def _is_notable(track: Track) -> bool:
    return track.is_reference or any(place and place.rank <= _LEADERS for place in track.places)
