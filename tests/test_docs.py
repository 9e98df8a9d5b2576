"""The examples in the README and the docs run, each page's in order, and their links lead somewhere."""

import os
import re
import shlex
from pathlib import Path

import openpyxl
import pytest
import typer.main

from expert_router.cli import app

ROOT = Path(__file__).parent.parent
PAGES = {
    str(page.relative_to(ROOT)): page.read_text("utf-8")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
# Their commands need a key or take many minutes.
NOT_RUN = {"README.md", "docs/benchmarks.md"}
PUBLIC_SETS = {"mac", "physionet2012", "mimic-iv-demo"}
MOST_WORDS = 20_000


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.M | re.S)


def commands(page):
    """The arguments of each line that starts with the command. The tutorial is followed without a key."""
    text = "".join(blocks(page, "sh"))
    lines = (text.replace("--model openai/gpt-4o", "") if page == "docs/tutorial.md" else text).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("expert-router ")]


def anchors(text):
    headings = re.findall(r"^#+ (.*)", re.sub(r"^```.*?^```", "", text, flags=re.M | re.S), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def grade_the_first_row_wrong(path):
    book = openpyxl.load_workbook(path)
    headings, *rows = book.worksheets[0].iter_rows()
    column = [cell.value for cell in headings].index("grade")
    for row in rows:
        row[column].value = "wrong" if row is rows[0] else "correct"
    book.save(path)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in blocks(page, "python"):
        exec(compile(example, page, "exec"), names)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page) and page not in NOT_RUN])
def test_the_commands_run(page, command_here, tmp_path, request):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    if any(PUBLIC_SETS.intersection(arguments) for arguments in commands(page)):
        request.getfixturevalue("public_data")
        (tmp_path / "mimic-iv-demo").symlink_to(
            Path(os.environ["EXPERT_ROUTER_DATA"], "mimic-iv-demo").resolve()
        )
    for arguments in commands(page):
        done = command_here(*arguments)
        assert done.returncode == 0, done.stderr
        if arguments[0] == "sheet":
            grade_the_first_row_wrong(tmp_path / arguments[-1])
        if arguments[0] == "correlate":
            assert "83.3%" in done.stdout


@pytest.mark.parametrize("page", PAGES)
def test_every_option_that_is_named_exists(page):
    shipped = typer.main.get_command(app).commands.values()
    known = {name for command in shipped for one in command.params for name in one.opts + one.secondary_opts}
    text = re.sub(r"^(?:pip|python) .*|`(?:python )?[\w/]+\.py [^`]*`", "", PAGES[page], flags=re.M)

    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text)) - known - {"--help"} == set()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", PAGES[page])
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target.read_text("utf-8")), f"{path}#{anchor}"


def test_the_readme_lists_every_page_and_the_manual_stays_short():
    assert [page for page in PAGES if f"({page})" not in PAGES["README.md"]] == ["README.md"]
    assert sum(len(text.split()) for text in PAGES.values()) <= MOST_WORDS
