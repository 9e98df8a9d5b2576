"""Notes on one line, SOAP notes, operation notes and board reports."""

import random
import string

import pytest
from checked_cases import INPUTS, kinds, texts

from expert_router.cases import check_cases
from expert_router.cases.loading import read_selection
from expert_router.cases.readers.answers import conclusion_heading_rank, looks_like_answer
from expert_router.cases.readers.loaded import LoadedCases
from expert_router.cases.readers.note_reference import diagnosis_in
from expert_router.cases.readers.note_text import split_note
from expert_router.cases.readers.options import ReadOptions
from expert_router.core.errors import InputError


@pytest.fixture
def checked(tmp_path):
    def check(text, name="a.txt", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return check_cases(tmp_path / name, **options)

    return check


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("soap.txt", ["hot toe since Monday", "red MTP, urate 600"]),
        (
            "run_on_note.txt",
            [
                "Chief complaint: Sore toe.",
                "A 60-year-old man woke with a hot toe.",
                "The first joint is red.",
            ],
        ),
    ],
)
def test_the_assessment_is_the_reference_with_a_doubt(name, expected):
    check = check_cases(INPUTS / name)
    assert (texts(check), check.cases[0].reference) == (expected, "Gout")
    assert kinds(check) == {"withheld", "unsure_reference"}


CONCLUSIONS = [
    *(
        "Assessment",
        "Assessment and Plan",
        "Assessment & Plan",
        "Impression/Plan",
        "A/P",
        "Impression",
        "Opinion",
    ),
    *("Impression and Recommendations", "MDT Decision", "Tumor Board Recommendation", "Consensus"),
    *("Summary of Discussion", "Outcome of the MDT", "Preoperative Diagnosis", "Postoperative Diagnoses"),
]


@pytest.mark.parametrize("seed", range(120))
def test_a_note_reads_alike_however_its_lines_were_joined(checked, seed):
    luck = random.Random(seed)
    spell = luck.choice([str, str.upper])
    colon, joint = luck.choice(
        [(": ", " "), (": , ", ","), (":,  ", ","), (":", "  "), (": ", "\n"), (": ", "\t")]
    )
    stop = luck.choice([".", ""]) if joint != "," else "."
    sections = [
        (luck.choice(["History of Present Illness", "HPI", "Subjective", "Indications"]), "a hot toe"),
        (luck.choice(["Physical Examination", "Exam", "Objective"]), "a red joint"),
        (luck.choice(["Laboratory Data", "Labs"]), "urate is high"),
        (luck.choice(CONCLUSIONS), luck.choice(["Gout", "1. Gout. 2. Asthma", "Gout. Start naproxen"])),
        (luck.choice(["Plan", "Treatment Plan", "Recommendations"]), "Naproxen for a week"),
    ]
    check = checked(joint.join(f"{spell(heading)}{colon}{text}{stop}" for heading, text in sections))
    assert [text.removeprefix("Indications: ") for text in texts(check)] == [
        t + stop for _, t in sections[:3]
    ]
    assert check.cases[0].reference.startswith("Gout") and "Asthma" not in check.cases[0].reference


