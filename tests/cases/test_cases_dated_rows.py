"""Exports with several rows a case: laboratory results, notes and visits."""

import pytest

from expert_router import InputError, check_cases
from expert_router.cases.findings import findings_of


@pytest.fixture
def checked(tmp_path):
    def check(*rows, **options):
        (tmp_path / "a.csv").write_text("\n".join(rows), encoding="utf-8")
        return check_cases(tmp_path / "a.csv", **options)

    return check


def staged(check):
    return [[item.text for item in stage.evidence] for stage in check.cases[0].stages]


def test_days_are_the_stages_though_there_are_kinds(checked):
    rows = [
        "id,date,type,text",
        "1,2024-01-09,lab,Hb 60",
        "1,2024-01-01,history,Pain",
        "1,2024-01-01,lab,Hb 140",
    ]

    assert staged(checked(*rows)) == [["Pain", "Hb 140"], ["Hb 60"]]
    assert staged(checked(rows[0], *rows[2:])) == [["Pain"], ["Hb 140"]]


@pytest.mark.parametrize(
    ("headings", "cells", "remark"),
    [
        ("reference", "3.5-5.0", "reference 3.5-5.0"),
        ("ref_range,flag", "3.5-5.0,H", "H; reference 3.5-5.0"),
        ("ref_range_lower,ref_range_upper", "3.5,5.0", "reference 3.5-5.0"),
        ("ref_range_lower,ref_range_upper", ",5.0", "reference <5.0"),
    ],
)
def test_a_value_keeps_its_range_and_flag(checked, headings, cells, remark):
    check = checked(f"id,label,value,unit,{headings},diagnosis", f"1,Potassium,5.2,mmol/L,{cells},Gout")

    assert (staged(check), check.cases[0].reference) == ([[f"Potassium: 5.2 mmol/L ({remark})"]], "Gout")
    assert [one["label"] for one in findings_of(check.cases[0])] == ["Hyperkalemia"]


def test_a_column_can_be_added_to_rows_of_results(checked):
    check = checked("id,test,value,remark", "1,K,6,haemolysed", "1,Na,140,", stages={"tests+": "remark"})

    assert staged(check) == [["remark: haemolysed", "K: 6", "Na: 140"]]


def test_notes_by_date_lose_the_discharge_summary(checked):
    check = checked(
        "encounter_id,note_date,note_type,note_text",
        "1,2024-01-05,D/C Summary,He had gout.",
        "1,2024-01-04,Progress,Toe still hot.",
        "1,2024-01-03,ED Note,Hot toe.",
    )

    assert staged(check) == [["Hot toe."], ["Toe still hot."]]


def test_a_row_for_each_visit_is_read_with_the_flag_that_the_error_gives(checked):
    rows = ["id,date,Hb,CRP,diagnosis", "1,2024-01-03,95,40,Gout", "1,2024-01-01,90,,Gout"]
    with pytest.raises(InputError, match='--column "stage=date"'):
        checked(*rows)

    assert staged(checked(*rows, columns={"stage": "date"})) == [["Hb: 90"], ["CRP: 40", "Hb: 95"]]


def test_days_out_of_order_among_other_names_are_doubted(checked):
    check = checked("id,day,text", "1,Day 10,Red", "1,Day 2,Fever", "1,Admission,Pain")

    assert "unsure_order" in [doubt.kind for doubt in check.doubts]
