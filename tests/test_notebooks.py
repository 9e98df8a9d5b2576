import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))


def test_no_output_is_committed():
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells]

    assert len(NOTEBOOKS) == 3
    assert not any(cell.get("outputs") for cell in cells)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_without_a_key_and_shows_tables(path, tmp_path, request):
    if "EXPERT_ROUTER_DATA" in path.read_text("utf-8"):
        request.getfixturevalue("public_data")
    for folder in ("benchmarks", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "notebooks").mkdir()

    done = NotebookClient(nbformat.read(path, 4), timeout=600).execute(cwd=tmp_path / "notebooks")

    outputs = [output for cell in done.cells for output in cell.get("outputs", ())]
    assert any("<table" in output.get("data", {}).get("text/html", "") for output in outputs)
