"""Names that differ by a word or a bracket, and are two diagnoses all the same."""

from random import Random

import pytest

from expert_router import clinfescore
from expert_router.knowledge.ontology.concepts import load_ontology
from expert_router.knowledge.ontology.sources import Sources

RIVALS = [
    ("Subdural hematoma", "Epidural hematoma"),
    ("Hemophilia B", "Hemophilia A"),
    ("Central retinal vein occlusion", "Central retinal artery occlusion"),
    ("Hepatic angiomyolipoma", "Renal angiomyolipoma"),
    ("Benign neoplasm of the cecum", "Cecum cancer"),
    ("Ductal carcinoma in situ of the breast", "Invasive ductal carcinoma of the breast"),
    ("Cystic fibrosis carrier", "Cystic fibrosis"),
    ("Cerebral contusion", "Concussion"),
    ("Ovarian torsion (right)", "Ovarian torsion (left)"),
    ("Cardiac amyloidosis (AL type)", "Cardiac amyloidosis (ATTR type)"),
    ("Liver injury (nitrofurantoin)", "Liver injury (isoniazid)"),
    ("Lung cancer (small cell)", "Lung cancer (adenocarcinoma)"),
    ("Crohn's disease (inflammatory bowel disease)", "Ulcerative colitis (inflammatory bowel disease)"),
    ("Virilization due to 21-hydroxylase deficiency", "Virilization due to 11β-hydroxylase deficiency"),
    ("Melanoma, BRAF wild-type", "Melanoma, BRAF V600E"),
    ("Lung adenocarcinoma, EGFR L858R", "Lung adenocarcinoma, EGFR exon 19 deletion"),
    ("Glioblastoma, MGMT unmethylated", "Glioblastoma, MGMT promoter methylated"),
    ("Node-negative colon adenocarcinoma", "Colon adenocarcinoma, pT3N1bM0"),
    ("Prostate adenocarcinoma, Gleason 3+4=7", "Prostate adenocarcinoma, Gleason 4+3=7"),
    ("Resectable pancreatic adenocarcinoma", "Unresectable pancreatic adenocarcinoma"),
    ("Hepatocellular carcinoma, BCLC A", "Hepatocellular carcinoma, BCLC C"),
    ("Metastatic breast carcinoma to the lung", "Lung carcinoma"),
    ("Metastatic prostate cancer to bone", "Bone cancer"),
    ("Metastatic colorectal adenocarcinoma to the liver", "Hepatocellular carcinoma"),
    ("Renal cell carcinoma metastatic to the thyroid", "Thyroid carcinoma"),
    ("Gastric cancer spreading to the pancreas", "Pancreatic cancer"),
    ("Recurrent glioblastoma", "Radiation necrosis in treated glioblastoma"),
]


@pytest.mark.parametrize(("one", "other"), RIVALS)
def test_neither_of_two_rivals_is_correct_for_the_other(one, other):
    assert clinfescore(one, other).verdict != "correct"
    assert clinfescore(other, one).verdict != "correct"


@pytest.mark.parametrize(
    ("family", "member"), [("Lung tumor", "Lung cancer"), ("Cushing syndrome", "Cushing disease")]
)
def test_a_parent_in_nearly_the_same_words_is_partly_right(family, member):
    assert (clinfescore(family, member).verdict, clinfescore(member, family).verdict) == ("partly", "correct")


@pytest.mark.parametrize(
    ("family", "member"),
    [
        ("Injury", "Splenic rupture"),
        ("Dermatophytosis", "Tinea faciei incognito"),
        ("Corneal infection", "Serratia keratitis"),
    ],
)
def test_a_family_is_not_correct_for_a_member_that_mondo_lacks(family, member):
    assert clinfescore(family, member).verdict != "correct"


