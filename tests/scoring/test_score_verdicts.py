"""What counts as right, in the wordings that models and boards use. Every pair here is model-written."""

import pytest

from expert_router import clinfescore
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sameness import load_sameness
from expert_router.knowledge.ontology.sources import Sources

RANKING = ["Tetanus", "Rabies", "Strychnine poisoning", "Botulism"]


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("Given the toxin assay, the most likely diagnosis in this case is botulism.", "Botulism"),
        (
            "The film suggests hemolytic anemia. Taking it all together, she likely has babesiosis.",
            "Babesiosis",
        ),
        ("DIAGNOSIS READY: Tetanus", "Tetanus"),
        ("Diagnosis: rabies. On reflection, the final diagnosis is tetanus.", "Tetanus"),
        ('{"differential": [{"name": "Tetanus"}, {"name": "Rabies"}]}', "Tetanus"),
        ("Tetanus", "Rabies had been considered by the referring team. The consensus is tetanus."),
        ("Usher syndrome type 1 (USH1, MYO7A-related) with cataract", "Usher syndrome"),
        (
            "The diagnosis is Usher syndrome type 2, given deafness, night blindness and normal balance.",
            "Usher syndrome",
        ),
        ("Severe left mastoiditis complicated by sigmoid sinus thrombosis", "Mastoiditis"),
        ("Respiratory failure due to botulism", "Botulism"),
        ("Klebsiella pyomyositis", "Pyomyositis caused by Klebsiella"),
        ("Cystitis", "Urinary tract infection"),
        ("Seminoma", "Testicular cancer"),
        ("Gallstones", "Cholelithiasis"),
        ("Paracetamol overdose", "Acetaminophen overdose"),
        ("SARS-CoV-2 infection", "COVID-19"),
        ("Human Immunodeficiency Virus Infection", "Hiv Infection"),
        ("Leprosy", "Leprosy/Hansen disease"),
        ("Alport syndrome", "ALPORT SYNDROME; ATS"),
        ("Seminoma of the testis", "Seminoma of the testis (stage II)"),
        ("Hepatocellular carcinoma, BCLC A, AFP 212", "Hepatocellular carcinoma"),
        ("Keratitis (corneal inflammation), rosacea-associated", "Keratitis"),
        ("Botulism", "1. Botulism\n2. Frostbite"),
    ],
)
def test_a_right_answer_is_correct(prediction, reference):
    score = clinfescore(prediction, reference)

    assert (score.verdict, score.rank) == ("correct", 1)


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("Usher syndrome", "Usher syndrome type 2"),
        ("Botulism or tetanus", "Botulism"),
        ("Myocarditis", "Myocarditis due to Lyme disease"),
        ("Myocarditis due to sarcoidosis", "Myocarditis due to Lyme disease"),
        ("Gastric adenocarcinoma, stage IIB", "Gastric adenocarcinoma, stage IIA"),
        ("Gastric adenocarcinoma, cT3 N1 M1", "Gastric adenocarcinoma, cT3 N1 M0"),
        ("Seminoma with lung metastases", "Seminoma without metastases"),
        ("Gastric adenocarcinoma, HER2 negative", "Gastric adenocarcinoma, HER2-positive"),
        ("Hodgkin lymphoma in remission", "Hodgkin lymphoma, relapsed"),
        ("Botulism. There is no ptosis.", "Botulism with ptosis"),
    ],
)
def test_a_parent_a_hedge_or_a_conflict_is_partly_right(prediction, reference):
    assert clinfescore(prediction, reference).verdict == "partly"


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("Rabies", "Rabies had been considered by the referring team. The consensus is tetanus."),
        ("Migraine with aura", "Migraine without aura"),
        ("Cerebral tuberculoma, neurocysticercosis less likely", "Neurocysticercosis"),
        ("No hydronephrosis.", "It is not possible to exclude hydronephrosis."),
        ("No effusion.", "No increase in effusion."),
        ("Clubbing present.", "Clubbing (-)"),
    ],
)
def test_a_wrong_answer_is_wrong(prediction, reference):
    assert clinfescore(prediction, reference).verdict == "wrong"


@pytest.mark.parametrize("entry", ["{}. {}\n", "{}) **{}**: it causes spasms.\n\n", "+{}. {}: see below. "])
@pytest.mark.parametrize(("reference", "rank"), [("Tetanus", 1), ("Botulism", 4), ("Frostbite", None)])
def test_a_numbered_list_is_a_ranking(entry, reference, rank):
    score = clinfescore("".join(entry.format(*item) for item in enumerate(RANKING, 1)), reference)

    assert (score.rank, score.verdict == "correct") == (rank, rank == 1)


