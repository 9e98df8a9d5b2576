"""Reading documents and solved cases as people keep them."""

import gzip
import hashlib
import json
import random
import sys
import zipfile
from pathlib import Path

import pytest
from ward_library import DOCUMENTS, KEEPER, SMELTER, WELDER, cited, hypotheses, save_documents, save_lines

from expert_router import Case, ExpertRouter, InputError, load_cases
from expert_router.files.downloads import PublicArchive, fetch
from expert_router.memory.library.medquad import read_medquad
from expert_router.memory.library.passages import passages_of

sys.path.append(str(Path(__file__).parents[1] / "cases"))
from made_documents import heading, lines, paragraph, picture, run, save_pdf, save_word

TEXT = DOCUMENTS["Psittacosis"]


def leading_citations(library):
    result = ExpertRouter(library=library, strategy="single").diagnose(KEEPER)
    return [
        (citation.id, citation.title) for citation in hypotheses(result)[result.diagnosis.lower()].citations
    ]


@pytest.mark.parametrize(
    ("name", "text", "title"),
    [
        ("psittacosis.txt", TEXT, "psittacosis"),
        ("sub/07.md", f"# Parrot fever\n\n## Diagnosis\n\n{TEXT}", "Parrot fever"),
        ("07.md", f"---\ntitle: 'Psittacosis'\nyear: 2020\n---\n{TEXT}", "Psittacosis"),
        ("07.txt", f"Psittacosis\r\n\r\n{TEXT}", "07"),
        ("ward_guide_to_psittacosis.txt", TEXT, "ward guide to psittacosis"),
        ("handbook.md", f"# Gout\n{DOCUMENTS['Gout']}\n# Psittacosis\n## Story\n{TEXT}", "handbook"),
        ("07.txt", f"{TEXT} Think of psittacosis, since psittacosis is treatable.", "07"),
    ],
)
def test_a_document_is_tied_to_its_disease_by_title_heading_or_mention(tmp_path, name, text, title):
    file = tmp_path / "papers" / name
    file.parent.mkdir(parents=True)
    file.write_text(text, encoding="utf-16")

    assert leading_citations(tmp_path / "papers") == [(f"papers:{name}", title)]


def test_word_and_pdf_are_read_and_a_page_without_text_is_named(tmp_path):
    save_word(tmp_path / "a.docx", heading("Psittacosis"), paragraph(run(TEXT)))
    save_pdf(tmp_path / "psittacosis.pdf", lines(700, *TEXT.split(". "), str(tmp_path)), picture(500, 700))
    (tmp_path / "slides.pptx").write_bytes(b"PK")

    with pytest.warns(UserWarning) as warned:
        found = leading_citations(tmp_path)

    assert {name.partition(":")[2] for name, _ in found} == {"a.docx", "psittacosis.pdf"}
    assert all(any(part in str(w.message) for w in warned) for part in ("'page 2'", "'slides.pptx'"))


@pytest.mark.parametrize(
    "record",
    [
        {"Title": "Psittacosis", "Abstract": TEXT},
        {"page_content": TEXT, "metadata": {"title": "Psittacosis"}},
        {"title": "Psittacosis", "sections": [{"heading": "Diagnosis", "text": TEXT}]},
        {"title": "Psittacosis", "sections": {"Story": [TEXT], "Treatment": None}},
    ],
)
def test_records_are_read_in_their_usual_shapes_and_packed(tmp_path, record):
    (tmp_path / "papers.jsonl.gz").write_bytes(gzip.compress(json.dumps(record | {"id": "x7"}).encode()))

    assert leading_citations(tmp_path / "papers.jsonl.gz") == [("papers:x7", "Psittacosis")]


def test_solved_cases_come_from_a_table_or_a_folder_of_notes(tmp_path):
    story = SMELTER.stages[0].evidence[0].text
    (tmp_path / "past.csv").write_text(
        f'id,history,diagnosis\n6,"{story}",Zinc fume fever\n8,A cough.,\n9,Tired.,Unknown\n'
    )
    (tmp_path / "notes" / "May").mkdir(parents=True)
    (tmp_path / "notes" / "May" / "7.txt").write_text(
        f"History:\n{story}\n\nFinal diagnosis:\nZinc fume fever\n"
    )

    with pytest.warns(UserWarning, match="leaves out '8', '9', whose references"):
        result = ExpertRouter(library=[tmp_path / "past.csv", tmp_path / "notes"]).diagnose(WELDER)

    assert {c.id for c in hypotheses(result)["zinc fume fever"].citations} == {"past:6", "notes:7"}
    with pytest.warns(UserWarning, match="No title or passage"):
        assert not cited(ExpertRouter(library=f"{tmp_path / 'notes'}:documents").diagnose(WELDER))


