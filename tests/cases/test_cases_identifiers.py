"""Likely identifiers are warned of, and never repeated in the warning."""

import warnings

import pytest

from expert_router import Case, ExpertRouter, check_cases, load_cases


def warned(text):
    doubts = check_cases({"id": "a", "stages": [text]}).doubts
    return " ".join(doubt.message for doubt in doubts if doubt.kind == "identifiers")


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (
            "date of birth",
            ["DOB 01.01.1960", "D.O.B.: 3 March 1960", "Born on March 3, 1960", "dob=1960-01-03"],
        ),
        (
            "record number",
            ["MRN 0000001", "NHS No: 999 000 0018", "Hospital number: RX12345", "SSN 000-12-3456"],
        ),
        ("telephone", ["tel 07700 900000", "(202) 555-0143", "+44 20 7946 0000", "Her son, 07700900123."]),
        ("e-mail", ["Write to jane.doe@example.org", "<j@mail.example.com>"]),
    ],
)
def test_each_kind_is_found(kind, texts):
    for text in texts:
        assert kind in warned(text) and text[-5:] not in warned(text), text


@pytest.mark.parametrize(
    "text",
    [
        "Born at 38 weeks, weighing 3200 g. Seen on 01.02.2024.",
        "BP 120/80, platelets 150 000, range 150-400, titre 1:1280, 0.000123456 mol.",
        "NM_000138.5:c.1234+5G>A; chr15:48700503-48937985; OMIM 154700.",
        "Ceftriaxone 2 g @ 08.00. The patient no longer walks 1000 m. Contact with a case 14 days ago.",
    ],
)
def test_clinical_numbers_are_not(text):
    assert not warned(text)


CASE = Case(id="ward-1", stages=["DOB 01.01.1960. A hot toe."])


def test_a_hosted_model_is_warned_of_before_anything_is_sent():
    router = ExpertRouter("openai/own", api_base="https://models.example.org/v1")
    with pytest.warns(UserWarning, match=r"'ward-1' .*date of birth.*openai/own.*not de-identification"):
        router.estimate([CASE])


def test_nothing_is_said_where_the_text_stays_on_this_machine(panel):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*identifiers")
        assert panel(top_k=1).diagnose(CASE).diagnosis
        assert ExpertRouter().diagnose(CASE).diagnosis


@pytest.mark.parametrize("name", ["mac", "medqa", "nejm"])
def test_published_cases_raise_no_false_alarm(name, public_data):
    assert not [d for d in check_cases(load_cases(name, split="dev")).doubts if d.kind == "identifiers"]