@pytest.mark.parametrize(
    "thought",
    ["<think>{}</think>", "<unused94>thought\n{}<unused95>", "<|channel>thought\n{}<channel|>", "{}</think>"],
)
def test_thinking_is_never_the_answer(thought):
    prediction = thought.format("The final diagnosis is rabies.") + "Tetanus"

    assert [clinfescore(prediction, name).verdict for name in ("Tetanus", "Rabies")] == ["correct", "wrong"]


def test_a_thought_that_was_cut_off_answers_nothing():
    assert clinfescore("<think>The diagnosis is tetanus", "Tetanus").f1 == 0


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [("肝癌", "胃癌"), ("Рак печени", "Liver cancer"), ("Kein Magenkarzinom", "Magenkarzinom")],
)
def test_another_language_is_not_scored_and_names_the_remedy(prediction, reference):
    score = clinfescore(prediction, reference)

    assert (score.verdict, score.f1) == ("not scored", None)
    assert "judge" in score.note


def test_a_boards_conclusion_is_scored_aspect_by_aspect():
    reference = "Gastric adenocarcinoma, stage III, HER2-positive. Recommend chemotherapy and gastrectomy."
    score = clinfescore("Gastric adenocarcinoma, stage III, HER2-negative. Plan: chemotherapy.", reference)

    assert 0 < score.aspects.pop("plan") < 1
    assert score.aspects == {"diagnosis": 1, "stage": 1, "markers": 0}
    assert clinfescore("Botulism, stage II", "Botulism").aspects == {"diagnosis": 1}


def test_a_fact_whose_partner_was_taken_is_told_so():
    score = clinfescore("There is a knee effusion. There is an ankle effusion.", "There is a knee effusion.")

    assert [item.reason for item in score.extra] == [
        "the reference's nearest fact, 'knee effusion', is paired with 'knee effusion'"
    ]


def test_in_a_report_the_abnormal_weighs_more_than_the_normal():
    reference = "The spleen is enlarged. The kidneys are normal. No ascites."
    without_abnormal = clinfescore("The kidneys are normal. No ascites.", reference)
    without_normal = clinfescore("The spleen is enlarged.", reference)

    assert without_normal.f1 > without_abnormal.f1


def test_normal_is_no_abnormality():
    reference = "The kidneys are normal. The spleen is enlarged."

    assert clinfescore("No abnormality of the kidneys. The spleen is enlarged.", reference).f1 == 1
    assert clinfescore("The kidneys are normal. The spleen is normal.", reference).contradicted


@pytest.mark.parametrize("later", ["It is on the {}.", "The effusion is on the {}."])
def test_a_side_may_come_in_a_later_sentence(later):
    reference = "There is a left pleural effusion. The ribs are intact."
    left, right = (
        clinfescore(f"There is a pleural effusion. {later.format(side)} The ribs are intact.", reference)
        for side in ("left", "right")
    )

    assert (left.verdict, left.f1) == ("correct", 1)
    assert right.verdict != "correct"


@pytest.mark.parametrize(
    ("prediction", "relation"),
    [
        ("Usher syndrome type I (USH1)", "same"),
        ("Usher syndrome type 1B with cataract", "more specific"),
        ("Usher syndrome", "more general"),
        ("Usher syndrome type 1 or Alport syndrome", "related"),
        ("Usher syndrome type 2", "contradicted"),
        ("Frostbite", "unrelated"),
    ],
)
def test_the_relation_that_the_rest_of_the_package_asks(prediction, relation):
    sameness = load_sameness(load_ontology(Sources.packaged()))

    assert sameness.relate(prediction, "Usher syndrome type 1") == relation


def test_two_problem_lists_agree_in_any_order_but_guesses_stay_a_ranking():
    reference = "1. Gout 2. Psoriasis 3. Glaucoma"
    guesses = "1. Rabies 2. Glaucoma 3. Tetanus 4. Gout 5. Leprosy 6. Psoriasis"

    assert clinfescore("1. Glaucoma 2. Gout 3. Psoriasis", reference).f1 == 1
    assert clinfescore("Gout", reference).verdict == "correct"
    assert clinfescore(guesses, reference).verdict == "wrong"


def test_a_note_that_implies_a_diagnosis_in_passing_is_a_conclusion_only_against_a_plain_answer():
    note = "He was examined in clinic. His hot swollen toe makes gout highly likely. He may go back to work."

    assert clinfescore("Gout", note).verdict == "correct"
    assert clinfescore("He was examined in clinic. He may go back to work.", note).f1 > 0.5
