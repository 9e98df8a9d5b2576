"""Which arm each arm of a study is tested against."""

from collections.abc import Sequence

from expert_router.core.errors import InputError
from expert_router.files.tables import listed
from expert_router.runs.comparison.checks import is_confounded
from expert_router.studies.grid import StudyArm
from expert_router.studies.study_file import StudyFile


def _named(arms: Sequence[StudyArm], name: str | None) -> list[StudyArm]:
    return [arm for arm in arms if arm.name == name] or [arm for arm in arms if arm.short_name == name]


def check_baseline(arms: Sequence[StudyArm], study: StudyFile) -> None:
    if study.baseline is not None and not _named(arms, study.baseline):
        names = listed(dict.fromkeys(arm.name for arm in arms), 30)
        raise InputError(f"{study.path}: the baseline {study.baseline!r} is none of the arms: {names}.")


def baselines(arms: Sequence[StudyArm], study: StudyFile) -> dict[str, str | None]:
    """Among arms of one task: the file's baseline, or else the first. Its own model's is preferred."""
    chosen = _named(arms, study.baseline)
    ranked = [*chosen, *(arm for arm in arms if arm not in chosen)]
    found = {}
    for place, arm in enumerate(ranked):
        fair = [other for other in ranked[:place] if not is_confounded(arm.settings, other.settings)]
        fair = [other for other in fair if other in chosen] or fair
        fair = [other for other in fair if other.model_name == arm.model_name] or fair
        found[arm.name] = fair[0].name if fair else None
    return found
