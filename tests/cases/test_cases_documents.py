"""Cases from Word and PDF files."""

import random
import shutil
import zipfile
from pathlib import Path

import docx
import pytest
from checked_cases import texts
from made_documents import (
    at,
    bold,
    cell,
    heading,
    lines,
    paragraph,
    pdf_object,
    pdf_writer,
    picture,
    run,
    save_pdf,
    save_word,
    table,
)
from pypdf.generic import RectangleObject, TextStringObject

from expert_router.cases import check_cases
from expert_router.core.errors import InputError

INPUTS = Path(__file__).with_name("inputs")
BOARD = "Adenocarcinoma of the right lung, cT2a N2 M0, stage IIIA"


def doubts(check):
    return " ".join(doubt.message for doubt in check.doubts)


@pytest.fixture
def word(tmp_path):
    return lambda *blocks: check_cases(save_word(tmp_path / "a.docx", *blocks))


@pytest.fixture
def pdf(tmp_path):
    return lambda *pages: check_cases(save_pdf(tmp_path / "a.pdf", *pages))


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
    assert {"withheld", "unsure_reference"} <= {doubt.kind for doubt in check.doubts}


def test_files_of_one_name_keep_their_endings_as_ids(tmp_path):
    for name in ("board.txt", "board.docx", "board.pdf", "soap.txt"):
        shutil.copy(INPUTS / name, tmp_path)
    (tmp_path / "letter.doc").touch()
    check = check_cases(tmp_path)
    assert [case.id for case in check.cases] == ["board.docx", "board.pdf", "board.txt", "soap"]
    assert [len(doubt.case_ids) for doubt in check.doubts if doubt.kind == "same_name"] == [3]
    assert "'letter.doc': a .doc, .rtf or .odt file cannot be read" in doubts(check)


SECTIONS = {"History": "Hot toe.", "Examination": "Red.", "Labs": "Urate 600.", "MDT decision": "Gout. Rest."}
WORD_LAYOUTS = {
    "styles": lambda pairs: [heading(name) + paragraph(text) for name, text in pairs],
    "bold lines": lambda pairs: [paragraph(bold(name)) + paragraph(text) for name, text in pairs],
    "bold run-in": lambda pairs: [paragraph(bold(name), f" {text}") for name, text in pairs],
    "bold with a stop": lambda pairs: [paragraph(bold(f"{name}. "), text) for name, text in pairs],
    "split runs": lambda pairs: [paragraph(bold(n[:2]), bold(n[2:]), f": {text}") for n, text in pairs],
    "line breaks": lambda pairs: [
        paragraph(*(bold(n) + "<w:r><w:br/></w:r>" + run(t) + "<w:r><w:br/></w:r>" for n, t in pairs))
    ],
    "tabs": lambda pairs: [paragraph(name, "<w:r><w:tab/></w:r>", text) for name, text in pairs],
    "proforma": lambda pairs: [table(*pairs)],
    "proforma with a header": lambda pairs: [table(("Field", "Details"), *pairs)],
    "proforma with hints": lambda pairs: [table(*((f"{name} (please type):", text) for name, text in pairs))],
    "two fields a row": lambda pairs: [table((*pairs[0], *pairs[1]), (*pairs[2], *pairs[3]))],
    "banners": lambda pairs: [table(*([cell(t, '<w:gridSpan w:val="2"/>')] for pair in pairs for t in pair))],
    "columns": lambda pairs: [table(*zip(*pairs, strict=True))],
    "labelled cells": lambda pairs: [
        table([paragraph(bold(name)) + paragraph(text) for name, text in pairs])
    ],
    "a frame": lambda pairs: [table([table(*pairs) + paragraph("")])],
    "content controls": lambda pairs: [
        f"<w:sdt><w:sdtContent>{heading(name)}{paragraph(text)}</w:sdtContent></w:sdt>"
        for name, text in pairs
    ],
}


