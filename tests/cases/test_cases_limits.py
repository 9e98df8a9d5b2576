"""Input past a limit is refused, for cases and for pairs."""

import json
import zipfile

import pytest

from expert_router.cases import load_cases
from expert_router.core.errors import InputError
from expert_router.eval.pairs import read_pairs

DOUBLING = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
DEEPENING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))
FILES = {
    "doubling.yaml": (DOUBLING, "aliases written out"),
    "long.yaml": (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]", "aliases written out"),
    "deepening.yaml": (DEEPENING, "limit of 50 levels"),
    "cycle.yaml": ("a: &a [*a]", "inside its own value"),
    "deep.yaml": ("- " * 100_000, "limit of 50 levels"),
    "code.yaml": ("a: !!python/name:os.getcwd", "not valid YAML"),
    "tagged.yaml": ("a: !!int ", "not valid YAML"),
    "deep.json": ('{"a":' * 60 + "1" + "}" * 60, "limit of 50 levels"),
    "cell.csv": ("prediction,reference,text\na,b," + "x" * 1_000_001, "limit of 1,000,000 characters"),
    "reference.csv": ("prediction,text,reference\na,b," + "x" * 50_001, "limit of 50,000"),
}


@pytest.mark.parametrize("read", [load_cases, read_pairs])
@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(tmp_path, read, name):
    content, message = FILES[name]
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path / name)


@pytest.mark.parametrize("name", ["cases.csv", "cases.yaml", "note.md", "cases.json"])
def test_a_large_file_is_refused_unread(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(2**28 + 1)
    with pytest.raises(InputError, match="limit of 256 MiB"):
        load_cases(tmp_path / name)


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path):
    with zipfile.ZipFile(tmp_path / "cases.xlsx", "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.infolist()[0].file_size = 2**29
    with pytest.raises(InputError, match="unpacks to over the limit"):
        load_cases(tmp_path / "cases.xlsx")


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        (["a"] * 501, "501 stages are over the limit of 500"),
        ([["a"] * 10_001], "pieces of evidence are over the limit of 10,000"),
        (["a" * 600_000] * 2, "characters of evidence are over the limit of 1,000,000"),
    ],
)
def test_a_case_past_a_limit(tmp_path, stages, message):
    (tmp_path / "cases.jsonl").write_text(json.dumps({"id": 1, "stages": stages}))
    with pytest.raises(InputError, match=f"line 1: stages: .*{message}"):
        load_cases(tmp_path / "cases.jsonl")


def test_a_dict_that_holds_itself():
    record = {"id": 1}
    record["history"] = record
    with pytest.raises(InputError, match="limit of 50 levels"):
        load_cases(record)


def test_ordinary_aliases_are_read(tmp_path):
    (tmp_path / "cases.yaml").write_text("- &a {id: 01, history: Cough.}\n- {<<: *a, id: 02}\n")
    first, second = load_cases(tmp_path / "cases.yaml")
    assert (second.id, second.stages) == ("02", first.stages)
