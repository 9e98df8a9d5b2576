"""Cases from PDF files."""

import pytest
from checked_cases import kinds, messages, texts
from made_documents import (
    at,
    lines,
    pdf_object,
    pdf_writer,
    picture,
    save_pdf,
)
from pypdf.generic import RectangleObject, TextStringObject

from expert_router.cases import check_cases
from expert_router.core.errors import InputError


@pytest.fixture
def pdf(tmp_path):
    return lambda *pages: check_cases(save_pdf(tmp_path / "a.pdf", *pages))


def test_wrapped_lines_and_ligatures_in_a_pdf_are_joined(pdf):
    wrapped = lines(
        112, "He has had a cough for three months, with a well-", "defined ache in the shoulder and no", x=70
    )
    check = pdf(at(70, 100, "History", "Bold") + wrapped + at(70, 136, "®brosis.", "Standard"))
    assert texts(check) == [
        "He has had a cough for three months, with a well-defined ache in the shoulder and no fibrosis."
    ]


def test_short_lines_in_a_pdf_stay_apart(pdf):
    check = pdf(lines(100, "Labs", "Na 128 mmol/L", "pH 7.2", "MDT decision", "SIADH"))
    assert (texts(check), check.cases[0].reference) == (["Na 128 mmol/L\npH 7.2"], "SIADH")


def test_headers_footers_and_watermarks_are_left_out_of_a_pdf(pdf):
    def page(number, body):
        stamp = "q .7 .7 -.7 .7 0 0 cm " + at(300, 700, "DRAFT") + "Q "
        return at(70, 30, "SECRET clinic") + body + stamp + at(70, 770, f"Doe, page {number} of 2")

    check = pdf(
        page(1, lines(100, "History:", "Cough.")), page(2, lines(100, "No fever.", "Diagnosis: Croup"))
    )
    assert (texts(check), check.cases[0].reference) == (["Cough.\nNo fever."], "Croup")
    assert "page headers and footers" in messages(check) and "watermarks" in messages(check)


def test_a_pdfs_table_keeps_its_empty_cells(pdf):
    rows = [
        ("Test", "Result", "Unit", "Range"),
        ("Na", "128", "mmol/L", "135-145"),
        ("INR", "1.1", "", "0.8-1.2"),
    ]
    cells = (at(70 + 90 * x, 100 + 16 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row))
    [stage] = pdf("".join(cells)).cases[0].stages
    assert stage.name == "tests"
    assert stage.evidence[0].text == "Na: 128 mmol/L (reference 135-145)\nINR: 1.1 (reference 0.8-1.2)"


@pytest.mark.parametrize("drop", [0, 6, 12], ids=["top", "middle", "bottom"])
@pytest.mark.parametrize("turn", ["", "0 1 -1 0 800 0 cm "], ids=["upright", "landscape"])
def test_a_pdfs_proforma_is_read_wherever_its_labels_stand(pdf, drop, turn):
    drawing = at(70, 300 + drop, "History") + lines(
        300, "A cough for three months and", "weight loss.", x=180
    )
    drawing += at(70, 330 + drop, "MDT decision") + lines(
        330, "Adenocarcinoma of the", "lung. Surgery.", x=180
    )
    check = pdf(turn + drawing)
    assert texts(check) == ["A cough for three months and weight loss."]
    assert check.cases[0].reference == "Adenocarcinoma of the lung"


def test_a_form_drawn_as_labels_and_then_values(pdf):
    labels = at(70, 100, "History") + at(70, 130, "Diagnosis")
    check = pdf(labels + at(180, 100, "Cough.") + at(180, 130, "Croup"))
    assert (texts(check), check.cases[0].reference) == (["Cough."], "Croup")


def test_a_tight_table_without_rules_keeps_its_cells(pdf):
    rows = [("Test", "Result", "Unit"), ("WBC", "7.1", "x10^9/L"), ("Na", "128", "mmol/L")]
    cells = (
        at(x, 130 + 14 * n, text)
        for n, row in enumerate(rows)
        for x, text in zip((70, 97, 130), row, strict=True)
    )
    check = pdf(at(70, 100, "He has had a bad cough for a week or so.") + "".join(cells))
    assert texts(check)[1] == "WBC: 7.1 x10^9/L\nNa: 128 mmol/L"


