"""What graded runs show of each case: who was right, and what the others said instead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from expert_router.cases.forms import without_form
from expert_router.cases.references import is_meaningless
from expert_router.cases.twins import CaseTrace, text_of, trace_of_evidence, with_forms_marked
from expert_router.core.case import NOT_A_DIAGNOSIS, accepted_names
from expert_router.core.results import OK, Result
from expert_router.core.staging import NumberedEvidence
from expert_router.eval.accuracy import correct_rank
from expert_router.experts.roster import Roster
from expert_router.runs.run import Run
from expert_router.runs.strategies import STRATEGIES


@dataclass(frozen=True)
class GradedAnswer:
    expert: str | None
    """None for the panel's own."""
    said: str
    is_right: bool
    reasoning: str = ""
    cited: tuple[str, ...] = ()


@dataclass(frozen=True)
class Experience:
    """One case, with its answers in all the runs."""

    key: str
    """Its id, with a number if another case has that too."""
    evidence: tuple[NumberedEvidence, ...]
    trace: CaseTrace
    answers: list[GradedAnswer] = field(default_factory=list)

    @property
    def diagnosis(self) -> str:
        return " ".join(self.trace.diagnoses[0].split())


def experiences(runs: Sequence[Run], roster: Roster) -> list[Experience]:
    found: dict[tuple[str, str | None], Experience] = {}
    keys: set[str] = set()
    for run in runs:
        verdicts = {grade.case_id: grade.verdict for grade in run.grades}
        has_specialists = not STRATEGIES[run.info.settings.strategy].generalists
        for result in run.results:
            verdict = verdicts.get(result.case_id, "not scored")
            if result.status != OK or verdict == "not scored" or NOT_A_DIAGNOSIS in result.flags:
                continue
            if all(map(is_meaningless, accepted_names(result.reference))):
                continue
            evidence = tuple(item for stage in result.stages for item in stage.evidence)
            case = (result.case_id, run.info.known_cases.get(result.case_id))
            if case not in found:
                key = result.case_id + f" ({len(found) + 1})" * (result.case_id in keys)
                names = accepted_names(result.reference)
                trace = trace_of_evidence(evidence, result.case_id, result.patient, diagnoses=names)
                found[case] = Experience(key, evidence, trace)
                keys.add(key)
            answers = _answers(result, verdict == "correct", roster)
            found[case].answers.extend(a for a in answers if has_specialists or a.expert is None)
    return _without_forms(list(found.values()))


def _without_forms(cases: list[Experience]) -> list[Experience]:
    traces, form = with_forms_marked(
        [case.trace for case in cases], [text_of(case.evidence) for case in cases]
    )

    def own(item: NumberedEvidence) -> NumberedEvidence:
        return item.model_copy(update={"text": without_form(item.text, form)})

    return [
        replace(case, trace=trace, evidence=tuple(map(own, case.evidence)))
        for case, trace in zip(cases, traces, strict=True)
    ]


def _answers(result: Result, is_right: bool, roster: Roster) -> Iterator[GradedAnswer]:
    """An expert who speaks only of its own field is not wrong for missing what lies outside it."""
    last = {opinion.expert: opinion for stage in result.stages for opinion in stage.opinions}
    leading = [
        held for opinion in last.values() for held in opinion.hypotheses if held.name == result.diagnosis
    ]
    yield GradedAnswer(
        None, result.diagnosis, is_right, result.conclusion, leading[0].supporting if leading else ()
    )
    for expert, opinion in last.items():
        if opinion.hypotheses and not opinion.own_field_only:
            held = opinion.hypotheses[0]
            verdict = (
                is_right
                if held.full_name == result.diagnosis
                else correct_rank(result.reference or (), [held.full_name], roster.knowledge.ontology) == 1
            )
            yield GradedAnswer(expert, held.name, verdict, opinion.reasoning, held.supporting)