def test_a_file_that_cannot_be_read_is_named_at_every_use_and_the_rest_are_kept(tmp_path):
    (tmp_path / "psittacosis.txt").write_text(TEXT)
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.4 cut short")
    (tmp_path / "config.json").write_text('{"zoom": 2}')

    for _ in range(2):
        with pytest.warns(UserWarning, match=r"scan\.pdf"):
            assert len(leading_citations(tmp_path)) == 1


def test_an_abbreviation_is_spelt_out_by_its_own_text_or_by_another_reference(tmp_path):
    documents = {"Suspected RMSF pathway": "Tick bites.", "Managing KD": f"Kawasaki disease. {TEXT}"}
    by_text = ExpertRouter(library=save_documents(tmp_path / "papers.jsonl", documents)).diagnose(KEEPER)
    short, long = SMELTER.model_copy(update={"reference": "ZFF"}), WELDER.model_copy(update={"id": "past"})
    new = Case(id="new", stages=["A foundry apprentice is shivering and thirsty after pouring molten brass."])

    held = hypotheses(ExpertRouter(library=[short, long], strategy="single").diagnose(new))

    assert by_text.diagnosis == "Kawasaki disease"
    assert "zff" not in held
    assert held["zinc fume fever"].citations[0].id == "cases:smelter"


def test_a_half_of_a_set_can_be_named():
    dev, test = (load_cases("examples", split=half)[0] for half in ("dev", "test"))
    router = ExpertRouter(library="examples:dev")

    assert [len(router.diagnose(case).withheld) for case in (dev, test)] == [1, 0]


def test_two_sources_of_one_name_keep_their_ids_apart_and_a_repeat_counts_once(tmp_path):
    (tmp_path / "other").mkdir()
    one = save_documents(tmp_path / "papers.jsonl")
    other = save_documents(tmp_path / "other" / "papers.jsonl", {"Psittacosis": TEXT})

    assert sorted(leading_citations([one, other, one])) == [
        (f"papers{n}:1", "Psittacosis") for n in ("-2", "")
    ]


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (
            [{"title": "Gout", "text": "Toe."}, {"title": "Gout", "words": "Toe."}],
            "line 2: a document needs 'text'",
        ),
        ([{"title": "Gout", "text": "Toe."}, 7], "line 2: a document should be an object"),
        ([{"title": "Gout", "text": 7}], "line 1, text: should be text"),
        ([{"id": "a", "stages": ["A cough."]}], "none has a reference"),
        ([], "holds no document"),
    ],
)
def test_a_bad_source_is_refused_with_its_line_and_cause(tmp_path, records, cause):
    with pytest.raises(InputError, match=cause):
        ExpertRouter(library=save_lines(tmp_path / "papers.jsonl", records))


@pytest.mark.parametrize(
    ("name", "cause"), [("usmel", "Did you mean usmle"), (" ", "empty"), (7, "not from a int")]
)
def test_a_source_that_is_none_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        ExpertRouter(library=[name])


def test_passages_hold_all_but_the_headings_and_are_bounded():
    dice = random.Random(0)
    for _ in range(100):
        parts = dice.choices(
            ["word ", "x" * 900, ". ", "\n", "\n## Head\n", "C#", " " * 700], k=dice.randrange(60)
        )
        text = "".join(parts)
        passages = [text[passage.start : passage.end] for passage in passages_of(text)]
        body = [line for line in text.split("\n") if line != "## Head"]

        assert "".join("".join(passages).split()) == "".join("".join(body).split())
        assert all(len(passage) <= 1500 for passage in passages)


def test_an_archive_is_pinned_by_the_files_inside(tmp_path, monkeypatch):
    digest = hashlib.sha256(b"1_a/x.xml" + hashlib.sha256(b"<a/>").digest()).hexdigest()
    pinned = PublicArchive(
        folder="", name="a.zip", repository="o/p", commit="c", path="1_*/*.xml", sha256=digest
    )
    monkeypatch.setenv("EXPERT_ROUTER_DATA", str(tmp_path))

    def pack(content):
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            archive.writestr("p-c/10_b/y.xml", "not pinned")
            archive.writestr("p-c/1_a/x.xml", content)

    pack("<a/>")
    assert fetch(pinned) == tmp_path / "a.zip"
    pack("<b/>")
    with pytest.raises(InputError, match="not the pinned file"):
        fetch(pinned)


def test_the_public_libraries_are_read_whole(public_data):
    cases, pages = load_cases("usmle"), read_medquad()

    assert (len(cases), sum(case.split == "dev" for case in cases), len(pages)) == (2004, 1002, 5487)
    assert not [c.id for c in cases if "of the following" in c.stages[0].evidence[-1].text and c.flags]
    assert all(page.address.startswith("http") for page in pages)


def test_a_broken_json_file_among_documents_is_skipped(tmp_path):
    (tmp_path / "psittacosis.txt").write_text(TEXT)
    (tmp_path / "export.json").write_text('{"title": "Gout", "text": ')

    with pytest.warns(UserWarning, match=r"export\.json"):
        assert [title for _, title in leading_citations(tmp_path)] == ["psittacosis"]