def test_a_row_that_does_not_fit_its_header_stays_as_written(pdf):
    header = at(70, 100, "Test Result") + at(200, 100, "Unit") + at(260, 100, "Range")
    row = at(70, 114, "Hb") + at(110, 114, "98") + at(200, 114, "g/L") + at(260, 114, "130-170")
    assert texts(pdf(header + row)) == ["Hb 98 g/L 130-170"]


def test_a_table_in_one_column_does_not_mix_with_the_other(pdf):
    left = lines(100, "History", *["He has coughed for a whole week."] * 8)
    table = "".join(
        at(320, y, name) + at(400, y, value) for y, name, value in [(112, "Na", "128"), (124, "K", "4")]
    )
    check = pdf(left + at(320, 100, "Labs") + table + lines(148, "Diagnosis", "Croup", x=320))
    assert texts(check)[1:] == ["Na: 128\nK: 4"] and texts(check)[0].count("coughed") == 8


def test_a_page_in_two_columns(pdf):
    left = lines(100, "History", "A cough for three months and", "weight loss.", "Examination", "Clubbing.")
    check = pdf(left + lines(100, "Imaging", "A mass.", "MDT decision", "Lung cancer.", x=320))
    assert texts(check) == ["A cough for three months and weight loss.", "Clubbing.", "A mass."]
    assert check.cases[0].reference == "Lung cancer"


def test_the_fields_of_a_filled_form_are_read(tmp_path):
    writer = pdf_writer(at(70, 100, "History") + at(70, 130, "Diagnosis"))
    for y, value in ((665, "Croup"), (695, "Cough.")):
        box = RectangleObject((180, y, 400, y + 18))
        writer.add_annotation(0, pdf_object(Subtype="/Widget", FT="/Tx", V=TextStringObject(value), Rect=box))
    writer.write(tmp_path / "a.pdf")
    check = check_cases(tmp_path / "a.pdf")
    assert (texts(check), check.cases[0].reference) == (["Cough."], "Croup")


def test_a_title_in_a_pdf_is_withheld(pdf):
    check = pdf(at(70, 100, "Croup in a child", size=18) + lines(130, "A barking cough since last night."))
    assert texts(check) == ["A barking cough since last night."] and "the title" in messages(check)


def test_text_recognised_from_a_scan_is_read_with_a_doubt(pdf):
    check = pdf(picture(600, 800) + "3 Tr " + at(70, 100, "Cough."))
    assert texts(check) == ["Cough."] and "scanned" in kinds(check)


@pytest.mark.parametrize(
    ("pages", "message"),
    [
        ([picture(600, 800)], "page 1: it is a scan.*OCR"),
        ([at(70, 100, "Cough."), picture(600, 800)], "page 2: it is a scan"),
        ([picture(600, 800) + at(70, 100, "Received by fax")], "page 1: it is a scan"),
        ([at(70, 100, "Cough.", "Unmapped")], "which letters"),
        ([""], "has no text"),
        ([""] * 201, "limit of 200 pages"),
        (["% " + "x" * 21 * 2**20], "limit of 20 MiB"),
    ],
    ids=range(7),
)
def test_a_pdf_without_text_to_read_is_refused(pdf, pages, message):
    with pytest.raises(InputError, match=rf"a\.pdf.*{message}"):
        pdf(*pages)


def test_a_pdf_that_lost_a_page_is_doubted(tmp_path):
    path = save_pdf(tmp_path / "a.pdf", at(70, 100, "Cough."), at(70, 200, "Fever."))
    assert "damaged" not in kinds(check_cases(path))
    before, _, after = path.read_bytes().rpartition(b"\nstream")
    path.write_bytes(before + b"\nstreak" + after)
    check = check_cases(path)
    assert texts(check) == ["Cough."] and "damaged" in kinds(check)


@pytest.mark.parametrize("cipher", ["RC4-128", "AES-256"])
def test_a_pdf_is_refused_only_if_it_needs_a_password(tmp_path, cipher):
    for name, password in {"open.pdf": "", "locked.pdf": "word"}.items():
        writer = pdf_writer(at(70, 100, "Cough."))
        writer.encrypt(password, "owner", algorithm=cipher)
        writer.write(tmp_path / name)
    assert texts(check_cases(tmp_path / "open.pdf")) == ["Cough."]
    with pytest.raises(InputError, match=r"locked\.pdf is encrypted"):
        check_cases(tmp_path)
