"""What `findings_of` reads. The sentences and their labels are model-written."""

import csv
import random
import textwrap
from pathlib import Path

import pytest

from expert_router import Case
from expert_router.cases.findings import findings_of
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sources import Sources


def rows(name, **dialect):
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, **dialect))[1:]


STATUSES = rows("findings.csv") + [
    (text.replace(r"\n", "\n").replace(r"\r", "\r"), finding, status.replace("none", "not mentioned"))
    for text, finding, status in rows("statuses.tsv", delimiter="\t", quoting=csv.QUOTE_NONE)
]
SIGNS = ["Jaundice", "Ascites", "Tremor", "Ptosis", "Cough", "Scoliosis", "Chest pain", "Night sweats"]


def read(text):
    return findings_of(Case(id="1", stages=[text]))


def statuses(text):
    return {one["label"]: one["status"] for one in read(text) if one["id"].startswith("HP:")}


def diseases(text):
    return {one["label"]: one["status"] for one in read(text) if not one["id"].startswith("HP:")}


@pytest.mark.parametrize(("text", "finding", "status"), STATUSES)
def test_the_status_of_a_finding(text, finding, status):
    if finding == "any disease":
        assert diseases(text) == {}
    else:
        assert finding in load_ontology(Sources.packaged()).labels
        assert statuses(text).get(finding, "not mentioned") == status


@pytest.mark.parametrize(
    "text",
    [
        "BP 120/80, MAP 93, ALT 30 IU/L, AFP normal, CT and MRI done in the ED.",
        "HE WAS SEEN AS PLANNED AND HIS CAT IS WELL. ALL IS SET.",
        "Conceived by IVF. On CPAP in the PICU. HEENT and CNS normal. MRSA swab taken.",
        "History of PCI. The pituitary gland, hard palate and subcutaneous tissue are normal.",
        "He was given 4 ml from a sterile vial.",
        "A fractional flow assessment (FFA) was done. The FFA was repeated.",
    ],
)
def test_abbreviations_and_everyday_words_are_no_diseases(text):
    assert diseases(text) == {}


def test_an_abbreviation_counts_where_its_meaning_is_clear():
    defined = read("He has familial adenomatous polyposis (FAP). FAP was found at 20.")

    assert [one["text"] for one in defined if one["id"].startswith("MONDO")][-1] == "FAP"
    assert diseases("PMH: COPD") == {"chronic obstructive pulmonary disease": "present"}


def test_a_test_for_a_disease_states_it_only_with_its_result():
    assert diseases("Syphilis test: negative") == {"syphilis": "absent"}
    assert diseases("Syphilis test: positive") == {"syphilis": "present"}
    assert diseases("A syphilis test was sent.") == {}


def test_findings_come_in_order_with_their_own_words():
    case = Case(id="1", stages=["She is breathless; no chest\npain or wheeze.", "Sodium.....118"])

    assert [tuple(one.values()) for one in findings_of(case)] == [
        ("HP:0002094", "Dyspnea", "present", "breathless"),
        ("HP:0100749", "Chest pain", "absent", "chest\npain"),
        ("HP:0030828", "Wheezing", "absent", "wheeze"),
        ("HP:0002902", "Hyponatremia", "present", "Sodium.....118"),
    ]


@pytest.mark.parametrize("seed", range(40))
def test_any_form_of_answers_is_read_item_by_item(seed):
    lots = random.Random(seed)
    yes, no = lots.choice(
        [(": yes", ": no"), (":+", ":-"), (" (+)", " (-)"), (" +ve", " -ve"), (" - present", " - absent")]
    )
    truth = {sign: lots.choice(["present", "absent"]) for sign in lots.sample(SIGNS, 5)}
    items = [sign + (yes if status == "present" else no) for sign, status in truth.items()]

    assert statuses(lots.choice(["\n", "\r\n", ", ", "; ", ". "]).join(items)) == truth


@pytest.mark.parametrize("seed", range(40))
def test_blocks_keep_to_themselves_in_any_order(seed):
    lots = random.Random(seed)
    headings = {"absent": "Denies:", "relative": "Family history:", "present": "Examination:"}
    signs, bullet = lots.sample(SIGNS, 6), lots.choice(["", "- ", "  ", "• ", "1. "])
    truth, parts = {}, []
    for status in lots.sample(list(headings), 3):
        own = [signs.pop(), signs.pop()]
        truth |= dict.fromkeys(own, status)
        parts.append("\n".join([headings[status], *(bullet + sign for sign in own)]))

    assert statuses(lots.choice(["\n", "\n\n"]).join(parts)) == truth


@pytest.mark.parametrize("width", range(30, 100, 7))
def test_wrapping_changes_nothing(width):
    text = (
        "She denies jaundice, tremor, night sweats, chest pain, ptosis or"
        " any recent cough. Her mother has had "
        "scoliosis and deafness since childhood. She has ascites, and her potassium is low."
    )

    assert statuses(textwrap.fill(text, width)) == statuses(text)


@pytest.mark.parametrize("seed", range(30))
def test_any_jumble_is_read_with_words_from_the_text(seed):
    lots = random.Random(seed)
    pieces = [*SIGNS, *"[]:?,.-+|_()İ½\n", "no", "Na", "118", "(-)", "mom", "Denies:", "FHx:", "low", "3,5"]
    text = "Cough. " + "".join(lots.choice(pieces) + lots.choice(["", " ", " "]) for _ in range(300))
    found = read(text)

    assert found
    assert all(one["text"] and one["text"] in text for one in found)


COUNT_UNITS = [
    "x10^9/L",
    "× 10^9/L",
    "x10*9/L",
    "10^9/L",
    "10*9/L",
    "x10E9/L",
    "×10⁹/L",
    "x 109/L",
    "x10^3/uL",
]
COUNT_UNITS += [
    "x10 9/L",
    "x 10(9)/L",
    "K/uL",
    "G/L",
    "/nL",
    "thousand/µL",
    "x10^3/mm3",
    "x10^9 /L",
    "x10^9 per L",
]
COUNT_UNITS += ["x10^9 cells/L", "x10^9/litre"]
RESULT_LAYOUTS = [
    "WBC {value} (4-11 {unit})",
    "WBC {value} {unit} (4-11 {unit})",
    "WBC: {value} {unit} (normal range: 4.0–11.0 {unit})",
    "WBC {value} {unit} [4 - 11]",
    "WBC | {value} | 4-11 {unit} |",
    "WBC  {value}  4-11  {unit}",
]


@pytest.mark.parametrize("unit", COUNT_UNITS)
@pytest.mark.parametrize("layout", RESULT_LAYOUTS)
def test_no_letter_of_a_unit_is_taken_for_a_flag(layout, unit):
    read_as = [list(statuses(layout.format(value=value, unit=unit))) for value in (2.1, 7.3, 18.4)]
    assert read_as == [["Leukopenia"], [], ["Leukocytosis"]]