@pytest.mark.parametrize("layout", WORD_LAYOUTS)
@pytest.mark.parametrize("seed", range(4))
def test_every_layout_in_word_reads_alike_in_any_order(word, layout, seed):
    pairs = random.Random(seed).sample(list(SECTIONS.items()), 4) if seed else list(SECTIONS.items())
    check = word(*WORD_LAYOUTS[layout](pairs))
    assert (texts(check), check.cases[0].reference) == (["Hot toe.", "Red.", "Urate 600."], "Gout")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [("Test", "Result", "Units", "Reference range", "Flag"), ("K", "2.8", "mmol/L", "3.5-5.0", "L")],
            "K: 2.8 mmol/L (reference 3.5-5.0; L)",
        ),
        ([("Test", "Result"), ("HIV", "-"), ("Urinalysis", "normal")], "HIV: -\nUrinalysis: normal"),
        ([("Date", "Test", "Value"), ("1 May", "Hb", "9")], "Hb: 9 (Date 1 May)"),
        ([("Test", "1 May", "2 May", "Unit"), ("Hb", "99", "", "g/L")], "Hb: 99 g/L (1 May)"),
        ([("", "1 May", "2 May"), ("Hb", "99", "91")], "Hb: 99 (1 May), 91 (2 May)"),
        ([("Date", "Hb", "CRP"), ("1 May", "99", "80")], "1 May: Hb 99, CRP 80"),
        ([("Na", "128", "mmol/L"), ("K", "4", "mmol/L")], "Na: 128 mmol/L\nK: 4 mmol/L"),
        ([("Na", "128", "K", "4")], "Na: 128\nK: 4"),
        ([("Test", "Result") * 2, ("Na", "128", "K", "4")], "Na: 128\nK: 4"),
        ([("Test", "Result", "Conclusion"), ("Na", "128", "SECRET"), ("K", "4", "")], "Na: 128\nK: 4"),
        ([("Test", "Result"), ("Na", "128"), ("Diagnosis", "SECRET")], "Na: 128"),
        (
            [
                ("Test", "Value", "Unit"),
                ("Na", "128", cell("mmol/L", '<w:vMerge w:val="restart"/>')),
                ("K", "4", cell("", "<w:vMerge/>")),
            ],
            "Na: 128 mmol/L\nK: 4 mmol/L",
        ),
        (
            [("WBC", paragraph("12 x10", run("9", '<w:vertAlign w:val="superscript"/>'), "/L"))],
            "WBC: 12 x10^9/L",
        ),
        ([("Urate", paragraph("600 ", '<w:r><w:sym w:char="F06D"/></w:r>', "mol/L"))], "Urate: 600 µmol/L"),
    ],
)
def test_a_table_of_results_becomes_a_line_for_each(word, rows, expected):
    assert texts(word(heading("Labs"), table(*rows))) == [expected]


def test_a_proforma(word):
    check = word(
        paragraph("Lung MDT outcome", style="Title"),
        table(
            ("Name", "Jane Doe"),
            ("Working diagnosis", ""),
            ("History", paragraph("Cough.") + paragraph("No fever", style="ListBullet")),
            ("Bloods", table(("Test", "Value", "Unit"), ("Na", "128", "mmol/L")) + paragraph("")),
            ("Imaging", paragraph("A mass.") + paragraph("Impression: SECRET")),
            ("Side", "Right"),
            ("MDT decision", paragraph("Lung cancer.") + paragraph("Imaging: SECRET")),
            ("Trial", "SECRET"),
        ),
    )
    assert texts(check) == [
        "Name: Jane Doe",
        "Cough.\n- No fever",
        "Na: 128 mmol/L",
        "A mass.",
        "Side: Right",
    ]
    assert check.cases[0].reference == "Lung cancer"
    assert all(name in doubts(check) for name in ("'Trial'", "'Impression'", "'the title'"))


def test_a_table_wider_than_word_allows_is_refused(word):
    with pytest.raises(InputError, match="over 63 columns"):
        word(table(("Test", "Value") * 1000, ("Na", "128") * 1000))


