"""Each case's figures. They are kept beside the results, so that summaries and comparisons are cheap."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from pydantic import Field

from expert_router.core.case import Reference
from expert_router.core.display import either
from expert_router.core.errors import LimitError, ModelError, StorageError
from expert_router.core.opinion import Candidate, RiskSource
from expert_router.core.records import Record, stored_if_set, with_fields_in_help
from expert_router.core.results import OK, Result, has_experts
from expert_router.core.settings import Settings
from expert_router.core.usage import Usage
from expert_router.eval.accuracy import correct_rank, reference_rank
from expert_router.eval.scoring import Score, Scorer
from expert_router.eval.scoring.arithmetic import not_scored
from expert_router.eval.scoring.score import Verdict
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.eval.scoring.signature import is_by_a_judge
from expert_router.knowledge.ontology.concepts import Ontology, load_ontology
from expert_router.knowledge.ontology.sources import Sources
from expert_router.seeking.measures import Process, measure_process
from expert_router.tasks.table import stage_scores

_BATCH = 50


@with_fields_in_help
class StageGrade(Record):
    """How one stage of one case went."""

    name: str
    """The stage's name."""
    experts: tuple[str, ...] | None
    """Who was consulted. None if the stage was empty, or the strategy waited for more."""
    answered: bool
    """There was a differential or a risk after it."""
    rank: int | None
    """The reference's place in that differential by exact concept, if it is there."""
    correct_rank: int | None = None
    """The place of its first correct entry. Never set in grades of format 1."""
    risk: float | None = stored_if_set()
    """The fused risk after it, where an outcome is predicted."""


@with_fields_in_help
class Prediction(Record):
    """A case's risks beside what happened."""

    task: str
    """The outcome's name."""
    happened: bool | None
    """None if that is not known. The case is then in no figure of quality."""
    risk: float | None
    """The conclusion's. None for a failed case."""
    risk_source: RiskSource | None = stored_if_set()
    """As in its result."""
    uncalibrated_risk: float | None = stored_if_set()
    """As in its result."""
    baselines: dict[str, float] = {}
    """As in its result."""
    patient: str | None = stored_if_set()
    """As in its result. A patient's cases are resampled together."""


@with_fields_in_help
class Grade(Record):
    """How one case went."""

    case_id: str
    """The case's id."""
    failed: bool
    """It reached no conclusion."""
    has_reference: bool
    """Its diagnosis can be graded."""
    flags: tuple[str, ...]
    """As in its result."""
    usage: Usage
    """As in its result."""
    consultations: int
    """How many times an expert was consulted."""
    expert_failures: int
    """Consultations that gave no opinion, in stages that went on without them."""
    stages: tuple[StageGrade, ...]
    """Each stage of its result."""
    rank: int | None
    """The reference's place in the final differential by exact concept, if it is there."""
    confidence: float | None
    """The probability given to the diagnosis."""
    score: Score | None
    """The conclusion's ClinFEScore. None without a reference, or for a failed case."""
    stage_scores: dict[str, float] = {}
    """Against each stage's own reference, as in "plan, stage 2", and their means, as in "plan"."""
    process: Process | None = None
    """How the panel sought its evidence, if it had to."""
    diagnosis_score: Score | None = None
    """The score of the `diagnosis` field alone. Never set in grades of format 1."""
    correct_rank: int | None = None
    """1 if that is correct, and otherwise the place of the final differential's first correct entry."""
    withheld: dict[str, int] = Field(default={}, exclude_if=lambda withheld: not withheld)
    """By reason, how many entries were kept from it."""
    prediction: Prediction | None = stored_if_set()
    """Set where the task is to predict an outcome. There is then no rank or score."""

    @property
    def verdict(self) -> Verdict:
        """On the diagnosis. Grades of format 1 have only the conclusion's."""
        score = self.diagnosis_score or self.score
        return score.verdict if score else "not scored"

    @property
    def is_unscored(self) -> bool:
        """Its diagnosis or its conclusion could not be scored."""
        return any(score.f1 is None for score in (self.score, self.diagnosis_score) if score)

    @property
    def measures(self) -> dict[str, float]:
        """The stage scores and those process measures that are known."""
        process = self.process.model_dump(exclude_none=True) if self.process else {}
        return self.stage_scores | {f"seeking: {name}": float(value) for name, value in process.items()}


def in_id_order(grades: Iterable[Grade]) -> list[Grade]:
    """Cases are resampled in this order, so that a run has the same interval wherever it is shown."""
    return sorted(grades, key=lambda grade: grade.case_id)


def has_correct_ranks(grades: Iterable[Grade]) -> bool:
    """Grades of format 1 have none."""
    return all(grade.diagnosis_score or not grade.score for grade in grades)


def stage_of(grade: Grade, number: int) -> StageGrade | None:
    if number < len(grade.stages):
        return grade.stages[number]
    return None if grade.failed or not grade.stages else grade.stages[-1]


