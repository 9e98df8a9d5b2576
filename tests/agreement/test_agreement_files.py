import json

import pytest
from scipy import stats
from typer.testing import CliRunner

from expert_router.cli import app
from expert_router.core.errors import InputError
from expert_router.eval.agreement import correlate, correlate_pairs
from expert_router.eval.scoring import clinfescore
from expert_router.files.tables.writing import write_table

pytestmark = pytest.mark.filterwarnings("ignore:With only")

HEADINGS = ["id", "case_id", "split", "prediction", "reference", "label", "other"]
ROWS = [
    ["01", "p", "dev", "Gout", "Gout", 2, 0.9],
    ["02", "p", "dev", "Cellulitis", "Gout", 0, 0.8],
    ["03", "q", "test", "Heart attack", "Myocardial infarction", 2, 0.1],
    ["04", "q", "test", "", "Myocardial infarction", 0, 0.2],
    ["05", "r", "test", "Asthma", "Asthma and scurvy", 1, 0.4],
    ["[red]06", "s", "test", "Migraine \x1b[31m[/bold]", "Appendicitis", 1, 0.3],
]
LABELS = [row[5] for row in ROWS]


@pytest.fixture(scope="module")
def scores():
    return [clinfescore(row[3], row[4]) for row in ROWS]


@pytest.fixture
def pairs(tmp_path):
    return table(tmp_path / "pairs.csv", HEADINGS, ROWS)


def table(path, headings, rows):
    write_table(path, headings, rows)
    return path


def command(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize("measure", ["f1", "recall"])
def test_a_file_gives_what_its_scores_give(pairs, scores, measure):
    agreement = correlate_pairs(pairs, measure=measure, compare=["other"])
    expected = stats.spearmanr([getattr(score, measure) for score in scores], LABELS).statistic
    assert agreement.spearman.value == pytest.approx(expected)
    assert correlate(scores, LABELS, measure=measure).spearman.value == pytest.approx(expected)
    assert (agreement.n, agreement.cases, agreement.signature) == (6, 4, scores[0].signature)
    assert list(agreement.baselines) == ["token_f1", "rouge_l", "cosine", "other"]
    assert agreement.baselines["other"].pearson.value == pytest.approx(
        stats.pearsonr([row[6] for row in ROWS], LABELS).statistic
    )


def test_labels_in_a_second_file_join_by_id(pairs, tmp_path):
    words = [[row[0], ["Wrong", "Partly", "Correct"][row[5]]] for row in reversed(ROWS)]
    labels = table(tmp_path / "labels.xlsx", ["ID", "Grade"], [*words, ["99", "Wrong"]])
    with pytest.warns(UserWarning, match="no score with this id.*'99'"):
        agreement = correlate_pairs(pairs, labels, split="test")
    assert (agreement.n, len(agreement.left_out)) == (4, 1)
    assert agreement.spearman == correlate_pairs(pairs, split="test").spearman


def test_raters_read_alike_as_columns_rows_or_files(pairs, tmp_path):
    wide = [[row[0], row[5], other] for row, other in zip(ROWS, [2, 0, 1, 0, 2, 0], strict=True)]
    long = [[row[0], rater, row[rater]] for row in wide for rater in (1, 2)]
    files = [
        table(tmp_path / f"{rater}.csv", ["id", "label"], [[row[0], row[rater]] for row in wide])
        for rater in (1, 2)
    ]
    named = table(tmp_path / "named.csv", ["id", "Dr A", "Dr B"], wide)
    found = [
        correlate_pairs(pairs, table(tmp_path / "wide.csv", ["id", "Rater 1", "rater_ben"], wide)),
        correlate_pairs(pairs, table(tmp_path / "long.csv", ["id", "rater", "label"], long)),
        correlate_pairs(pairs, files),
        correlate_pairs(pairs, named, columns={"rater_1": "Dr A", "rater_2": "Dr B"}),
    ]
    assert len({(agreement.spearman, agreement.raters.alpha) for agreement in found}) == 1
    assert found[0].raters.spearman.value == pytest.approx(
        stats.spearmanr(LABELS, [row[2] for row in wide]).statistic
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["01", 1], ["02", 0], ["01", 1]], "line 4: duplicate id '01'"),
        ([["1", 1], ["2", 0]], "No id is shared.*leading zeros"),
        ([[row[0], "yes"] for row in ROWS], "constant: all 6 are 'yes'"),
        ([["01", 1], ["02", "1,250"], ["03", 0]], "line 3, column 'label': '1,250' could be"),
    ],
)
def test_bad_labels_are_named(pairs, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        correlate_pairs(pairs, table(tmp_path / "labels.csv", ["id", "label"], rows))


def test_score_prints_a_line_of_json_for_each_pair(pairs, scores):
    lines = [json.loads(line) for line in command("score", pairs, "--json").splitlines()]
    assert lines == [
        {"id": row[0], **score.model_dump(mode="json")} for row, score in zip(ROWS, scores, strict=True)
    ]
    assert (lines[0]["f1"], lines[3]["f1"]) == (1, 0)


def test_correlate_prints_what_python_returns(pairs, tmp_path):
    printed = json.loads(command("correlate", pairs, "--json", "--seed", 3, "--plot", tmp_path / "plot.svg"))
    assert printed == correlate_pairs(pairs, seed=3).model_dump(mode="json")
    assert "<svg" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize("name", ["score", "correlate"])
def test_text_is_printed_as_text(pairs, name):
    printed = command(name, pairs)
    assert "[red]06" in printed
    assert "\x1b[31m" not in printed
