"""The values that a piece of evidence carries are read as they were written."""

import json

import pytest

from expert_router import InputError, load_cases

DATA = {
    "serum_Na": 118,
    "na": -1.5,
    "CD4+": [3.0, {"On drip": False}],
    "bed": "010",
    "age": "7",
    "pain": "no",
}
RECORD = {"id": "007", "Stages": [{"evidence": [{"Text": "118", "Data": DATA}]}]}
YAML = """
id: 007
stages:
  - evidence:
      - text: 118
        data: {serum_Na: 118, na: -1.5, CD4+: [3.0, {On drip: false}], bed: 010, age: "7", pain: no}
"""


@pytest.mark.parametrize(("name", "text"), [("a.json", json.dumps(RECORD)), ("a.yaml", YAML)])
def test_keys_and_kinds_of_value_are_kept(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    [case] = load_cases(tmp_path / name)

    assert repr(case.stages[0].evidence[0].data) == repr(DATA)
    assert [case] == load_cases([RECORD])


def test_data_without_words_is_refused_and_not_dropped():
    with pytest.raises(InputError, match="needs a text too"):
        load_cases([{"id": "1", "stages": [["Confused.", {"data": {"sodium": 118}}]]}])
