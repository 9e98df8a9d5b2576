"""Names stay text in every export, and the LaTeX compiles."""

import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from model_server import ModelServer
from pypdf import PdfReader
from ward_study import HOSTILE, named_arms, read_rows, respond, write_study

from expert_router import compare, run_study

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
PAPER = r"""\documentclass[twocolumn]{article}\usepackage{graphicx}
\begin{document}Before. \input{table} After.\end{document}"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    top = 'cases = [{ source = "north.csv", name = "../@A_b & <c>" }, "south.csv"]'
    with ModelServer() as server:
        server.respond = respond
        return run_study(
            write_study(folder, server, named_arms(HOSTILE), top, ""), folder / "out", progress=False
        )


def compiled(file):
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", file.name],
        cwd=file.parent,
        capture_output=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout[-1500:]
    return "".join("".join(page.extract_text().split()) for page in PdfReader(file.with_suffix(".pdf")).pages)


def test_the_csv_has_a_row_for_each_set_and_arm_and_no_formula(study):
    rows, arm = read_rows(study.path / "table.csv"), study.sets["south"].arms[1]

    assert [row["arm"] for row in rows] == ["'=1+1", *HOSTILE[1:]] * 2
    shown = [float(rows[5][name]) for name in ("recall", "recall_low", "recall_high", "f1_p_holm", "tokens")]
    assert shown == [arm.recall.value, *arm.recall.ci, arm.p_holm["clinfescore"], arm.tokens]
    assert rows[5]["cost"] == ""
    assert list(study.to_frame().arm) == HOSTILE * 2
    assert {run.parent.parent for run in study.path.parent.rglob("run.json")} == {
        study.path / "a-b-c",
        study.path / "south",
    }


def test_the_markdown_renders_to_the_same_words(study):
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse((study.path / "table.md").read_text("utf-8"))
    )
    inline = [token.children for token in tokens if token.type == "inline"]
    texts = ["".join(child.content for child in children) for children in inline]

    assert {child.type for children in inline for child in children} == {"text"}
    assert [texts.count(name) for name in HOSTILE] == [3] * 4
    assert {"../@A_b & <c> (n = 4): correct, %", "south: p", "100.0 [51.0, 100.0]"} <= {*texts}


@needs_latex
def test_the_latex_compiles_alone_and_within_a_paper(study, tmp_path):
    shutil.copy(study.path / "table.tex", tmp_path)
    (tmp_path / "paper.tex").write_text(PAPER)

    alone, within = compiled(tmp_path / "table.tex"), compiled(tmp_path / "paper.tex")

    for words in (
        "input{missing}100%&$x",
        "<imgsrc=xonerror=alert(1)>|*a*[b](c)",
        "[3pt]--",
        "U+75C5",
        "100.0",
    ):
        assert (words in alone, words in within) == (True, True), words
    assert "After." in within


@needs_latex
def test_any_character_and_many_arms_compile(study, tmp_path):
    comparison = study.sets["south"]
    letters = "".join(map(chr, [*range(0x500), *range(0x2000, 0x2070), 0xFFFD]))
    arms = [
        comparison.arms[0].model_copy(update={"name": letters[n : n + 25]})
        for n in range(0, len(letters), 25)
    ]

    comparison.model_copy(update={"arms": arms}).write(tmp_path / "table.tex")

    assert "Continued." in compiled(tmp_path / "table.tex")


def test_a_comparison_has_the_same_exports(study, tmp_path, command):
    runs = [arm.runs[0] for arm in study.sets["south"].arms]
    files = [word for ending in ("csv", "md", "tex", "xlsx") for word in ("--out", f"table.{ending}")]

    assert command("compare", *runs, *files).returncode == 0

    ours, theirs = read_rows(tmp_path / "table.csv"), read_rows(study.path / "table.csv")[4:]
    assert [*ours[0]] == [*theirs[0]][1:] == [*compare(*runs).to_frame()]
    assert [row["f1_low"] for row in ours] == [row["f1_low"] for row in theirs]
    assert "| arm | n = 4: correct, % |" in (tmp_path / "table.md").read_text("utf-8")
    assert r"\begin{tabular}" in (tmp_path / "table.tex").read_text("utf-8")