@pytest.mark.parametrize(
    ("text", "expected", "reference"),
    [
        ("S: a. O: b, P: 80, BP 120/80. A: Gout. P: rest", ["a.", "b, P: 80, BP 120/80."], "Gout"),
        ("S: sore O: Hepatitis A: negative A: Gout P: 500 mg", ["sore", "Hepatitis A: negative"], "Gout"),
        ("S - sore\nO -\nT: 37\nP: 80\nA - Gout\nP - rest\nLabs: urate", ["sore", "T: 37\nP: 80"], "Gout"),
        ("## S\nsore\n## O\nred\n## A\nGout\n## P\nrest", ["sore", "red"], "Gout"),
        ("S) sore\nO) red\nA) Gout\nP) rest", ["sore", "red"], "Gout"),
        ("**S:** sore\n**O:** red\n**A/P:** 67 yo man with gout", ["sore", "red"], "gout"),
        ("Subjective: sore\nObjective: red\nA: Gout\nP: rest", ["sore", "red"], "Gout"),
        (
            "S: fell\nO:\nA: patent\nB: clear\nC: warm\nA: Sprain\nP: ice",
            ["fell", "A: patent\nB: clear\nC: warm"],
            "Sprain",
        ),
        ("HPI:\xa0,\xa0Pain.,ASSESSMENT\xa0AND\xa0PLAN:\xa0,Gout.", ["Pain."], "Gout"),
        ("\x1b[32mS: sore\x1b[0m\nO: red\nA: Gout", ["sore", "red"], "Gout"),
        ("HPI: Pain.\nHead and neck MDT outcome 03/05/2024: Lymphoma", ["Pain."], "Lymphoma"),
        ("HPI: Pain.\nDiagnosis and staging (TNM 8): Lymphoma", ["Pain."], "Lymphoma"),
        ("Reason for MDT discussion: A mass.", ["Reason for MDT discussion: A mass."], None),
        ("s: cough o: crackles a: pneumonia p: rest", ["cough", "crackles"], "pneumonia"),
        ("Subjective (S): sore\nObjective (O): red\nAssessment (A): Gout", ["sore", "red"], "Gout"),
        ("HISTORY\nCough.\nPLAN\nLabs\nCultures for pneumonia", ["Cough."], None),
        ("History: tired | Exam: pale | Impression: anaemia | Plan: iron", ["tired", "pale"], "anaemia"),
        ("HPI: A lump.\nSuggested management: excise the lipoma", ["A lump."], None),
        ("Labs: WBC 12\nDifferential: 80% neutrophils", ["WBC 12\nDifferential: 80% neutrophils"], None),
        ("HPI: Pain. A/P: A man with asthma who presents with gout.", ["Pain."], "gout"),
        ("Exam:\nA: patent\nB: clear", ["A: patent\nB: clear"], None),
        ("HPI: pain\nO: sudden\nP: walking\nQ: sharp", ["pain\nO: sudden\nP: walking\nQ: sharp"], None),
        ("Q: Any fever?\nA: No.", ["Q: Any fever?\nA: No."], None),
        ("Vitals:\nP: 80", ["Vital signs: P: 80"], None),
        (
            "Cultures grew\nS. aureus and\nP. mirabilis.",
            ["Cultures grew\nS. aureus and\nP. mirabilis."],
            None,
        ),
        ("S: sore\nB: diuretics\nA: Gout\nR: rest", ["sore", "diuretics"], "Gout"),
        ("hpi: cough. exam: crackles. a/p: pneumonia. amoxicillin.", ["cough.", "crackles."], "pneumonia"),
        ("Woke at 3:30 in pain. Assessment: gout. Plan: rest.", ["Woke at 3:30 in pain."], "gout"),
        (
            "HPI: Pain.,FINDINGS: , Swollen.,IMPRESSION,1.  Gout.,2.  Asthma.",
            ["Pain.", "Findings: Swollen."],
            "Gout",
        ),
        ("HPI: Pain. PHYSICAL\nEXAM: Red. ASSESSMENT AND\nPLAN: Gout. Rest.", ["Pain.", "Red."], "Gout"),
        ("HPI: Pain. PLAN: Rest. MEDICATIONS: Colchicine. FOLLOW-UP: For gout.", ["Pain."], None),
        ("HPI: Pain. IMPRESSION: Gout. FINAL DIAGNOSIS: Pseudogout.", ["Pain."], "Pseudogout"),
        ("Imaging: A mass.\nImpression: Suspicious.\nMDT outcome: Lymphoma.", ["A mass."], "Lymphoma"),
        ("HPI: Pain.\nImpression: Lymphoma\nMDT outcome: For chemotherapy", ["Pain."], "Lymphoma"),
        (
            "Lung MDT Outcome\nName: Jo\nHistory: Cough.\nMDT view: Lymphoma",
            ["Name: Jo", "Cough."],
            "Lymphoma",
        ),
        ("# MDT outcome\n## History\nCough.\n## Decision\nLymphoma", ["Cough."], "Lymphoma"),
        ("MDT decision\nLymphoma: stage II\nHistory: Cough.", ["Cough."], "Lymphoma: stage II"),
        ("Cough. The MDT agreed that this is a lymphoma. For ABVD.", ["Cough."], "lymphoma"),
        ("Reason for discussion: A mass.\nOutcome: Died", ["Reason for discussion: A mass."], None),
        (
            "PREOPERATIVE DIAGNOSIS: , Ganglion.,POSTOPERATIVE DIAGNOSIS: , Same.,PROCEDURE:,  Excision of "
            "ganglion.,ANESTHESIA: , Local.,INDICATIONS: , A lump.,PROCEDURE: , A cyst was removed.",
            ["Indications: A lump.", "Procedure: A cyst was removed."],
            "Ganglion",
        ),
    ],
)
def test_what_is_evidence_and_what_is_the_reference(checked, text, expected, reference):
    check = checked(text)
    assert (texts(check), check.cases[0].reference) == (expected, reference)


