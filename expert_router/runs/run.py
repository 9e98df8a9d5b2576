"""A run, as it is read back."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from expert_router.core import display
from expert_router.core.errors import InputError
from expert_router.core.records import FlatRow
from expert_router.core.results import Result
from expert_router.core.usage import Usage
from expert_router.eval.scoring import Scorer
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.eval.scoring.signature import is_by_a_judge
from expert_router.files.rows import frame_of, write_rows
from expert_router.llm.ledger import Call, Ledger
from expert_router.runs.corrections import Correction, changes, corrected, latest
from expert_router.runs.folder import RunFolder, read_lines, read_record, write_lines, write_record
from expert_router.runs.grades import Grade, Prediction, grade_all
from expert_router.runs.groups import Group, accuracy_by
from expert_router.runs.info import RunInfo
from expert_router.runs.new_references import NewReferences, Wanted, wanted_references
from expert_router.runs.outcome_groups import OutcomeGroup, outcome_by
from expert_router.runs.summary import Summary, incomplete_cases, summarize, summary_html

if TYPE_CHECKING:
    from pandas import DataFrame


class Run:
    """A run folder. Its parts are read when they are first asked for.

    Get one from `ExpertRouter.run` or `load_run`. `path` is the folder, and `info` holds the settings and
    versions. Grades that are missing or damaged are made again in memory, by the default score.
    """

    def __init__(self, path: Path) -> None:
        self._folder = RunFolder(path)
        self.path = path
        """The folder."""
        self.info: RunInfo = self._folder.info()
        """Its settings and versions."""

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        settings = self.info.settings
        experts = settings.model or ("no language model" if settings.task else "knowledge experts")
        title = f"Run {self.path}: {settings.strategy}, {experts}"
        if self._stored:
            return display.card(title, *summary_html(self.summary))
        # Showing a run must not set off the scoring of all its cases.
        done = f"{len(self._folder.recorded()):,} of {self.info.case_count:,} cases have a result."
        return display.card(title, display.paragraph(f"Unfinished: {done}"))

    @cached_property
    def results(self) -> list[Result]:
        """One for each finished case."""
        return list(self._folder.results())

    @cached_property
    def _stored(self) -> tuple[list[Grade], Summary] | None:
        """None if the run is unfinished, or if either file is missing or damaged."""
        folder = self._folder
        if not folder.summary_file.exists():
            return None
        try:
            summary = read_record(folder.summary_file, Summary)
            grades = list(read_lines(folder.grades_file, Grade))
            if len(grades) >= summary.cases:
                return grades, summary
            fault = f"{folder.grades_file} has {len(grades):,} of {summary.cases:,} cases."
        except FileNotFoundError:
            fault = f"{folder.grades_file} is missing."
        except InputError as error:
            fault = str(error)
        warnings.warn(f"{fault} The grades and the summary are made again from the results.", stacklevel=5)
        return None

    @cached_property
    def grades(self) -> list[Grade]:
        """Each case's rank and ClinFEScore. Those that are not stored whole are worked out now."""
        return self._stored[0] if self._stored else self._graded(None)

    @cached_property
    def summary(self) -> Summary:
        """The figures that the command prints."""
        if not self._stored:
            return self._summarized(None)
        grades, summary = self._stored
        # Summaries before format 4 do not have this count.
        return summary.model_copy(update={"incomplete": incomplete_cases(grades)})

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """The changes made to its references since it was run, in order."""
        return self._folder.corrections()

    @property
    def wrong_ids(self) -> list[str]:
        """The cases that have a reference and are not correct: wrong, partly right, failed or not scored.

        Where an outcome is predicted: those that failed, or gave what happened a chance of a half or less.

        Run them again to find causes, and not to report a gain: this run is wrong on all of them by
        construction, so any second try looks better.
        """
        if self.info.settings.task:
            warnings.warn(
                f"The wrong cases of {self.path} are chosen by their outcomes, so AUROC and calibration on "
                "them alone mean nothing. Read them case by case.",
                stacklevel=2,
            )
            return [grade.case_id for grade in self.grades if grade.prediction and _missed(grade.prediction)]
        return [grade.case_id for grade in self.grades if grade.has_reference and grade.verdict != "correct"]

    def accuracy_by(self, key: str) -> list[Group] | list[OutcomeGroup]:
        """The figures for each value of a key of the cases' metadata, or for each "specialty" of reference.

        Cases without a value form the group "(blank)". Numbers are not put into bands.

        A specialty is that of the 17 shipped fields which owns the reference in Mondo and describes it best,
        so a disease of several organs may be filed where you would not file it. It is "(unknown)" if Mondo
        lacks the reference. Where the metadata has a key "specialty", ours is "reference specialty".

        Raises:
            InputError: No case has that key, or none has a reference or a known outcome.
        """
        return outcome_by(self, key) if self.info.settings.task else accuracy_by(self, key)

    def to_frame(self) -> "DataFrame":
        """A row for each case: its answer, its cost, and its rank and ClinFEScore or its risk by stage."""
        return frame_of(self._rows())

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        """Write the same rows as `.csv`, `.tsv` or `.xlsx`, in which text never becomes a formula."""
        write_rows(self._rows(), path)

    def _rows(self) -> list[FlatRow]:
        grades = {grade.case_id: _grade_row(grade) for grade in self.grades}
        return [r.as_row() | grades[r.case_id] for r in self._folder.results() if r.case_id in grades]

    def ledger(self) -> Iterator[Call]:
        """Every request and tool call of every try, in the order sent.

        What was really sent and paid adds up to `summary.paid`. The usage of a case also counts cached
        replies, as they first were, so that a resumed run reports what an unbroken one does.
        """
        if self._folder.calls_file.exists():
            with closing(Ledger(self._folder.calls_file)) as ledger:
                yield from ledger.calls()

    def _paid(self) -> Usage:
        if self._folder.calls_file.exists():
            with closing(Ledger(self._folder.calls_file)) as ledger:
                if not ledger.is_empty():
                    return ledger.paid()
        return Usage(cost=None if any(grade.usage.calls for grade in self.grades) else 0.0)

    def rescore(
        self, scorer: Scorer | None = None, *, references: NewReferences | None = None, reason: str = ""
    ) -> Summary:
        """Grade the stored results again, without asking the panel anything, and store the figures.

        Only the reference of a finished case can be corrected, and not that of a stage. The run can then be
        resumed with either reference, and is compared only with runs that were corrected alike. A blank in a
        table changes nothing. Of cases, every reference counts, so they undo any earlier correction that they
        lack.

        Args:
            scorer: ClinFEScore with other settings than the default.
            references: Corrected ones: a mapping from case ids, the cases themselves, or a table with the
                columns id, reference and optionally reason. Each change is added to `corrections`.
            reason: Why they were corrected, for that record.

        Raises:
            InputError: The references are of other cases, or a judge scored the run and none is given.
                A run that predicts an outcome takes neither a scorer nor references.
        """
        if references is not None:
            require_diagnoses(self, "it has no references to correct")
        if scorer is not None:
            require_diagnoses(self, "it has no text to score")
        if references is None:
            self._grade_afresh(scorer)
            self._store()
        else:
            _correct_references(self, wanted_references(references, reason, self._folder), scorer)
        return self.summary

    def _store(self) -> None:
        write_lines(self._folder.grades_file, self.grades)
        write_record(self._folder.summary_file, self.summary)
        self._stored = self.grades, self.summary

    def _grade_afresh(self, scorer: Scorer | None) -> None:
        self.grades = self._graded(scorer)
        self.summary = self._summarized(scorer)

    def _summarized(self, scorer: Scorer | None) -> Summary:
        signature = "" if self.info.settings.task else (scorer or shared_scorer()).signature
        return summarize(self.grades, signature, self._paid(), self.info.versions)

    def _graded(self, scorer: Scorer | None) -> list[Grade]:
        return list(grade_all(self._folder.results(), scorer, self.info.settings))


