"""Writing a study's page. Its own files are in `page/`."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from jinja2 import Environment, StrictUndefined

from expert_router.core import display
from expert_router.core.display import either, percent
from expert_router.core.errors import StorageError, on_os_error
from expert_router.core.results import Result
from expert_router.eval.risk import TITLES
from expert_router.files.storage import atomic_file
from expert_router.report.case_data import shown_verdict
from expert_router.report.html_file import policy_hash
from expert_router.runs.comparison.model import BASELINE, Arm, Comparison
from expert_router.runs.comparison.paper import (
    cost_words,
    estimate_cell,
    figure_of,
    paper_notes,
    paper_tables,
    task_measures,
)
from expert_router.runs.folder import RunFolder
from expert_router.runs.run import load_run
from expert_router.studies import plot
from expert_router.studies.grid import StudyArm
from expert_router.studies.model import Study

_COLOURS = 8


class _Figure(NamedTuple):
    title: str
    unit: str
    is_share: bool
    plot: plot.Plot


def write_page(
    study: Study, arms: Sequence[StudyArm], ids: Mapping[str, set[str]], notes: Sequence[str]
) -> None:
    style = "\n".join([_read("report", "base.css"), _read("studies", "study.css")])
    script = _read("studies", "study.js")
    models = list(dict.fromkeys(arm.model_name for arm in arms))
    answers = {name: _answers(comparison, ids[name]) for name, comparison in study.sets.items()}
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    page = template.from_string(_read("studies", "index.html")).render(
        title=study.path.resolve().name,
        style=style,
        script=script,
        hashes={"style": policy_hash(style), "script": policy_hash(script)},
        paid=study.paid,
        cost=cost_words(study.paid.cost),
        warnings=notes,
        notes=paper_notes(study.sets),
        tables=paper_tables(study.sets),
        models=[(model, place % _COLOURS) for place, model in enumerate(models)]
        + [(BASELINE, BASELINE)] * any(comparison.baselines for comparison in study.sets.values()),
        has_diagnoses=not all(comparison.task for comparison in study.sets.values()),
        outcome_sets=[name for name, comparison in study.sets.items() if comparison.task],
        figures={name: list(_figures(c, arms, models)) for name, c in study.sets.items()},
        runs={name: list(_runs(name, c, answers[name])) for name, c in study.sets.items()},
        answers=[{"name": name, **each} for name, each in answers.items()],
        frame=plot,
        estimate_cell=estimate_cell,
    )
    file = study.path / "index.html"
    with on_os_error(StorageError, f"{file} cannot be written"), atomic_file(file) as stream:
        stream.write(page.encode())


def _read(package: str, name: str) -> str:
    return files(f"expert_router.{package}").joinpath("page", name).read_text("utf-8")


def _report_link(run: str) -> str:
    return "/".join([*Path(run).parts[-2:], "report.html"])


def _figures(comparison: Comparison, arms: Sequence[StudyArm], models: Sequence[str]) -> Iterator[_Figure]:
    titles = {"correct": "Correct", "clinfescore": "Mean ClinFEScore"} if comparison.graded else {}
    titles = TITLES if comparison.task else titles
    planned = {arm.name: arm for arm in arms if arm.settings.task == comparison.task}
    made_calls = any(arm.calls for arm in comparison.arms)
    for name, title in (titles or {name: name for name in task_measures(comparison)}).items():
        measured = [
            plot.PlottedArm(
                name=arm.name,
                label=planned[arm.name].short_name,
                colour=models.index(planned[arm.name].model_name) % _COLOURS,
                curve=planned[arm.name].router.key(without={"top_k", "seed"}),
                top_k=arm.top_k or 0,
                spent=arm.calls if made_calls else arm.consultations,
                quality=estimate,
                link=_report_link(arm.runs[0]),
            )
            for arm in comparison.arms
            if (estimate := figure_of(arm, name))
        ]
        measured += [
            plot.PlottedArm(row.name, row.name, BASELINE, row.name, 0, 0, estimate, "")
            for row in comparison.baselines
            if (estimate := figure_of(row, name))
        ]
        if measured:
            laid_out = plot.lay_out(measured, is_share=name == "correct", is_fine=bool(comparison.task))
            yield _Figure(
                title, "model calls" if made_calls else "consultations", name == "correct", laid_out
            )


def _risk_answer(result: Result) -> tuple[str, str, float | None]:
    return ("failed", "", None) if result.risk is None else ("", percent(result.risk), result.risk)


def _outcome_words(result: Result) -> str:
    happened = result.outcome.happened if result.outcome else None
    return "" if happened is None else display.happened(happened)


def _answers(comparison: Comparison, ids: set[str]) -> dict[str, Any]:
    """Each arm's verdict and diagnosis on each case, or its risk, from its first repeat."""
    flagged, references, answers = set[str](), {}, list[dict[str, tuple[object, ...]]]()
    for arm in comparison.arms:
        run = load_run(arm.runs[0])
        verdicts = {grade.case_id: shown_verdict(grade) for grade in run.grades}
        flagged |= {grade.case_id for grade in run.grades if {*grade.flags} & {*comparison.without}}
        answers.append({})
        for result in (result for result in RunFolder(run.path).results() if result.case_id in ids):
            if comparison.task:
                references[result.case_id] = _outcome_words(result)
                answers[-1][result.case_id] = _risk_answer(result)
            else:
                references[result.case_id] = either(result.reference or "")
                answers[-1][result.case_id] = (verdicts[result.case_id], result.diagnosis)
    cases = [case_id for case_id in references if case_id not in flagged]
    return {
        **({"task": comparison.task} if comparison.task else {}),
        "cases": [(case_id, references[case_id]) for case_id in cases],
        "arms": [
            {"name": arm.name, "report": _report_link(arm.runs[0]), "answers": [own[c] for c in cases]}
            for arm, own in zip(comparison.arms, answers, strict=True)
        ],
    }


class _RunLinks(NamedTuple):
    arm: Arm
    reports: list[str]
    gained: int
    lost: int
    differing: str
    """The address of the cases on which it differs from the arm that it is tested against."""


def _runs(name: str, comparison: Comparison, answers: dict[str, Any]) -> Iterator[_RunLinks]:
    right = {arm["name"]: [verdict == "correct" for verdict, *_ in arm["answers"]] for arm in answers["arms"]}
    for arm in comparison.arms:
        pairs = list(zip(right[arm.name], right[arm.against or arm.name], strict=True))
        address = "#" + urlencode({"set": name, "a": arm.against, "b": arm.name})
        yield _RunLinks(
            arm,
            [*map(_report_link, arm.runs)],
            pairs.count((True, False)),
            pairs.count((False, True)),
            address,
        )
