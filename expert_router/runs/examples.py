"""The solved cases that few-shot shows."""

import hashlib
import random
from collections.abc import Sequence
from typing import Any

from expert_router.cases import load_cases
from expert_router.cases.loading import is_data_set
from expert_router.cases.twins import TWIN, CaseTrace, TwinFinder, text_of, trace_of, with_forms_marked
from expert_router.core.case import USUAL_QUESTIONS, Case, Split, accepted_names, evidence_of
from expert_router.core.errors import InputError
from expert_router.core.settings import Settings
from expert_router.ehr.icu.stay import has_series
from expert_router.memory.aids import Example
from expert_router.runs.as_run import as_run
from expert_router.runs.info import case_hash

_MOST_CANDIDATES = 100


def read_examples(source: Any, settings: Settings) -> tuple[Case, ...]:
    if settings.strategy != "few-shot":
        if source is not None:
            raise InputError(f"Only few-shot shows examples, so leave them out of {settings.strategy}.")
        return ()
    if source is None and settings.task and settings.task not in USUAL_QUESTIONS:
        raise InputError(
            f"few-shot needs solved cases of {settings.task}. Name them with --examples (examples=)."
        )
    if source is None and not settings.task:
        return tuple(load_cases("examples"))
    source = "physionet2012" if source is None else source
    split: Split | None = "dev" if is_data_set(source) else None
    return tuple(load_cases(source, split=split, limit=_MOST_CANDIDATES, task=settings.task))


def _answer(case: Case) -> str | None:
    for outcome in case.outcomes.values():
        return {True: "yes", False: "no", None: None}[outcome.happened]
    return next(iter(accepted_names(case.reference)), None)


class Examples:
    """The same two for every case, unless one is that case, its patient's or its twin."""

    def __init__(self, cases: Sequence[Case], settings: Settings) -> None:
        drawn = random.Random(settings.seed).sample(cases, len(cases))
        solved = [case for case in (as_run(case, settings) for case in drawn) if _answer(case)]
        self._examples = [
            Example(tuple(e for e in evidence_of(c) if e.text), _answer(c) or "") for c in solved
        ]
        if len({example.answer for example in self._examples}) < 2:
            raise InputError(
                f"few-shot needs solved cases with two different answers, and the first {len(cases):,} "
                "examples do not have them."
            )
        texts = [text_of(example.evidence) for example in self._examples]
        self._finder = TwinFinder(with_forms_marked(list(map(trace_of, solved)), texts)[0])
        self.version = hashlib.sha256("".join(map(case_hash, cases)).encode()).hexdigest()[:12]

    def for_trace(self, trace: CaseTrace) -> tuple[Example, ...]:
        reasons, by_answer = self._finder.reasons(trace), dict[str, Example]()
        for number, example in enumerate(self._examples):
            # Every stay is summarised in the same words, so those make no twin.
            if number not in reasons or (reasons[number] == TWIN and has_series(example.evidence)):
                by_answer.setdefault(example.answer, example)
        return tuple(by_answer.values())[:2]
