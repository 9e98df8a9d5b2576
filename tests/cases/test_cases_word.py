"""Cases from Word files."""

import random

import docx
import pytest
from checked_cases import INPUTS, kinds, messages, texts
from made_documents import (
    bold,
    cell,
    heading,
    paragraph,
    run,
    save_word,
    table,
)

from expert_router.cases import check_cases
from expert_router.core.errors import InputError


@pytest.fixture
def word(tmp_path):
    return lambda *blocks: check_cases(save_word(tmp_path / "a.docx", *blocks))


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
    assert all(name in messages(check) for name in ("'Trial'", "'Impression'", "'the title'"))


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
    assert "several_cases" in kinds(word(table(*rows)))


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
            f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Click')}</w:sdtContent></w:sdt>",
            "unfilled",
        ),
    ],
)
def test_what_a_reader_would_not_see_is_left_out_by_name(word, unseen, name):
    check = word(paragraph("Hot ", unseen, f"<w:ins>{run('toe')}</w:ins>", run(".", '<w:vanish w:val="0"/>')))
    assert texts(check) == ["Hot toe."] and name in messages(check)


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
    assert all(name in messages(check) for name in ("comments", "page headers and footers", "pictures"))


def labelled(**sections):
    return [paragraph(bold(f"{name.replace('_', ' ')}:"), f" {text}") for name, text in sections.items()]


def test_a_biopsy_after_the_examination_is_a_test(word):
    check = word(*labelled(History="A lump.", Examination="Firm.", Core_bx="Single files.", Dx="Gout"))
    stages = {stage.name: [item.text for item in stage.evidence] for stage in check.cases[0].stages}
    assert stages == {"history": ["A lump."], "examination": ["Firm."], "tests": ["Core bx: Single files."]}
    assert "merged_label" not in kinds(check)


def test_an_unknown_bold_label_is_named_with_the_section_that_took_it(tmp_path):
    blocks = labelled(History="A lump.", Examination="Firm.", Elastogram="Stiff.", Dx="Gout")
    path = save_word(tmp_path / "a.docx", *blocks)
    assert "'Elastogram' under 'Examination'" in messages(check_cases(path))

    moved = check_cases(path, stages={"tests+": "Elastogram"})
    assert "merged_label" not in kinds(moved)
    assert moved.cases[0].stages[-1].evidence[0].text == "Elastogram: Stiff."


def test_what_the_board_felt_is_its_conclusion_and_not_evidence(word):
    check = word(*labelled(History="Hot toe.", Labs="Urate 600. The board felt that this represents gout."))
    assert texts(check) == ["Hot toe.", "Urate 600."]
    assert check.cases[0].reference == "gout"
