"""Files as people save them read like clean ones, or are refused with the cause."""

import gzip
import json

import pytest

from expert_router.cases import load_cases
from expert_router.core.errors import InputError
from expert_router.files import decoding

RECORDS = [
    {"id": "a", "reference": "Ménière disease", "stages": ["It’s 38 °C – “dizzy”."]},
    {"id": "b", "stages": ["Urate 600 µmol/L."]},
]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
CLEAN = "\n".join(LINES) + "\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="cases.jsonl"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_cases(path)

    return load


SAME = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "big-endian mark": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n \n" + "\n\n".join(LINES),
    "ctrl-z": CLEAN + "\x1a",
    "joined files": "".join(f"\ufeff{line}\n" for line in LINES),
    "commas": ",\n".join(LINES),
    "pretty objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "array": json.dumps(RECORDS),
    "pretty array": json.dumps(RECORDS, indent=4),
}


@pytest.mark.parametrize("name", ["cases.jsonl", "CASES.JSON"])
@pytest.mark.parametrize("form", SAME)
def test_reads_like_the_clean_file(load, form, name):
    assert load(SAME[form], name) == load(CLEAN)


def test_windows_1252_is_read_with_a_warning(load):
    with pytest.warns(UserWarning, match="Windows-1252"):
        assert load(CLEAN.encode("cp1252")) == load(CLEAN)


@pytest.mark.parametrize("separator", ["\u2028", "\u2029", "\x85"])
def test_unicode_line_separators_stay_inside_their_text(load, separator):
    [case] = load(f'{{"id": 1, "stages": ["one{separator}two"]}}')
    assert case.stages[0].evidence[0].text == f"one{separator}two"


REFUSED = {
    "holds no cases": " \n",
    "binary or compressed": gzip.compress(CLEAN.encode()),
    "NUL bytes": CLEAN + "\0\0\0",
    "line 2: not valid UTF-8.*mixed": LINES[0].encode() + b"\n" + LINES[1].encode("cp1252"),
    "line 1: not valid UTF-8": '{"id": 1, "stages": ["кашель"]}'.encode("cp1251"),
    "not valid UTF-16": CLEAN.encode("utf-16")[:-1],
    "line 2: .*cut short": CLEAN[:-9],
    "array from line 1 is never closed": "[" + LINES[0] + ",\n",
    "line 2: .*expected ','": f"[{CLEAN}]",
    "line 3: the key 'text' appears twice": CLEAN + '{"id": 3, "stages": [[{"text": "a", "text": "b"}]]}',
    "line 4: stages: is missing": f'[\n{LINES[0]},\n\n{{"id": 3}}]',
    "line 1: .*column 1 of line 3": '{\n"id": 1\n"stages": []}',
    "no comments": "// cases\n" + CLEAN,
    "Markdown fence": f"```json\n{CLEAN}```",
    "straight double quotes": str(RECORDS[0]),
    "comma": '{"id": 1, "stages": ["a",]}',
    "raw line break": '{"id": 1, "stages": ["a\nb"]}',
    "nested too deeply": "[" * 200_000,
}


@pytest.mark.parametrize("message", REFUSED)
def test_is_refused_with_the_cause(load, message):
    with pytest.raises(InputError, match=rf"cases\.jsonl.*{message}"):
        load(REFUSED[message])


def test_a_file_over_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="over the limit of 1 MiB"):
        load(CLEAN + " " * 2**20)


@pytest.mark.filterwarnings("ignore:.*Windows-1252")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text", ["Fièvre", "37°C ±0.5 µg ½ ×10³", "• Cough", "Met in a café", "Cough\x0cat 38 °C"]
)
def test_a_short_note_keeps_its_signs(load, text, encoding):
    [case] = load(text.encode(encoding), "note.txt")
    assert case.stages[0].evidence[0].text == text


def test_yaml_text_may_hold_a_tab(load):
    [case] = load("id: 1\nlabs: Na\t130\n", "case.yaml")
    assert case.stages[0].evidence[0].text == "Na\t130"
