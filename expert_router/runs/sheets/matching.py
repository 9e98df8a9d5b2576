"""Matching the rows of graded sheets to the runs' answers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from expert_router.core.errors import InputError
from expert_router.core.results import Result
from expert_router.eval.agreement.label_files import key_of_ids
from expert_router.files.tables import Column, Table, heading_key, listed
from expert_router.runs.run import Run
from expert_router.runs.sheets.cells import answer_cells
from expert_router.runs.sheets.codes import CODE, own_code, shared_code
from expert_router.runs.sheets.systems import answered, earlier_references


class RunCase(NamedTuple):
    run: int
    """Its place among the runs given."""
    case_id: str


class SheetCodes:
    """Every code that the runs' answers can have on a sheet."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self.results = {RunCase(n, r.case_id): r for n, run in enumerate(runs) for r in answered(run)}
        self.current = defaultdict[str, list[RunCase]](list)
        self.outdated = defaultdict[str, list[RunCase]](list)
        """The codes under references that have since been corrected."""
        self._with_plan: set[str] = set()
        self._shared: set[str] = set()
        earlier = [earlier_references(run) for run in runs]
        for answer, result in self.results.items():
            now = self._codes(answer, result)
            for code in now:
                self.current[code].append(answer)
            for was in earlier[answer.run].get(answer.case_id, ()):
                for code in self._codes(answer, result.model_copy(update={"reference": was})) - now:
                    self.outdated[code].append(answer)

    def _codes(self, answer: RunCase, result: Result) -> set[str]:
        plain, planned = shared_code(result, with_plan=False), shared_code(result, with_plan=True)
        self._with_plan.add(planned)
        self._shared |= {plain, planned}
        return {own_code(self._runs[answer.run], result), plain, planned}

    def show_plans(self, tables: Sequence[Table]) -> bool:
        return any(not self._with_plan.isdisjoint(_codes_in(table)) for table in tables)

    def check(self, tables: Sequence[Table]) -> list[str]:
        """Refuse what cannot be trusted to be about these answers, and give notes on the rest."""
        sheets = [table for table in tables if is_sheet(table)]
        if len(self._runs) > 1 and (others := [table for table in tables if not is_sheet(table)]):
            raise InputError(
                f"{others[0].source} has no column {CODE}, and a case id cannot say which run's answer was "
                "graded. Use a sheet from `expert-router sheet`, or read back one run at a time."
            )
        notes = [note for sheet in sheets for note in self._check_strangers(sheet)]
        for sheet in sheets:
            self._check_sorting(sheet)
        self._check_each_run_is_on(sheets)
        return notes

    def _answers(self, code: str) -> list[RunCase]:
        return [*self.current.get(code, ()), *self.outdated.get(code, ())]

    def _check_strangers(self, sheet: Table) -> list[str]:
        strangers = [row for row in sheet.rows if (code := sheet.text(row, "id")) and not self._answers(code)]
        if not strangers:
            return []
        # A run that was never on the sheet has some answers in common with those that were, but not all.
        present = {answer for code in _codes_in(sheet) & self._shared for answer in self._answers(code)}
        if present == set(self.results):
            return [
                f"{sheet.source}: {len(strangers):,} of its {len(sheet.rows):,} rows belong to runs that "
                "were not named, and are not used."
            ]
        raise InputError(
            f"{strangers[0].where}: the code {sheet.text(strangers[0], 'id')!r} is not one of "
            f"{', '.join(str(run.path) for run in self._runs)} ({len(strangers)} of {len(sheet.rows)} "
            "codes are not). The sheet was made from another run, the run's answers have changed since, or "
            "the code was edited. If rows were removed from a sheet of several runs, name all of its runs."
        )

    def _check_sorting(self, sheet: Table) -> None:
        shown = [
            (row, answer_cells(self.results[answers[0]], is_shared=code in self._shared))
            for row in sheet.rows
            if (answers := self.current.get(code := sheet.text(row, "id")))
        ]
        for name in ("diagnosis", "conclusion", "reference"):
            heading = next(iter(Column(name, (name,)).named_in(sheet.headings)), "")
            every = {cells[name] for _, cells in shown}
            for row, cells in shown:
                if (text := row.cells.get(heading)) and text != cells[name].strip() and text in every:
                    raise InputError(
                        f"{row.where}: the {name} belongs to another row's code, so some columns were sorted "
                        "without the others. Undo that sort, or go back to an earlier copy."
                    )

    def _check_each_run_is_on(self, sheets: Sequence[Table]) -> None:
        """The answers that a run merely shares with those on the sheet would give it a false accuracy."""
        rows = [answers for sheet in sheets for code in _codes_in(sheet) if (answers := self._answers(code))]
        missing = set(self.results).difference(*rows)
        lacking = {answer.run for answer in missing}
        for number in sorted(lacking) if len(self._runs) > 1 else ():
            givers = ({answer.run for answer in answers} for answers in rows)
            if not any(number in runs and runs <= lacking for runs in givers):
                cases = sorted(answer.case_id for answer in missing if answer.run == number)
                raise InputError(
                    f"{self._runs[number].path} is not one of the runs on "
                    f"{listed(sheet.source for sheet in sheets)}: no row has its answer to "
                    f"{listed(cases, 5)}. Leave it out, or export a sheet that holds it."
                )


def is_sheet(table: Table) -> bool:
    return heading_key(table.found[key_of_ids(table)]) == CODE


def _codes_in(table: Table) -> set[str]:
    return {table.text(row, key_of_ids(table)) for row in table.rows}
