"""Each system's figures on a question, and its paired test against the first."""

from collections import Counter
from collections.abc import Mapping, Sequence

from expert_router.eval.agreement.accuracy import is_correct, threshold_of, verified_accuracy
from expert_router.eval.agreement.labels import Labels
from expert_router.eval.agreement.measuring import AgreementOptions
from expert_router.eval.agreement.paired import mean_of, paired_tests
from expert_router.eval.agreement.systems import GradedSystem, PairedTest, Rating
from expert_router.files.tables import listed
from expert_router.runs.run import Run
from expert_router.runs.sheets.reading import FilledSheets
from expert_router.runs.sheets.systems import failed, unlike_references


class SystemFigures:
    def __init__(
        self, runs: Sequence[Run], names: Sequence[str], sheets: FilledSheets, options: AgreementOptions
    ) -> None:
        self._runs, self._names, self._ids, self._options = runs, names, sheets.ids, options
        self._unpaired = [unlike_references(runs[0], run) for run in runs]
        self.notes = [
            f"{name} is not paired with {names[0]} on {listed(cases)}: their references now differ."
            for name, cases in zip(names, self._unpaired, strict=True)
            if cases
        ]

    def accuracies(self, grades: Labels, correct_from: str | float | None) -> tuple[GradedSystem, ...]:
        threshold = threshold_of(grades, correct_from)
        gradings = []
        hits: list[dict[str, float]] = []
        for run, name, own in zip(self._runs, self._names, self._by_case(grades), strict=True):
            grading = verified_accuracy(list(own.given), failed(run), own, threshold)
            gradings.append(grading)
            self.notes += [f"{name}: {note}" if len(self._runs) > 1 else note for note in grading.notes]
            if threshold is None or grading.accuracy is None:
                hits.append({})
                continue
            graded = {c: float(is_correct(votes, threshold)) for c in own.given if (votes := own.votes(c))}
            hits.append(graded | dict.fromkeys(grading.failed, 0.0))
        tests = self._paired(hits)
        for name, own_hits, test in list(zip(self._names, hits, tests, strict=True))[1:]:
            shared = test.cases if test else 0
            if own_hits and shared < max(len(own_hits), len(hits[0])):
                self.notes.append(
                    f"Each accuracy is on its own cases: {len(hits[0]):,} for {self._names[0]} and "
                    f"{len(own_hits):,} for {name}. Only the {shared:,} counted in both can be paired."
                )
        return tuple(
            GradedSystem(name=name, paired=test, **grading.model_dump(exclude={"agreement", "notes"}))
            for name, test, grading in zip(self._names, tests, gradings, strict=True)
        )

    def ratings(self, labels: Labels) -> tuple[Rating, ...]:
        by_run, top = self._by_case(labels), len(labels.scale) - 1
        values = [{case: own.value(case) / top for case in own.given if own.votes(case)} for own in by_run]
        ratings = []
        for name, own, value, test in zip(self._names, by_run, values, self._paired(values), strict=True):
            votes = Counter(labels.scale[int(vote)] for case in value for vote in own.votes(case))
            counts = {step: votes[step] for step in labels.scale}
            mean = mean_of(value, self._options)
            ratings.append(Rating(name=name, graded=len(value), counts=counts, mean=mean, paired=test))
        return tuple(ratings)

    def _by_case(self, labels: Labels) -> list[Labels]:
        """For each run, the labels of all its answers under their case ids."""
        return [
            Labels(
                {case: labels.given.get(name, {}) for case, name in ids.items()},
                labels.scale,
                labels.has_agreed,
            )
            for ids in self._ids
        ]

    def _paired(self, values: Sequence[Mapping[str, float]]) -> list[PairedTest | None]:
        pairable = [
            {case: own[case] for case in own.keys() - unpaired}
            for own, unpaired in zip(values, self._unpaired, strict=True)
        ]
        return [None, *paired_tests(pairable[0], pairable[1:], self._options)]
