"""Writing a run as one HTML file. The page's own HTML, CSS and scripts are in `page/`."""

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

from expert_router.core.display import either
from expert_router.core.errors import StorageError, on_os_error
from expert_router.core.results import Result
from expert_router.eval.scoring.score import fact_outcomes
from expert_router.files.storage import atomic_file
from expert_router.report.marking import marked_texts
from expert_router.report.movement import movement
from expert_router.report.overview import Data, overview
from expert_router.runs.folder import RunFolder
from expert_router.runs.grades import Grade
from expert_router.runs.run import Run, load_run

_STYLES = "base overview case"
_SCRIPTS = "dom calibration overview table routing seeking stage conclusion case main"
_DATA_GOES_HERE = "<!-- data -->"


def write_report(run: Run | str | os.PathLike[str]) -> Path:
    """Write `report.html` in a run's folder, and return its path. The run may be unfinished.

    Raises:
        InputError: It is not a run folder, or is damaged.
    """
    # Opened afresh, since a `Run` keeps what it has read and the folder may have moved on.
    opened = load_run(run.path if isinstance(run, Run) else run)
    file, grades = opened.path / "report.html", {grade.case_id: grade for grade in opened.grades}
    before, after = _page().split(_DATA_GOES_HERE)
    with on_os_error(StorageError, f"{file} cannot be written"), atomic_file(file) as stream:
        stream.write(before.encode())
        stream.writelines(block.encode() for block in _data_blocks(opened, grades))
        stream.write(after.encode())
    return file


def _page() -> str:
    def read(name: str) -> str:
        return files(__package__).joinpath("page", name).read_text("utf-8")

    page = read("report.html")
    for kind, ending, names in (("style", "css", _STYLES), ("script", "js", _SCRIPTS)):
        code = "\n".join(read(f"{name}.{ending}") for name in names.split())
        digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
        page = page.replace(f"${kind}_hash", digest).replace(f"/* {kind} */", code)
    return page


def _data_blocks(run: Run, grades: dict[str, Grade]) -> Iterator[str]:
    """Each case packed by itself, so that only one is ever in memory here or unpacked in the browser."""
    folder = RunFolder(run.path)
    rows: list[Data] = []
    roster: set[str] = set()
    for result in folder.results():
        # A run that is going on may have added a result since it was graded.
        if grade := grades.get(result.case_id):
            packed = base64.b64encode(zlib.compress(json.dumps(_case(result, grade)).encode())).decode()
            yield f'<script type="text/plain" id="packed-{len(rows)}">{packed}</script>\n'
            rows.append(_row(result, grade))
            roster.update(s.expert for stage in result.stages for r in stage.routing for s in r.scores)
    data = {
        "name": run.path.resolve().name,
        "is_finished": folder.summary_file.exists(),
        "case_count": run.info.case_count,
        "settings": run.info.settings.model_dump(exclude={"api_base", "conclusion_api_base"}),
        "versions": run.info.versions,
        "rows": rows,
        **overview(run.summary, run.grades, roster),
    }
    # Without a "<", no text can end the element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    yield f'<script type="application/json" id="run">{text}</script>\n'


def _verdict(grade: Grade) -> str:
    if grade.failed:
        return "failed"
    return grade.verdict if grade.score else "no reference"


def _row(result: Result, grade: Grade) -> Data:
    return {
        "id": result.case_id,
        "verdict": _verdict(grade),
        "answer": result.status if grade.failed else result.diagnosis,
        "reference": either(result.reference or ""),
        "rank": grade.correct_rank or grade.rank,
        "f1": grade.score and grade.score.f1,
        "confidence": grade.confidence,
        "flags": result.flags + (grade.process.failings if grade.process else ()),
        "experts": sorted({expert for stage in result.stages for expert in stage.experts}),
    }


def _case(result: Result, grade: Grade) -> Data:
    score = None
    if grade.score:
        conclusion, reference = marked_texts(result.conclusion, grade.score)
        score = grade.score.model_dump(include={"precision", "recall", "f1", "note", "reference"}) | {
            "marked_conclusion": conclusion,
            "marked_reference": reference,
            "facts": [outcome.row for outcome in fact_outcomes(grade.score)],
        }
    return result.model_dump(mode="json") | {
        "stage_ranks": [stage.correct_rank or stage.rank for stage in grade.stages],
        "movement": asdict(movement(result, grade)),
        "score": score,
    }
