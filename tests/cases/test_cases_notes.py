"""Cases from notes."""

import random

import pytest

from expert_router.cases import check_cases, load_cases
from expert_router.core.errors import InputError

SECTIONS = {"History": "Hot toe.", "Physical exam": "Red.", "Labs": "Urate 600.", "Diagnosis": "Gout"}
STYLES = [
    *(
        "# {}\n{}",
        "## {}\n\n{}\n",
        "### {}:\n{}",
        "{}\n-----\n{}\n",
        "**{}**\n{}",
        "**{}:** {}",
        "**{}**: {}",
    ),
    *("{}: {}", "{}:\n{}", "{}\n{}\n", "1. {}\n{}", "- {}: {}", "== {} ==\n{}", "[{}]\n{}", "{} - {}"),
]


def outline(case):
    return {stage.name: [item.text for item in stage.evidence] for stage in case.stages}


@pytest.fixture
def note(tmp_path):
    def write(text, name="007.md"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["007.md", "007.txt"])
@pytest.mark.parametrize("spell", [str, str.upper])
@pytest.mark.parametrize("style", STYLES)
def test_every_style_of_heading_reads_alike(note, style, spell, name):
    text = "\n".join(style.format(spell(heading), body) for heading, body in SECTIONS.items())
    [case] = load_cases(note(text, name))
    assert (case.id, case.reference) == ("007", "Gout")
    assert outline(case) == {"history": ["Hot toe."], "examination": ["Red."], "tests": ["Urate 600."]}


@pytest.mark.parametrize(
    ("text", "expected", "left_out"),
    [
        ("A man with a cough.\nNo fever.", {"history": ["A man with a cough.\nNo fever."]}, ""),
        ("# SECRET in a child\nBarks.\n## Exam\nb", {"history": ["Barks."], "examination": ["b"]}, "title"),
        ("# A history of SECRET\n## Exam\nb", {"examination": ["b"]}, "title"),
        ("Exam:\nChest: clear\nAbdomen:\nsoft", {"examination": ["Chest: clear\nAbdomen:\nsoft"]}, ""),
        ("## Exam\n### Skin\nRash.", {"examination": ["Skin\nRash."]}, ""),
        ("## History\nDay 1: a\nDay 2: b", {"history": ["Day 1: a\nDay 2: b"]}, ""),
        ("## Day 2\n### Labs\nb\n## Day 1\na", {"day 1": ["a"], "day 2": ["b"]}, ""),
        (
            "HPI: a\nCT: normal\nPMH: none",
            {"history": ["a", "Past medical history: none"], "tests": ["CT: normal"]},
            "",
        ),
        ("## History\na\n## Billing\nSECRET", {"history": ["a"]}, "Ignored 'Billing'"),
        ("## Imaging\na\nIMPRESSION: SECRET\nSECRET\n## Labs\nb", {"tests": ["a", "b"]}, "IMPRESSION"),
        ("HPI: a\nPlan:\nLabs: for SECRET\nImaging: SECRET", {"history": ["a"]}, "Plan"),
        ("## HPI\na\n## Assessment\n### Imaging\nSECRET", {"history": ["a"]}, "Assessment"),
        ("Diagnosis:\nCroup\nSECRET\nHPI: a", {"history": ["a"]}, "after its first line"),
        ("HPI: a\n**Working diagnosis** SECRET", {"history": ["a"]}, "Working diagnosis"),
        ("Labs: Na 130\nReference: 135-145", {"tests": ["Na 130\nReference: 135-145"]}, ""),
        ("# A late diagnosis of SECRET\n## HPI\na\n## References\nSECRET", {"history": ["a"]}, "References"),
        ("HPI: a <!-- SECRET -->", {"history": ["a"]}, "comments"),
        (
            "HPI: He came for\nan assessment\nof cough.",
            {"history": ["He came for\nan assessment\nof cough."]},
            "",
        ),
        (
            "Exam:\nNo discharge\nDischarge: none\nRed.",
            {"examination": ["No discharge\nDischarge: none\nRed."]},
            "",
        ),
        ("Exam:\nGeneral assessment: ill\nRed.", {"examination": ["General assessment: ill\nRed."]}, ""),
        (
            "HPI: a\nFamily history: gout - diagnosed late",
            {"history": ["a", "Family history: gout - diagnosed late"]},
            "",
        ),
        (
            "HPI:\nDiagnosed with asthma - 2019\nCough.",
            {"history": ["Diagnosed with asthma - 2019\nCough."]},
            "",
        ),
    ],
)
def test_what_is_evidence(note, text, expected, left_out):
    check = check_cases(note(text))
    assert outline(check.cases[0]) == expected
    omissions = " ".join(doubt.message for doubt in check.doubts if doubt.kind in ("withheld", "ignored"))
    assert left_out in omissions if left_out else not omissions


