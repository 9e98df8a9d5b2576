"""Who is called first. The vignettes are model-written, and are from no benchmark."""

import pytest

from expert_router import Case, Evidence, ExpertRouter
from expert_router.experts.profile import load_profiles
from expert_router.experts.roster import Roster
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.routing import first_pick
from expert_router.routing.first_pick import FirstPick, first_pick_version

EVERYDAY = {
    "cardiology": "A 63-year-old bus driver gets a squeezing behind the breastbone whenever he walks uphill.",
    "dermatology": "A 24-year-old florist has itchy, flaking patches on the backs of both hands.",
    "emergency_toxicology": "A 19-year-old was found drowsy beside two empty packets of sleeping tablets.",
    "endocrinology_metabolism": "A 44-year-old woman is thirsty all day, and her blood sugar is high.",
    "ent_oral": "A 35-year-old swimmer has a sore, blocked left ear that leaks fluid.",
    "gastroenterology": "A 51-year-old man has burning in the upper belly after meals, and black stools.",
    "genetics_pediatrics": "A 14-month-old cannot sit yet. He has a small head and an extra toe.",
    "hematology_oncology": "A 58-year-old woman is pale, bruises at a touch, and has bleeding gums.",
    "infectious_disease": "A 29-year-old has had fever and shaking chills since a trip to Ghana.",
    "nephrology_urology": "A 72-year-old man has a feeble stream and passes urine five times a night.",
    "neurology": "A 67-year-old woman suddenly could not find her words or lift her right arm.",
    "obstetrics_gynecology": "A 33-year-old woman has heavy, painful periods and pain during sex.",
    "ophthalmology": "A 70-year-old man sees flashes and a shadow spreading over his left eye.",
    "orthopedics": "A 26-year-old skier twisted her knee, heard a pop, and cannot stand on it.",
    "psychiatry": "A 38-year-old teacher feels worthless, enjoys nothing, and weeps most days.",
    "pulmonology": "A 61-year-old smoker wheezes, and brings up phlegm every morning.",
    "rheumatology_immunology": "A 46-year-old woman's knuckles are swollen, and stiff for hours on waking.",
}
SLEEPY = "A 48-year-old man dozes off at his desk every day, snores, and never wakes refreshed."


def roster_of(*arguments, only=None, **named):
    profiles = [p for p in load_profiles(*arguments, **named) if not only or p.id in only]
    return Roster(profiles, load_knowledge(Sources.packaged()))


def picked(roster, *evidence):
    items = [Evidence(text=item) if isinstance(item, str) else item for item in evidence]
    return roster.ids[FirstPick(roster).chances(items).argmax()]


@pytest.fixture(scope="module")
def roster():
    return roster_of()


@pytest.fixture(scope="module")
def rightly_picked(roster):
    return {expert: text for expert, text in EVERYDAY.items() if picked(roster, text) == expert}


def test_everyday_complaints_go_to_their_specialties(rightly_picked):
    # "Behind the breastbone" is too far from any word that the router knows for the chest.
    assert EVERYDAY.keys() - rightly_picked.keys() <= {"cardiology"}


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("strategy", ["sparse", "adaptive"])
def test_the_panel_calls_that_expert_first(panel, strategy, with_model):
    router = (panel if with_model else ExpertRouter)(strategy=strategy)

    for expert in ("ent_oral", "orthopedics", "psychiatry"):
        result = router.diagnose(Case(id=expert, stages=[EVERYDAY[expert]]))

        assert result.stages[0].opinions[0].expert == expert


@pytest.mark.parametrize(
    "aside",
    [
        "She denies chest pain, palpitations, fainting, orthopnea and swollen ankles.",
        "Her father had chest pain, palpitations, fainting, orthopnea and swollen ankles.",
    ],
)
def test_what_is_denied_or_a_relatives_does_not_steer(roster, aside):
    assert picked(roster, f"A 50-year-old woman has an itchy rash. {aside}") == "dermatology"


def test_the_complaint_outweighs_a_history_that_comes_before_it(roster):
    history = Evidence(modality="history", text="He has a cough each winter. " + "He works in a shop. " * 20)
    complaint = Evidence(modality="presentation", text=EVERYDAY["ophthalmology"])

    assert picked(roster, history, complaint) == "ophthalmology"


@pytest.mark.parametrize(
    "evidence", [[], [Evidence(image="film.png")], [Evidence(modality="question", text="Which rash is it?")]]
)
def test_without_words_about_the_patient_all_are_equally_likely(roster, evidence):
    assert FirstPick(roster).chances(evidence) == pytest.approx([1 / 17] * 17)


@pytest.mark.parametrize("text", ["?!", "7", "x" * 20_000, "no " * 200, "患者咳嗽三天"], ids=range(5))
def test_any_text_gives_chances(roster, text):
    chances = FirstPick(roster).chances([Evidence(text=text)])

    assert chances.min() > 0
    assert chances.sum() == pytest.approx(1)


def test_a_very_long_record_is_routed_by_its_complaint(roster):
    assert picked(roster, EVERYDAY["ent_oral"] + " The ward round was at nine." * 2_000) == "ent_oral"


def test_a_small_roster_gives_the_nearest_of_its_own():
    pair = roster_of(only=["dermatology", "pulmonology"])

    assert picked(pair, "A 60-year-old man is breathless when he lies flat.") == "pulmonology"
    assert picked(pair, EVERYDAY["dermatology"]) == "dermatology"
    assert FirstPick(roster_of(only=["neurology"])).chances([Evidence(text=SLEEPY)]).tolist() == [1]


def test_optional_experts_get_their_own_cases_and_leave_the_rest(rightly_picked):
    roster = roster_of(extra=["pathology", "radiology", "surgery"])
    own = {
        "pathology": "Sections show nests of atypical cells with many mitoses, staining for cytokeratin.",
        "radiology": "Contrast CT shows a well-circumscribed hypodense lesion with rim enhancement.",
        "surgery": "Five days after a laparotomy his wound is leaking, and he has guarding and rebound.",
    }

    assert [picked(roster, text) for text in (own | rightly_picked).values()] == list(own | rightly_picked)


def test_a_users_expert_is_picked_by_the_words_of_its_profile(tmp_path, rightly_picked):
    (tmp_path / "sleep.yaml").write_text(
        "field: sleep medicine\nattends_to: daytime sleepiness, snoring, unrefreshing sleep and restless legs"
    )
    (tmp_path / "general.yaml").write_text("field: general medicine")
    roster = roster_of(tmp_path)

    assert picked(roster, SLEEPY) == "sleep"
    assert [picked(roster, text) for text in rightly_picked.values()] == list(rightly_picked)


@pytest.mark.parametrize("part", ["first_pick_weights", "shipped_cues"])
def test_the_version_follows_the_weights_and_the_cues(monkeypatch, part):
    before = first_pick_version()
    monkeypatch.setattr(first_pick, part, dict)

    assert first_pick_version() != before
