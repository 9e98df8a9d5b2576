"""A row that sums up the others is no pair and no label, and another encoding can be named."""

import pytest
from typer.testing import CliRunner

from expert_router import InputError, correlate_pairs
from expert_router.cli import app

PAIRS = ["id,prediction,reference", "1,Gout,Gout", "2,Croup,Gout", "3,Asthma,Asthma", "4,Sepsis,Asthma"]
LABELS = ["id,label", "1,1", "2,0", "3,1", "4,0"]


def agreement(tmp_path, pairs, labels, encoding=None):
    for name, lines in (("pairs.csv", pairs), ("labels.csv", labels)):
        (tmp_path / name).write_text("\n".join(lines), encoding or "utf-8")
    return correlate_pairs(tmp_path / "pairs.csv", tmp_path / "labels.csv", resamples=100, encoding=encoding)


def test_totals_change_nothing(tmp_path):
    clean = agreement(tmp_path, PAIRS, LABELS)
    with pytest.warns(UserWarning, match="line 6: this row sums up the others"):
        assert agreement(tmp_path, [*PAIRS, "Total,,"], [*LABELS, "Total,2", "Mean,0.5"]) == clean
    with pytest.raises(InputError, match="line 4: the row 'Subtotal' seems to sum up"):
        agreement(tmp_path, PAIRS, [*LABELS[:3], "Subtotal,1", *LABELS[3:]])


def test_pairs_and_labels_take_an_encoding(tmp_path):
    assert agreement(tmp_path, [*PAIRS, "病例五,Gout,Gout"], [*LABELS, "病例五,1"], "gbk").n == 5
    assert (
        "病例五"
        in CliRunner().invoke(app, ["score", str(tmp_path / "pairs.csv"), "--encoding", "gbk"]).stdout
    )