@pytest.mark.parametrize(
    ("passage", "diagnosis"),
    [
        ("Lung adenocarcinoma, stage IIIA. Chemoradiotherapy.", "Lung adenocarcinoma, stage IIIA"),
        ("Chemoradiotherapy. Lung adenocarcinoma.", "Lung adenocarcinoma"),
        (
            "Neoadjuvant chemotherapy for triple-negative breast cancer, then surgery.",
            "triple-negative breast cancer",
        ),
        ("Imaging reviewed. Findings are consistent with **sarcoidosis**.", "sarcoidosis"),
        ("The board agreed on a diagnosis of Hodgkin lymphoma, and recommends ABVD.", "Hodgkin lymphoma"),
        ("This is a 54-year-old woman with probable E. coli cystitis. I suggest rest.", "E. coli cystitis"),
        ("1. Gout - start colchicine\n2. Asthma", "Gout"),
        ("# Pancreatitis: fluids", "Pancreatitis"),
        ("Hepatitis C. Refer to hepatology.", "Hepatitis C"),
        ("Glioblastoma, IDH-wildtype. MRI in 3 months.", "Glioblastoma, IDH-wildtype"),
        ("Type 2 diabetes; metformin", "Type 2 diabetes"),
        ("Radiation pneumonitis", "Radiation pneumonitis"),
        ("Secondary: Asthma\nPrimary: Gout", "Gout"),
        ("Not consistent with gout.", "Not consistent with gout"),
        ("For best supportive care.", "For best supportive care"),
        ("Died", ""),
        ("", ""),
    ],
)
def test_the_diagnosis_in_a_passage(passage, diagnosis):
    assert diagnosis_in(passage) == diagnosis


def test_headings_of_conclusions_are_ranked_and_others_are_not():
    ranked = [
        "mdt_outcome",
        "Impression",
        "Board recommendation",
        "Decision",
        "Admitting diagnosis",
        "Outcome",
    ]
    assert sorted(set(map(conclusion_heading_rank, ranked))) == list(map(conclusion_heading_rank, ranked))
    harmless = [
        "MDT date",
        "Tumour group",
        "Question for the board",
        "Lipid panel comments",
        "Clinical summary",
    ]
    assert not any(map(looks_like_answer, harmless))
    assert all(
        conclusion_heading_rank(name) is None for name in ("Plan", "Differential diagnosis", "Diagnosis")
    )


def test_a_note_in_a_cell_is_split_as_a_file_is():
    loaded = LoadedCases("a table")
    options = ReadOptions(columns={"reference": "Verdict"}, stages={"first": ["Note"]})
    evidence, reference = split_note("HPI: Pain.\r\nEXAM: Red. A/P: Gout. Rest.", options, loaded)
    assert [(section.stage, text) for section, text in evidence] == [
        ("history", "Pain."),
        ("examination", "Red."),
    ]
    assert (reference, list(loaded.withheld), loaded.used) == ("Gout", ["A/P"], {})


def test_a_note_is_read_in_the_encoding_that_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("HPI: 脚趾疼痛\nDiagnosis: 痛风", encoding="gbk")
    loaded = read_selection(tmp_path / "a.txt", ReadOptions(encoding="gbk"), None, None)
    assert (texts(loaded), loaded.cases[0].reference) == (["脚趾疼痛"], "痛风")


def test_a_note_that_is_all_withheld_says_so(checked):
    with pytest.raises(InputError, match=r"a\.txt: .*no evidence.*'ASSESSMENT', 'PLAN'"):
        checked("ASSESSMENT: Gout. PLAN: Rest.")


def test_a_picture_is_evidence_only_in_a_section_of_evidence(checked, tmp_path):
    check = checked("## Imaging\n![SECRET](my%20scans/a.png)\n## Diagnosis\n![b](b.png)\nGout", "a.md")
    [item] = check.cases[0].stages[0].evidence
    assert (item.modality, item.text, item.image) == ("imaging", "", str(tmp_path / "my scans" / "a.png"))
    assert check.cases[0].reference == "Gout"


PIECES = [
    *string.punctuation,
    " ",
    "\t",
    "\n",
    "A",
    "a",
    "1",
    "A: ",
    ". ",
    "- ",
    "1. ",
    "![",
    "](",
    "<details>",
]


@pytest.mark.parametrize("piece", PIECES)
def test_a_long_run_of_anything_leaves_the_rest_of_the_note_as_it_was(checked, piece):
    """At this length, a pattern that is worse than linear holds the tests up for minutes."""
    filler = piece * (40_000 // len(piece))
    check = checked(f"HPI: Pain.\nEXAM: Red{filler}x\nASSESSMENT: SECRET {filler}x")
    assert texts(check)[0] == "Pain." and "SECRET" not in " ".join(texts(check))


WORDS = [
    *PIECES,
    "HPI",
    "PLAN",
    "Exam",
    "Diagnosis",
    "S",
    "P",
    ": ",
    ":,",
    "**",
    "## ",
    "\n---\n",
    "|",
    "was",
    "é",
]


@pytest.mark.parametrize("seed", range(60))
def test_random_text_never_lets_the_last_assessment_in(checked, seed):
    noise = "".join(random.Random(seed).choices(WORDS, k=40))
    check = checked(f"HPI: Pain.\n{noise}\n\n## Assessment\nSECRET")
    assert "SECRET" not in " ".join(texts(check))
