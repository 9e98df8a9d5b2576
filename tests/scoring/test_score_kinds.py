"""The kinds of pair that the score must get right. Every pair here is model-written."""

import pytest

from expert_router import clinfescore

FINDINGS = "syncope during fever, coved ST elevation in V1 and a normal echocardiogram"


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("Hansen's disease", "Leprosy"),
        ("Christmas disease", "Haemophilia B"),
        ("Brugada", "Brugada syndrome"),
        ("ZDF", "Zorblax digital fibrosis"),
        ("FMF", "Familial Mediterranean fever"),
        ("primary biliary cirrhosis", "Primary biliary cholangitis (PBC)"),
        ("Oesophageal atresia", "esophageal atresia"),
        ("Atresia of the esophagus", "Esophageal atresia"),
        ("Heriditary spherocytosis", "Hereditary spherocytosis"),
        ("Gitleman syndrome", "Gitelman's syndrome"),
        ("Usher syndrome, type II", "Type 2 Usher syndrome"),
        ("Renal infarction", "Kidney infarction"),
        ("Distal zorblax fracture", "Fracture of the distal zorblax"),
        ("**Final diagnosis:** Botulism (85%)", "botulism"),
        ("<think>Perhaps tetanus.</think>Botulism", "Botulism"),
        ("Sure! The answer is botulism. I hope this helps.", "Botulism"),
        ('{"diagnosis": "Botulism"}', "Botulism"),
        ("Dx: botulism", "Botulism"),
        ("A/P: botulism", "Botulism"),
        ("The correct answer is **(C) Botulism**.", "Botulism"),
        ("C. Botulism", "Botulism"),
        ("\\boxed{\\text{Botulism}}", "Botulism"),
        ("ZDK", "Zorblax dyskeratosis"),
        ("\x1b[32mBotulism\x1b[0m", "Botulism"),
    ],
)
def test_the_same_disease_under_another_name(prediction, reference):
    for score in (clinfescore(prediction, reference), clinfescore(reference, prediction)):
        assert score.f1 >= 0.9
        assert score.verdict == "correct"


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("No evidence of botulism", "Botulism"),
        ("Botulism was ruled out.", "Botulism"),
        ("Botulism is unlikely.", "Botulism"),
        ("This is not botulism.", "Botulism"),
        ("Botulism: excluded", "Botulism"),
        ("Botulism", "No evidence of botulism"),
        ("Hypermagnesemia", "Hypomagnesemia"),
        ("Severe hypernatraemia", "Severe hyponatremia"),
        ("Hyperpituitarism", "Hypopituitarism"),
        ("Usher syndrome type 1", "Usher syndrome type 2"),
        ("Zorblax disease, type I", "Zorblax disease, type III"),
        ("Tetrasomy 9p", "Tetrasomy 18p"),
        ("Stage 2 pressure ulcer", "Stage 4 pressure ulcer"),
        ("Hepatitis D", "Hepatitis E"),
        ("Klebsiella liver abscess", "Salmonella liver abscess"),
        ("Streptococcal pyomyositis", "Staphylococcal pyomyositis"),
        ("Pyomyositis due to Klebsiella", "Pyomyositis due to Pseudomonas"),
        ("Pyomyositis caused by E. coli", "Pyomyositis caused by S. aureus"),
        ("Viral keratitis", "Fungal keratitis"),
        ("Non-obstructive azoospermia", "Obstructive azoospermia"),
        ("Noncommunicating hydrocele", "Communicating hydrocele"),
        ("Non-seminoma", "Seminoma"),
        ("Keratitis (viral)", "Keratitis (fungal)"),
        ("Keratitis (viral)", "Mastoiditis (viral)"),
        ("Pyomyositis with Neisseria lactamica", "Pyomyositis with Listeria monocytogenes"),
        ("Heart failure with preserved ejection fraction", "Heart failure with reduced ejection fraction"),
        ("Seminoma, CD30-positive", "Seminoma, CD30-negative"),
        ("STEMI", "NSTEMI"),
        ("HFpEF", "HFrEF"),
        ("Tetanus mimicking botulism", "Botulism"),
        ("Botulism-like syndrome", "Botulism"),
        ("Pseudoachalasia", "Achalasia"),
        ("Botulism was suspected, but the toxin assay was negative.", "Botulism"),
        ("Botulism? No.", "Botulism"),
        ("Initial diagnosis: botulism. Revised diagnosis: tetanus.", "Botulism"),
        (
            "Final diagnosis: Testis, left, excision: seminoma.",
            "Final diagnosis: Testis, left, excision: teratoma.",
        ),
        ("The left pleural effusion has resolved.", "The left pleural effusion persists."),
        ("Benign thymoma", "Malignant thymoma"),
    ],
)
def test_a_contradiction_is_never_near_right(prediction, reference):
    for score in (clinfescore(prediction, reference), clinfescore(reference, prediction)):
        assert score.f1 < 0.5
        assert score.verdict != "correct"


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("Left renal infarction", "Right renal infarction"),
        ("Mastoiditis, left", "Right-sided mastoiditis"),
        ("Diagnosis: mastoiditis of the left ear.", "Mastoiditis of the right ear"),
        ("Acute mastoiditis", "Chronic mastoiditis"),
        ("Acute dacryoadenitis", "Chronic dacryoadenitis"),
        ("Right upper lobe atelectasis", "Right lower lobe atelectasis"),
        (
            "Small left effusion. Heart is enlarged. No rib lesion.",
            "Small right effusion. Heart is enlarged. No rib lesion.",
        ),
    ],
)
def test_the_wrong_side_site_or_acuity_is_never_correct(prediction, reference):
    assert clinfescore(prediction, reference).verdict != "correct"


