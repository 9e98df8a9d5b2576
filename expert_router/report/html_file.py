"""Writing a run as one HTML file. The page's own HTML, CSS and scripts are in `page/`."""

import base64
import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from expert_router.core.errors import InputError, StorageError, on_os_error
from expert_router.core.usage import Usage
from expert_router.eval.scoring.scorer import shared_scorer
from expert_router.files.storage import atomic_file
from expert_router.llm.ledger import LedgerReader
from expert_router.report import wording
from expert_router.report.case_data import case_page, case_row
from expert_router.report.overview import Data, overview
from expert_router.report.privacy import Privacy
from expert_router.report.risk_overview import risk_overview
from expert_router.routing.signals import PARTS
from expert_router.runs.folder import RunFolder
from expert_router.runs.groups import groupings
from expert_router.runs.run import Run, load_run
from expert_router.runs.summary import Summary, summarize

_STYLES = "base overview case risk"
_SCRIPTS = (
    "dom meanings address search calibration chart overview risk_overview table diagnosis_table risk_table "
    "calls tools routing seeking decisions stage conclusion risk_case case main"
)
_DATA_GOES_HERE = "<!-- data -->"


def write_report(
    run: Run | str | os.PathLike[str], *, path: str | os.PathLike[str] | None = None, prompts: bool = True
) -> Path:
    """Write a run's report, and return its path. The run may be unfinished.

    Args:
        run: A run, or its folder.
        path: An `.html` file to write, in place of `report.html` in the run's folder.
        prompts: False leaves out the prompts, raw replies, reasoning, the text of an opinion's steps, and
            what tools were asked and gave. The cases' text stays.

    Raises:
        InputError: It is not a run folder, or is damaged, or `path` does not end in `.html`.
        StorageError: The file cannot be written.
    """
    # Opened afresh, since a `Run` keeps what it has read and the folder may have moved on.
    opened = load_run(run.path if isinstance(run, Run) else run)
    file = opened.path / "report.html" if path is None else Path(path).expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The report is one HTML file, so its name should end in .html, and {file} does not."
        )
    before, after = _page().split(_DATA_GOES_HERE)
    fault = f"Name another file with --out or path=, since {file} cannot be written"
    with on_os_error(StorageError, fault), atomic_file(file) as stream:
        stream.write(before.encode())
        stream.writelines(block.encode() for block in _data_blocks(opened, prompts))
        stream.write(after.encode())
    return file


def policy_hash(code: str) -> str:
    """By which a page's security policy allows its own style or script."""
    return base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()


def _page() -> str:
    def read(name: str) -> str:
        return files(__package__).joinpath("page", name).read_text("utf-8")

    page = read("report.html")
    for kind, ending, names in (("style", "css", _STYLES), ("script", "js", _SCRIPTS)):
        code = "\n".join(read(f"{name}.{ending}") for name in names.split())
        page = page.replace(f"${kind}_hash", policy_hash(code)).replace(f"/* {kind} */", code)
    return page


def _data_blocks(run: Run, prompts: bool) -> Iterator[str]:
    """Each case packed by itself, so that only one is ever in memory here or unpacked in the browser."""
    folder, privacy = RunFolder(run.path), Privacy(run.info)
    grades = {grade.case_id: grade for grade in run.grades}
    rows: list[Data] = []
    roster: set[str] = set()
    with closing(LedgerReader(folder.calls_file)) as ledger:
        for result in folder.results():
            # A run that is going on may have added a result since it was graded.
            if grade := grades.get(result.case_id):
                page = case_page(result, grade, ledger.calls_of(result.case_id), privacy, prompts)
                packed = base64.b64encode(zlib.compress(json.dumps(page).encode())).decode()
                yield f'<script type="text/plain" id="packed-{len(rows)}">{packed}</script>\n'
                rows.append(case_row(privacy.result(result), grade, bool(run.info.settings.task)))
                roster.update(s.expert for stage in result.stages for r in stage.routing for s in r.scores)
    summary = _summary(run)
    data = {
        "name": run.path.resolve().name,
        "is_finished": folder.summary_file.exists(),
        "has_prompts": prompts,
        "case_count": run.info.case_count,
        "settings": privacy.settings(),
        "versions": privacy.versions(),
        "corrections": [(c.case_id, wording.correction_line(c)) for c in run.corrections],
        "meanings": {
            "flags": wording.FLAGS,
            "measures": wording.MEASURES,
            "parts": PARTS,
            "sources": wording.RISK_SOURCES,
        },
        "rows": rows,
        **overview(summary, run.grades, roster, groupings(run)),
        "risks": risk_overview(run, summary.outcome, {row["id"]: row["metadata"] for row in rows}),
    }
    # Without a "<", no text can end the element.
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    yield f'<script type="application/json" id="run">{text}</script>\n'


def _summary(run: Run) -> Summary:
    """An unfinished run's is made with its ledger, which may be damaged or in a read-only folder."""
    try:
        return run.summary
    except (InputError, StorageError):
        signature = "" if run.info.settings.task else shared_scorer().signature
        return summarize(run.grades, signature, Usage(cost=None), run.info.versions)
