"""ClinFEScore's agreement with each question, over the distinct answers that were graded."""

from collections.abc import Sequence
from functools import cached_property

from expert_router.eval.agreement import measuring
from expert_router.eval.agreement.from_files import scored_items
from expert_router.eval.agreement.labels import Labels
from expert_router.eval.agreement.results import Agreement, LeftOut
from expert_router.eval.pairs import Pair
from expert_router.eval.scoring import Scorer
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.runs.sheets.reading import FilledSheets


class ScoreAgreement:
    """Scores each answer once, and only when some question has labels to set it against."""

    def __init__(
        self,
        sheets: FilledSheets,
        every_question: Sequence[Labels],
        scorer: Scorer | None,
        options: measuring.AgreementOptions,
        baselines: bool,
    ) -> None:
        self._answers, self._options, self._baselines = sheets.answers, options, baselines
        self._scorer = scorer or shared_scorer()
        self._pairs = [
            Pair(id=name, prediction=result.conclusion, reference=result.reference, case_id=result.case_id)
            for name, result in sheets.answers.items()
            if result.reference and any(labels.votes(name) for labels in every_question)
        ]
        self.notes: list[str] = []

    @cached_property
    def _items(self) -> list[measuring.ScoredItem]:
        return scored_items(
            self._pairs, self._scorer, self._options.measure, baselines=self._baselines, compared={}
        )

    def measured(self, labels: Labels, lost: Sequence[LeftOut], question: str = "") -> Agreement | None:
        """None, with a note, where no correlation exists."""
        subject = f"{question}: " if question else ""
        graded, left_out = measuring.join(self._answers, labels)
        if not graded:
            self.notes.append(
                f"{subject or 'grade: '}This column is blank or not judged, so it has no figures."
            )
            return None
        left_out += [LeftOut(id=n, reason="no reference") for n in graded if not self._answers[n].reference]
        left_out += lost
        try:
            values = [labels.value(pair.id) for pair in self._pairs if labels.votes(pair.id)]
            measuring.require_variation("labels", values, left_out, labels.scale)
            items = [item for item in self._items if labels.votes(item.id)]
            return measuring.measure_agreement(
                items, labels, left_out, self._options, self._scorer.signature, subject
            )
        except measuring.NoCorrelationError as error:
            self.notes.append(f"{subject}{error}")
            return None
