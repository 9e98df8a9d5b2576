"""A folder of lessons in format 1 still teaches, and is still kept from its own cases."""

from pathlib import Path

from expert_router import Case, ExpertRouter

FOLDER = Path(__file__).with_name("lessons-1")


def test_its_lessons_are_cited():
    case = Case(id="new", stages=["Aged 29: chills, aching limbs and a sweet metallic taste after welding."])

    [stage] = ExpertRouter(lessons=FOLDER, strategy="single").diagnose(case).stages

    assert "Zinc fume fever" in [c.title for held in stage.opinions[0].hypotheses for c in held.citations]


def test_a_twin_is_still_known_by_the_stored_hashes():
    retold = (
        "After a rapid ascent, a diver aged 35 has itching, a marbled rash and deep pain in the shoulder."
    )

    result = ExpertRouter(lessons=FOLDER).diagnose(Case(id="new", stages=[retold]))

    assert list(result.withheld.values()) == ["twin"]
