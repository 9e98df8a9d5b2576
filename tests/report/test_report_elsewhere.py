"""The commands, the terminal, notebooks and tables."""

import csv
import shutil
import stat
import sys
from html.parser import HTMLParser

import pytest
from report_runs import HOSTILE, HOSTILE_ID, interrupted

from expert_router import (
    InputError,
    compare,
    correlate,
    load_run,
    score_run,
    show_case,
    to_csv,
    to_frame,
    write_report,
)


class Rendered(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_the_commands_write_a_private_report_and_show_a_case(command, ward_run):
    file = ward_run.path / "report.html"
    file.unlink(missing_ok=True)

    written, shown = command("report", ward_run.path), command("show", ward_run.path, "ward-1")

    assert (written.returncode, shown.returncode) == (0, 0)
    assert str(file) in written.stderr
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert ward_run.info.settings.api_base not in file.read_text("utf-8")
    assert "Blisters. RIGHT" in shown.stdout


def test_a_folder_that_is_no_run_gets_no_report(tmp_path):
    with pytest.raises(InputError, match="not a run folder"):
        write_report(tmp_path)

    assert list(tmp_path.iterdir()) == []


def test_the_terminal_shows_evidence_routing_opinions_and_score(printed, ward_run):
    text, stage = printed(ward_run, "ward-2"), ward_run.results[2].stages[0]

    expected = [
        stage.evidence[0].text,
        *(score.expert for score in stage.routing[0].scores),
        "asks Serum urate",
        "Burn (no heat)",
        "[matched: Frostbite]",
        "🥶 The patient has no [contradicted: fever]",
        "[missed: jaundice]",
        f"{ward_run.grades[2].score.f1:.3f}",
    ]
    assert [words for words in expected if words not in text] == []


def test_the_terminal_shows_failed_unreferenced_and_hostile_cases(printed, ward_run):
    assert ward_run.results[3].status[:60] in printed(ward_run, "ward-3")
    assert "none given" in printed(ward_run, "=1+1")
    assert f"EVIL {HOSTILE}".replace("\x1b", "\ufffd") in printed(ward_run, HOSTILE_ID)
    assert "\x1b" not in printed(ward_run, HOSTILE_ID)


def test_a_case_of_an_unfinished_run_is_scored_when_shown(printed, ward_run, tmp_path):
    assert printed(interrupted(ward_run, tmp_path / "cut", 2), "ward-10") == printed(ward_run, "ward-10")


def test_an_unknown_case_gets_the_nearest_ids(ward_run):
    with pytest.raises(InputError, match=r"no case 'ward10'. It has 6, such as 'ward-10'"):
        show_case(ward_run, "ward10")


def test_notebooks_get_tables_in_which_text_stays_text(ward_run, tmp_path):
    result, figures = ward_run.results[-1], ward_run.summary.figures
    agreement = correlate([n / 40 for n in range(40)], [n // 10 + n % 2 for n in range(40)])
    comparison = compare(ward_run, shutil.copytree(ward_run.path, tmp_path / "copy"))
    expected = [
        (result, f"EVIL {HOSTILE}"),
        (result.stages[0], HOSTILE),
        (ward_run.grades[2].score, "contradicted"),
        (ward_run, f"with {HOSTILE}"),
        (ward_run.summary, f"{figures.clinfescore:.3f}"),
        (load_run(interrupted(ward_run, tmp_path / "cut", 2)), "Unfinished: 2 of 6 cases have a result."),
        (agreement, str(agreement.spearman)),
        (comparison, "ward"),
    ]

    for shown, words in expected:
        assert words in Rendered(shown).texts
        assert Rendered(shown).tags.isdisjoint({"script", "img", "b"})
    assert {"script", "img"}.isdisjoint(Rendered(ward_run.grades[-1].score).tags)


def test_a_run_its_results_and_its_scores_become_frames(ward_run):
    frame = ward_run.to_frame().set_index("case_id")

    assert list(frame.loc["ward-1", ["diagnosis", "rank", "f1", "verdict"]]) == ["Frostbite", 1, 1, "correct"]
    assert list(frame.index[frame.f1.isna()]) == ["ward-3", "=1+1"]
    assert list(to_frame(ward_run.results).diagnosis) == list(frame.diagnosis)
    assert len(to_frame(ward_run.results[0])) == 1
    assert to_frame(score_run(ward_run)).set_index("id").loc["ward-2", "missed"] == "jaundice"


def test_csv_needs_no_pandas_and_holds_no_formula(ward_run, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)

    ward_run.to_csv(tmp_path / "run.csv")
    to_csv({"@risk": ward_run.grades[0].score}, tmp_path / "scores.csv")

    assert [(row["case_id"], row["f1"]) for row in read_csv(tmp_path / "run.csv")][4] == ("'=1+1", "")
    assert [(row["id"], row["f1"]) for row in read_csv(tmp_path / "scores.csv")] == [("'@risk", "1.0")]
    with pytest.raises(InputError, match="pip install pandas"):
        ward_run.to_frame()


def test_other_things_do_not_become_rows(ward_run):
    with pytest.raises(InputError, match=r"not Run.*run\.to_frame"):
        to_frame(ward_run)