def test_a_discharge_summary(note):
    text = (
        "ADMISSION EXAM:\na\nDISCHARGE EXAM:\nWell.\nPertinent Results:\nb\nBrief Hospital Course:\nCured.\n"
        "Discharge Diagnosis:\nPrimary:\n1. Gout\nSecondary: asthma"
    )
    [case] = check_cases(note(text, "summary.txt")).cases
    assert (outline(case), case.reference) == ({"examination": ["a"], "tests": ["b"]}, "Gout")


def test_front_matter_gives_the_fields(note):
    with pytest.warns(UserWarning, match="withheld 'title'"):
        [case] = load_cases(note("---\nid: 010\ntitle: Croup\ndiagnosis: Croup\nsplit: test\n---\nBarks."))
    assert (case.id, case.reference, case.split, outline(case)) == (
        "010",
        "Croup",
        "test",
        {"history": ["Barks."]},
    )


def test_a_folders_notes_share_their_stages(note, tmp_path):
    for name, text in {
        "10.txt": "Labs: b",
        "2.md": "HPI: a",
        "README.md": "Ours.",
        ".hidden.md": "c",
    }.items():
        note(text, name)
    with pytest.warns(UserWarning, match="ignored 'README.md'"):
        cases = load_cases(tmp_path)
    assert [(case.id, outline(case)) for case in cases] == [
        ("2", {"history": ["a"], "tests": []}),
        ("10", {"history": [], "tests": ["b"]}),
    ]


def test_headings_can_be_named(note):
    path = note("# Ward\nb\n# Arrival\na\n# Labs\nc\n# Impression\nGout")
    with pytest.warns(UserWarning, match="ignored 'Labs'"):
        [case] = load_cases(path, stages=["arrival", "ward"], columns={"reference": "impression"})
    assert (list(outline(case).items()), case.reference) == ([("arrival", ["a"]), ("ward", ["b"])], "Gout")


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({}, {}, "holds no notes"),
        ({"a.md": "# Diagnosis\nGout"}, {}, r"a\.md: .*no evidence"),
        (
            {"a.md": "Cough.", "b.md": "---\nid: a\n---\nCough."},
            {},
            r"b\.md: id: 'a' is already used by .*a\.md",
        ),
        ({"a.md": "Cough."}, {"stages": ["Ward"]}, "under the heading 'Ward'"),
    ],
)
def test_a_folder_that_cannot_be_read_is_refused(note, tmp_path, files, options, message):
    for name, text in files.items():
        note(text, name)
    with pytest.raises(InputError, match=message):
        load_cases(tmp_path, **options)


@pytest.mark.parametrize("seed", range(30))
def test_no_order_of_sections_lets_an_answer_in_or_loses_evidence(note, seed):
    luck = random.Random(seed)
    sections = [
        *SECTIONS.items(),
        ("Impression", "Gout."),
        ("Assessment and Plan", "Gout."),
        ("ICD-10", "Gout"),
    ]
    luck.shuffle(sections)
    style = luck.choice(STYLES)
    [case] = check_cases(note("\n".join(style.format(*section) for section in sections))).cases
    assert outline(case) == {"history": ["Hot toe."], "examination": ["Red."], "tests": ["Urate 600."]}