AnyRun = Run | str | os.PathLike[str]
"""A run, or its folder."""


def _missed(prediction: Prediction) -> bool:
    if prediction.happened is None:
        return False
    return prediction.risk is None or abs(prediction.happened - prediction.risk) >= 0.5


def _grade_row(grade: Grade) -> FlatRow:
    if grade.prediction:
        return {f"risk.stage_{number}": stage.risk for number, stage in enumerate(grade.stages, 1)}
    figures = {key: getattr(grade.score, key, None) for key in ("precision", "recall", "f1")}
    return {"rank": grade.rank, **figures, "verdict": grade.verdict, "correct_rank": grade.correct_rank}


def load_run(path: str | os.PathLike[str]) -> Run:
    """Open a run folder.

    Every earlier format opens, with the grades that it has. `rescore` brings those up to date.

    Raises:
        InputError: It is not a run folder, is damaged, or was written by a newer version.
    """
    return Run(Path(path).expanduser())


def require_diagnoses(run: Run, consequence: str) -> None:
    if task := run.info.settings.task:
        raise InputError(
            f"{run.path} predicts the outcome {task!r} and makes no diagnoses, so {consequence}."
        )


def stored_grades(run: Run) -> list[Grade] | None:
    """None if reading `run.grades` would set off the scoring of all its cases."""
    return run._stored[0] if run._stored else None


def _correct_references(run: Run, wanted: Wanted, scorer: Scorer | None) -> None:
    """Only the cases that change are graded, if the others have grades by the same score."""
    folder = run._folder
    with folder.held():
        now = Run(run.path)
        signature = now._stored[1].score_signature if now._stored else ""
        if not (made := changes(folder.results(), wanted)):
            return
        if scorer is None and is_by_a_judge(signature):
            raise InputError(
                f"{run.path} was scored by a judge. Name it again (--model, or scorer=), and it is asked "
                "about the corrected cases alone. Or first rescore without references, by the default score."
            )
        scorer, by_id = scorer or shared_scorer(), latest(made)
        kept = {grade.case_id: grade for grade in now.grades} if signature == scorer.signature else {}
        due = (r for r in folder.results() if r.case_id in by_id or r.case_id not in kept)
        fresh = grade_all((corrected(r, by_id.get(r.case_id)) for r in due), scorer, now.info.settings)
        run.grades = list((kept | {grade.case_id: grade for grade in fresh}).values())
        run.summary = summarize(run.grades, scorer.signature, run._paid(), run.info.versions)
        vars(run).pop("results", None)
        folder.add_corrections(made)
        if len(run.grades) >= now.info.case_count:
            run._store()


def scored_afresh(run: Run) -> Run:
    """The same run with today's default score, in memory only."""
    fresh = Run(run.path)
    fresh._grade_afresh(shared_scorer())
    return fresh


def opened_run(run: AnyRun) -> Run:
    return run if isinstance(run, Run) else load_run(run)


def opened_runs(*given: AnyRun | Sequence[AnyRun]) -> list[Run]:
    """Each is a run, its folder, or a list of these."""
    lists = ([some] if isinstance(some, Run | str | os.PathLike) else some for some in given)
    return [opened_run(run) for runs in lists for run in runs]