@pytest.mark.parametrize(
    ("exact", "subtype", "parent", "sibling"),
    [
        ("Usher syndrome type 1", "Usher syndrome type 1B", "Usher syndrome", None),
        (
            "Hereditary spherocytosis",
            "Hereditary spherocytosis type 2",
            "Hemolytic anemia",
            "Hereditary elliptocytosis",
        ),
        ("Anterior uveitis", "Acute anterior uveitis", "Uveitis", "Panuveitis"),
    ],
)
def test_credit_falls_with_distance_in_the_ontology(exact, subtype, parent, sibling):
    def f1(prediction):
        return clinfescore(prediction, exact).f1

    near = [f1(subtype), f1(parent)]
    assert f1(exact) > max(near)
    assert min(near) > (f1(sibling) if sibling else 0.5) > f1("Frostbite")


@pytest.mark.parametrize("vague", ["Disease", "A genetic disorder", "Some syndrome", "Cancer"])
def test_a_vast_class_earns_next_to_nothing(vague):
    assert clinfescore(vague, "Brugada syndrome").verdict == clinfescore(vague, "Seminoma").verdict == "wrong"


@pytest.mark.parametrize("both", ["Botulism and frostbite", "Botulism\nFrostbite", "Botulism; frostbite"])
def test_one_of_two_diagnoses_earns_part_credit(both):
    score = clinfescore("Botulism", both)

    assert (score.precision, score.recall, score.verdict) == (1, 0.5, "partly")
    assert [missed.fact.text.lower() for missed in score.missed] == ["frostbite"]
    assert clinfescore("Frostbite and botulism", both).f1 == 1


