"""`learn`: from graded runs to a folder of lessons."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from expert_router.core.background import wait_for
from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.core.settings import Limits, Spec
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.llm.cache import ReplyCache
from expert_router.llm.gate import Gate, check_prices
from expert_router.llm.ledger import Ledger
from expert_router.llm.params import checked_params
from expert_router.llm.transport import Transport
from expert_router.memory.lessons.folder import CASES_FILE, write_lessons
from expert_router.memory.lessons.lesson import Lesson
from expert_router.runs.identifiers import warn_of_identifiers
from expert_router.runs.learning.counting import counted_lessons
from expert_router.runs.learning.experience import Experience, experiences
from expert_router.runs.learning.summarising import criteria_of, with_advice
from expert_router.runs.models import open_models
from expert_router.runs.run import AnyRun, opened_runs, require_diagnoses

if TYPE_CHECKING:
    from expert_router.llm.models import Model

PathLike = str | os.PathLike[str]
_CALLS_FILE = "calls.sqlite"


def learn(
    *runs: AnyRun | Sequence[AnyRun],
    out: PathLike,
    model: "Model | None" = None,
    api_base: str | None = None,
    params: Mapping[str, Any] | None = None,
    limits: Limits | Mapping[str, Any] | None = None,
    profiles: PathLike | None = None,
) -> Path:
    """Write each expert's lessons from graded runs into the new folder `out`, to be given as `lessons=`.

    Args:
        runs: Runs of diagnoses with references, or their folders.
        model: It adds advice to the counts, for one call a diagnosis. It is sent cases and references.
        api_base: The address of that model's server.
        params: LiteLLM parameters for that model.
        limits: Caps on those calls. If one is reached, raise it and call again: no reply is paid for twice.
        profiles: The folder of profiles, if the runs had one.

    Raises:
        InputError: The runs have no graded diagnosis, or `out` holds something already.
        ModelError: The model summed up no diagnosis.
    """
    folder, is_named = Path(out).expanduser(), isinstance(model, str | None)
    _refuse_used(folder)
    spec = Spec.checked(
        model=model if is_named else None,
        api_base=api_base,
        params=checked_params(params, "params"),
        limits=limits,
        profiles=profiles,
    )
    transports = open_models(
        spec, (), {} if is_named or model is None else {"model": model}, keys_by_host=False
    )
    check_prices(transports, spec.limits)
    opened = list({run.path.resolve(): run for run in opened_runs(*runs)}.values())
    for run in opened:
        require_diagnoses(run, "no lessons can be learnt from it")
    extra = sorted({expert for run in opened for expert in run.info.settings.extra_experts})
    roster = Roster(load_profiles(spec.profiles, extra), load_knowledge(Sources.packaged()))
    cases = {case.key: case for case in experiences(opened, roster)}
    if not (lessons := counted_lessons(list(cases.values()), roster)):
        raise InputError(
            "There is nothing to learn from: no case of these runs was finished, has a diagnosis as its "
            "reference, and has findings in English."
        )
    with on_os_error(StorageError, f"Cannot write to {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if transports:
        lessons = _summed_up(lessons, cases, transports, spec, folder / _CALLS_FILE)
    with on_os_error(StorageError, f"Cannot write to {folder}"):
        write_lessons(folder, lessons, {key: case.trace for key, case in cases.items()})
    return folder


def _refuse_used(folder: Path) -> None:
    """Lessons may have been edited, so none is ever written over."""
    left_by_a_try = (_CALLS_FILE, CASES_FILE, ".")
    with on_os_error(InputError, f"{folder} cannot take lessons"):
        if folder.exists() and any(not path.name.startswith(left_by_a_try) for path in folder.iterdir()):
            raise InputError(f"{folder} is not empty, and what it holds could be lost. Name a new folder.")


def _summed_up(
    lessons: dict[str, list[Lesson]],
    cases: Mapping[str, Experience],
    transports: Mapping[str, Transport],
    spec: Spec,
    calls: Path,
) -> dict[str, list[Lesson]]:
    warn_of_identifiers({key: case.evidence for key, case in cases.items()}, transports)
    with closing(Ledger(calls)) as ledger, closing(ReplyCache(calls)) as cache:
        gate = Gate(transports, spec.concurrency, spec.limits, ledger, cache)
        every = [lesson for own in lessons.values() for lesson in own]
        return with_advice(lessons, wait_for(criteria_of(every, cases, gate)))