def by_stage(grades: Sequence[Grade]) -> list[tuple[str, list[StageGrade]]]:
    """Each stage's name, or its number if cases name it differently, and the cases that reached it."""
    groups = []
    for number, stages in enumerate(zip_longest(*(grade.stages for grade in grades)), 1):
        reached = [stage for stage in stages if stage]
        names = {stage.name for stage in reached}
        groups.append((names.pop() if len(names) == 1 else f"stage {number}", reached))
    return groups


def _final_rank(result: Result, diagnosis: Score | None, ontology: Ontology) -> int | None:
    if diagnosis is None or not result.reference:
        return None
    if diagnosis.verdict == "correct":
        return 1
    lower = correct_rank(result.reference, (entry.full_name for entry in result.differential[1:]), ontology)
    return lower and lower + 1


def _effort(result: Result) -> dict[str, Any]:
    """The fields of a grade that are the same for every task."""
    return {
        "case_id": result.case_id,
        "failed": result.status != OK,
        "flags": result.flags,
        "usage": result.usage,
        "withheld": Counter(result.withheld.values()),
        "consultations": sum(stage.consultations for stage in result.stages),
        "expert_failures": sum(len(stage.failures) for stage in result.stages if stage.opinions),
    }


def _grade(
    result: Result, score: Score | None, diagnosis: Score | None, settings: Settings, ontology: Ontology
) -> Grade:
    def rank(differential: Sequence[Candidate]) -> int | None:
        """The reference may be the bare name, or the subtype that the name and its detail spell out."""
        wordings = [[c.name for c in differential], [f"{c.name} {c.detail}".strip() for c in differential]]
        places = (reference_rank(result.reference or (), names, ontology) for names in wordings)
        return min(filter(None, places), default=None)

    return Grade(
        **_effort(result),
        has_reference=bool(result.reference),
        stages=tuple(
            StageGrade(
                name=stage.name,
                experts=stage.experts if has_experts(stage) else None,
                answered=bool(stage.differential),
                rank=rank(stage.differential),
                correct_rank=correct_rank(
                    result.reference or (), (c.full_name for c in stage.differential), ontology
                ),
            )
            for stage in result.stages
        ),
        rank=rank(result.differential),
        confidence=result.differential[0].probability if result.differential else None,
        score=score,
        diagnosis_score=diagnosis,
        correct_rank=_final_rank(result, diagnosis, ontology),
        stage_scores=stage_scores(result, settings),
        process=measure_process(result, settings.seek.confidence, ontology) if settings.seek else None,
    )


def _predicted(result: Result, task: str) -> Grade:
    is_ok = result.status == OK
    return Grade(
        **_effort(result),
        has_reference=False,
        stages=tuple(
            StageGrade(
                name=stage.name,
                experts=stage.experts if has_experts(stage) else None,
                answered=stage.risk is not None,
                rank=None,
                risk=stage.risk,
            )
            for stage in result.stages
        ),
        rank=None,
        confidence=None,
        score=None,
        prediction=Prediction(
            task=task,
            happened=result.outcome.happened if result.outcome else None,
            risk=result.risk if is_ok else None,
            risk_source=result.risk_source,
            uncalibrated_risk=result.uncalibrated_risk if is_ok else None,
            baselines=result.baselines,
            patient=result.patient,
        ),
    )


def _pairs(result: Result, scorer: Scorer) -> list[tuple[str, Reference]]:
    """The conclusion, then the diagnosis. A judge is paid by the pair, so it reads the two as one text."""
    texts = [result.conclusion, result.diagnosis]
    if is_by_a_judge(scorer.signature):
        texts = [f"{result.conclusion}\nFinal diagnosis: {result.diagnosis}"]
    return [(text, result.reference or "") for text in texts]


def _scores(pairs: list[tuple[str, Reference]], scorer: Scorer) -> list[Score]:
    """One text that the score cannot take leaves its own pair unscored, and not the run."""
    try:
        return scorer.score_all(pairs)
    except (LimitError, ModelError, StorageError):
        raise
    except Exception as error:
        if len(pairs) > 1:
            return [score for pair in pairs for score in _scores([pair], scorer)]
        return [not_scored(either(pairs[0][1]), scorer.signature, str(error) or type(error).__name__)]


def grade_all(results: Iterable[Result], scorer: Scorer | None, settings: Settings) -> Iterator[Grade]:
    """Without a scorer, the default one is loaded if there are diagnoses to score."""
    if settings.task:
        yield from (_predicted(result, settings.task) for result in results)
        return
    scorer = scorer or shared_scorer()
    waiting, ontology = iter(results), load_ontology(Sources.packaged())
    while batch := list(islice(waiting, _BATCH)):
        gradable = {r.case_id: _pairs(r, scorer) for r in batch if r.reference and r.status == OK}
        scored = iter(_scores([pair for pairs in gradable.values() for pair in pairs], scorer))
        scores = {case_id: [next(scored) for _ in pairs] for case_id, pairs in gradable.items()}
        for result in batch:
            own: Sequence[Score | None] = scores.get(result.case_id, [None])
            yield _grade(result, own[0], own[-1], settings, ontology)