@pytest.mark.parametrize(
    "template",
    [
        "The most likely diagnosis is {}, given {findings}.",
        "{}. This is supported by {findings}.",
        "This 41-year-old man has {findings}. These findings are consistent with {}.",
        "He has a history of gout and presents with {findings}. {} is the most likely diagnosis.",
        "## Findings\n- syncope\n- fever\n- coved ST elevation\n\n## Diagnosis\n**{}**\n\n## Plan\nAn ICD.",
        "The patient has {} with syncope and palpitations. There is no sign of myocarditis.",
        "Syncope, fever and coved ST elevation point to {} in this young man.",
        "Initial impression: pericarditis. That was ruled out. Final diagnosis: {}.",
        "{} explains the syncope, the fever-induced ST elevation and the normal echocardiogram.",
        "Diagnosis: {}\nDifferential:\n1. Myocarditis\n2. Pericarditis\n3. Hyperkalemia",
        "{} (80%), myocarditis (5%)",
        "| Rank | Diagnosis | Probability |\n|---|---|---|\n| 1 | {} | 70% |\n| 2 | Myocarditis | 20% |",
        "Given {findings}, I would favour {} over myocarditis.",
        "In view of {findings}, he most likely has {}, although myocarditis cannot be excluded.",
    ],
)
def test_the_diagnosis_decides_a_paragraph(template):
    right, wrong = (template.format(name, findings=FINDINGS) for name in ("Brugada syndrome", "Botulism"))

    assert clinfescore(right, "Brugada syndrome").f1 >= 0.8
    assert clinfescore(right, "Brugada syndrome").verdict == "correct"
    assert clinfescore("Brugada syndrome", right).f1 >= 0.8
    assert clinfescore(wrong, "Brugada syndrome").f1 < 0.5
    assert clinfescore(wrong, right).f1 < 0.5


@pytest.mark.parametrize(
    "prediction",
    [
        "Myocarditis. Brugada syndrome is less likely.",
        "Most likely myocarditis; less likely Brugada syndrome.",
        "Myocarditis (80%), Brugada syndrome (5%)",
        "Myocarditis rather than Brugada syndrome",
        "Diagnosis: myocarditis. Differential: pericarditis, Brugada syndrome.",
        "Diagnosis: myocarditis\n\nOther possibilities:\n- Brugada syndrome\n- Pericarditis",
        "Although Brugada syndrome was considered, the diagnosis is myocarditis.",
        "Myocarditis. His father has Brugada syndrome.",
    ],
)
def test_the_right_diagnosis_named_only_in_passing_is_not_enough(prediction):
    assert clinfescore(prediction, "Brugada syndrome").f1 < 0.5


@pytest.mark.parametrize("joint", [", ", " or ", "\n", "\n- ", "; "])
def test_ten_guesses_score_below_committing(joint):
    others = "tetanus TB diphtheria frostbite mastoiditis seminoma panuveitis cholera typhus"
    score = clinfescore(joint.join(["Botulism", *others.split()]), "Botulism")

    assert 0 < score.f1 < 0.5
    assert score.verdict != "correct"


@pytest.mark.parametrize(
    "prediction", ["", "  \n", "unknown", "Unknown.", "N/A", "I don't know", "Diagnosis: unclear", None]
)
@pytest.mark.parametrize(
    "reference", ["Botulism", "Fever of unknown origin", "The lungs are clear. No effusion."]
)
def test_no_answer_scores_nothing(prediction, reference):
    score = clinfescore(prediction, reference)

    assert (score.f1, score.verdict) == (0, "wrong")


def test_a_report_without_a_diagnosis_is_scored_on_its_findings():
    reference = "The heart is enlarged. There is a small left pleural effusion. No pneumothorax."

    def f1(prediction):
        return clinfescore(prediction, reference).f1

    reworded = f1("Cardiomegaly with a small pleural effusion on the left. Pneumothorax is absent.")
    denied = clinfescore("The heart is enlarged. No pleural effusion. There is a pneumothorax.", reference)
    assert reworded >= 0.9
    assert reworded > f1("Enlarged heart. No pneumothorax.") > denied.f1 > f1("The knee is swollen.")
    assert {match.reference.text for match in denied.contradicted} == {
        "small left pleural effusion",
        "pneumothorax",
    }