def test_a_value_that_is_also_a_heading_does_not_make_a_header(word):
    check = word(table(("Imaging", "Ultrasound"), ("Diagnosis", "Gallstones")))
    assert (texts(check), check.cases[0].reference) == (["Ultrasound"], "Gallstones")


def test_a_list_of_patients_is_doubted(word):
    rows = [
        ("History", "Imaging", "MDT decision"),
        ("Cough.", "A mass.", "Cancer"),
        ("Pain.", "Clear.", "Gout"),
    ]
    assert "several_cases" in {doubt.kind for doubt in word(table(*rows)).doubts}


@pytest.mark.parametrize(
    ("unseen", "name"),
    [
        ("<w:del><w:r><w:delText>SECRET</w:delText></w:r></w:del>", "tracked deletions"),
        (f"<w:moveFrom>{run('SECRET')}</w:moveFrom>", "tracked deletions"),
        (run("SECRET", "<w:vanish/>"), "hidden text"),
        (run("SECRET", "<w:strike/>"), "struck-out text"),
        ('<w:r><w:commentReference w:id="0"/></w:r>', "comments"),
        ('<w:r><w:footnoteReference w:id="2"/></w:r>', "footnotes"),
        (
            f""
            f""
            f""
            f""
            f""
            f""
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent></w:sdt>",
            "unfilled",
        ),
    ],
)
def test_what_a_reader_would_not_see_is_left_out_by_name(word, unseen, name):
    check = word(paragraph("Hot ", unseen, f"<w:ins>{run('toe')}</w:ins>", run(".", '<w:vanish w:val="0"/>')))
    assert texts(check) == ["Hot toe."] and name in doubts(check)


def test_a_text_box_is_read_once(word):
    box = f"<w:pict><w:txbxContent>{paragraph('Allergies: penicillin')}</w:txbxContent></w:pict>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    both = f"<mc:AlternateContent>{both}</mc:AlternateContent>"
    assert texts(word(paragraph("Hot toe.", f"<w:r>{both}</w:r>"))) == ["Hot toe.", "Allergies: penicillin"]


def test_headers_comments_and_pictures_are_named(tmp_path):
    document = docx.Document()
    document.add_comment(document.add_paragraph("Hot toe.").runs, text="SECRET")
    document.sections[0].header.paragraphs[0].text = "SECRET"
    document.add_picture(str(INPUTS / "slide.tiff"))
    document.save(tmp_path / "a.docx")
    check = check_cases(tmp_path / "a.docx")
    assert texts(check) == ["Hot toe."]
    assert all(name in doubts(check) for name in ("comments", "page headers and footers", "pictures"))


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
    assert "page headers and footers" in doubts(check) and "watermarks" in doubts(check)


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
    assert texts(check) == ["A barking cough since last night."] and "the title" in doubts(check)


def test_text_recognised_from_a_scan_is_read_with_a_doubt(pdf):
    check = pdf(picture(600, 800) + "3 Tr " + at(70, 100, "Cough."))
    assert texts(check) == ["Cough."] and "scanned" in {doubt.kind for doubt in check.doubts}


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
    assert "damaged" not in {doubt.kind for doubt in check_cases(path).doubts}
    before, _, after = path.read_bytes().rpartition(b"\nstream")
    path.write_bytes(before + b"\nstreak" + after)
    check = check_cases(path)
    assert texts(check) == ["Cough."] and "damaged" in {doubt.kind for doubt in check.doubts}


@pytest.mark.parametrize("cipher", ["RC4-128", "AES-256"])
def test_a_pdf_is_refused_only_if_it_needs_a_password(tmp_path, cipher):
    for name, password in {"open.pdf": "", "locked.pdf": "word"}.items():
        writer = pdf_writer(at(70, 100, "Cough."))
        writer.encrypt(password, "owner", algorithm=cipher)
        writer.write(tmp_path / name)
    assert texts(check_cases(tmp_path / "open.pdf")) == ["Cough."]
    with pytest.raises(InputError, match=r"locked\.pdf is encrypted"):
        check_cases(tmp_path)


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
