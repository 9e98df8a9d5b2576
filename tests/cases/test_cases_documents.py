"""What holds for Word and PDF files alike: names, damage and limits."""

import random
import shutil
import zipfile

import pytest
from checked_cases import INPUTS, kinds, messages, texts

from expert_router.cases import check_cases
from expert_router.core.errors import InputError

BOARD = "Adenocarcinoma of the right lung, cT2a N2 M0, stage IIIA"


@pytest.mark.parametrize("name", ["board.txt", "board.docx", "board.pdf"])
def test_a_board_report_reads_alike_in_every_format(name):
    check = check_cases(INPUTS / name)
    assert (check.cases[0].id, check.cases[0].reference) == ("board", BOARD)
    assert texts(check) == [
        "Jane Doe, DOB 01.01.1960, MRN 0000001, tel 07700 900000. Cough and weight loss for three months.",
        *["Na: 128 mmol/L"] * (name == "board.docx"),
        "A 4 cm spiculated mass in the right upper lobe. No distant disease.",
        "TTF-1 positive malignant glands. EGFR exon 19 deletion.",
    ]
    assert {"withheld", "unsure_reference"} <= kinds(check)


def test_files_of_one_name_keep_their_endings_as_ids(tmp_path):
    for name in ("board.txt", "board.docx", "board.pdf", "soap.txt"):
        shutil.copy(INPUTS / name, tmp_path)
    (tmp_path / "letter.doc").touch()
    check = check_cases(tmp_path)
    assert [case.id for case in check.cases] == ["board.docx", "board.pdf", "board.txt", "soap"]
    assert [len(doubt.case_ids) for doubt in check.doubts if doubt.kind == "same_name"] == [3]
    assert "'letter.doc': a .doc, .rtf or .odt file cannot be read" in messages(check)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", b"\xd0\xcf\x11\xe0", "has a password"),
        ("a.docx", b"History: cough", "is not a Word file"),
        ("a.pdf", b"History: cough", "is not a PDF file"),
        ("a.pdf", b"", "damaged"),
        *((f"a.{ending}", b"", r"Save it as \.docx") for ending in ("doc", "RTF", "odt")),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_remedy(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    for source in (tmp_path / name, tmp_path):
        with pytest.raises(InputError, match=f"{name}.*{message}"):
            check_cases(source)


def test_a_file_over_a_limit_is_refused_unread(tmp_path):
    with zipfile.ZipFile(tmp_path / "packed.docx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("word/document.xml", " " * 31 * 2**20)
    with (tmp_path / "large.pdf").open("wb") as large:
        large.truncate(101 * 2**20)
    for name, limit in {"packed.docx": "30 MiB", "large.pdf": "100 MiB"}.items():
        with pytest.raises(InputError, match=f"limit of {limit}"):
            check_cases(tmp_path / name)


@pytest.mark.parametrize("name", ["board.docx", "board.pdf"])
@pytest.mark.parametrize("seed", range(15))
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name, seed):
    luck, content = random.Random(seed), bytearray((INPUTS / name).read_bytes())
    for _ in range(luck.randint(1, 4)):
        start = luck.randrange(len(content))
        content[start : start + luck.randint(0, 3)] = luck.randbytes(luck.randint(0, 3))
    (tmp_path / name).write_bytes(content)
    try:
        assert "Chemoradiotherapy" not in " ".join(texts(check_cases(tmp_path / name)))
    except InputError as error:
        assert name in str(error)