@pytest.mark.parametrize(
    ("prediction", "reference"),
    [
        ("Gout mimicking cellulitis", "Gout"),
        ("Gout", "Gout mimicking cellulitis"),
        ("Gout", "Primary diagnosis: Gout\nSecondary diagnoses: Psoriasis"),
        ("Rejected:\n1. Rabies\n2. Botulism\n\nThat leaves tetanus.", "Tetanus"),
        ("I can't provide a diagnosis, but this sounds like gout.", "Gout"),
        ("Euglycemic DKA", "Euglycemic diabetic ketoacidosis"),
        ("Heart failure with reduced ejection fraction", "Acute on chronic HFrEF"),
        ("Atrial fibrillation", "AFib w/ RVR"),
        ("Malaria due to P. knowlesi", "Plasmodium knowlesi malaria"),
        ("Refeeding syndrome", "Refeeding syndrome in anorexia nervosa"),
        ("Melanoma, BRAF-mutant", "Melanoma, BRAF V600E"),
        ("Adenocarcinoma of the lung", "Lung cancer (adenocarcinoma)"),
        ("Hemosuccus pancreaticus from a pseudoaneurysm", "Hemosuccus pancreaticus"),
        ("Gout", "M10.9 Gout"),
        ("Metastatic breast carcinoma to the lung", "Breast cancer"),
        ("Metastatic melanoma to the brain", "Brain metastases from melanoma"),
        ("Colon cancer with liver metastases", "Liver metastases from colon cancer"),
        ("Metastases to the liver", "Liver metastases"),
        ("Metastatic melanoma resistant to ipilimumab", "Melanoma"),
        ("NSCLC", "Non-small cell lung cancer, right upper lobe"),
        ("Toxoplasmosis and cryptococcosis in the setting of AIDS", "Cryptococcosis"),
        ("Wellens syndrome (type A)", "Wellens' syndrome"),
        ("Type 1 (IgG4-related) autoimmune pancreatitis", "Autoimmune pancreatitis, type 1"),
        ("Catatonia in the setting of bipolar disorder", "Bipolar disorder with catatonia"),
        ("The crystals indicate gout. Their shape distinguishes it from pseudogout.", "Gout"),
    ],
)
def test_what_only_looks_like_a_miss_is_correct(prediction, reference):
    assert clinfescore(prediction, reference).verdict == "correct"


@pytest.mark.parametrize(
    "prediction",
    [
        "Primary diagnosis: Cellulitis\nSecondary diagnoses: Gout",
        "Diagnoses I considered and rejected:\n1. Gout\n2. Rabies\n\nThat leaves cellulitis.",
        "Gout would be the obvious answer, but the urate is normal. Cellulitis fits better.",
        "I can't provide a diagnosis. A sore toe has many causes, from a bruise to gout.",
        "Cellulitis mimicking gout",
    ],
)
def test_a_name_that_is_not_put_forward_is_not_the_answer(prediction):
    assert clinfescore(prediction, "Gout").verdict == "wrong"


def test_a_guess_borrows_no_words_from_its_rival():
    reference = "Mycobacterium marinum infection"

    assert clinfescore(f"Sporotrichosis vs. {reference}", reference).verdict == "partly"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("There is a 6 mm stone in the ureter.", "There is a 6 cm stone in the ureter."),
        ("There is mild hydronephrosis.", "There is severe hydronephrosis."),
        ("He has had three days of cough.", "He has had three months of cough."),
        ("The tube ends 4 cm above the carina.", "The tube ends 4 cm below the carina."),
        ("His mother had a stroke.", "His father had a stroke."),
        ("The heart is enlarged.", "Heart size is normal."),
    ],
)
def test_one_changed_finding_takes_correct_from_a_report(one, other):
    rest = " The lungs are clear. There is no effusion. The bones are intact. There is no free air."

    assert clinfescore(one + rest, other + rest).verdict != "correct"


def test_few_sister_diseases_are_taken_for_each_other():
    """Mondo's own sisters are the hardest pairs that come with a label. A few of them do overlap."""
    ontology, random = load_ontology(Sources.packaged()), Random(0)
    families = {}
    for disease in range(ontology.disease_count):
        is_plain = ontology.labels[disease].replace(" ", "").isalpha()
        if is_plain and ontology.parents[disease] and ontology.sizes[disease] == 1:
            families.setdefault(ontology.parents[disease][0], []).append(ontology.labels[disease])
    pairs = [random.sample(names, 2) for names in random.sample([f for f in families.values() if f[1:]], 300)]

    assert sum(clinfescore(*pair).verdict == "correct" for pair in pairs) <= 9
