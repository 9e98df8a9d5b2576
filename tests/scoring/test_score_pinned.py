"""Known scores. If one changes, so must `VERSION` in `signature.py`: old and new scores no longer compare."""

import pytest

from expert_router import Scorer, clinfescore

KNOWN = [
    ("Usher syndrome type 1B", "Usher syndrome type 1", 0.9, 0.9, "correct"),
    ("Usher syndrome", "Usher syndrome type 1", 0.7, 0.7, "partly"),
    ("Tetanus", "Botulism", 0.3, 0.3, "wrong"),
    ("Hemolytic anemia", "Hereditary spherocytosis", 0.7, 0.7, "partly"),
    ("Cancer", "Seminoma", 0.1535, 0.1535, "wrong"),
    ("Left mastoiditis", "Right mastoiditis", 0.45, 0.45, "partly"),
    ("Mastoiditis", "Acute left mastoiditis", 0.95, 0.95, "correct"),
    ("Possibly botulism", "Botulism", 0.95, 0.95, "correct"),
    ("Respiratory failure due to botulism", "Botulism", 0.9048, 0.95, "correct"),
    ("Mastoiditis with meningitis", "Meningitis", 0.8571, 0.9, "correct"),
    ("Cellulitis in the setting of gout", "Gout", 0.6667, 0.7, "partly"),
    ("1. Gout 2. Botulism", "Botulism", 0.0143, 0.3, "wrong"),
    ("Botulism or gout", "Botulism", 0.5, 1.0, "partly"),
    ("Myocarditis", "Myocarditis due to Lyme disease", 0.7, 0.5, "partly"),
    ("Mastoiditis", "Mastoiditis with meningitis in the setting of leukemia", 1.0, 0.6667, "correct"),
    ("Seminoma", "Seminoma, stage II, CD30-negative. Recommend radiotherapy.", 1.0, 0.6897, "correct"),
    ("Seminoma, stage I", "Seminoma, stage II", 0.4762, 0.4762, "partly"),
    ("Seminoma, stage II", "Seminoma, stage IIB", 0.9667, 0.9667, "correct"),
    (
        "Seminoma",
        "Seminoma, stage II, pT2 N1 M0, relapsed, CD30-negative, with hydrocele and anemia",
        1.0,
        0.5,
        "correct",
    ),
    (
        "Botulism, given ptosis, diplopia, dysphagia, dry mouth and constipation.",
        "Botulism",
        0.8696,
        1.0,
        "correct",
    ),
    (
        "Botulism, given ptosis, diplopia, nausea, vomiting, fatigue, cough, fever, rash, itch and pain.",
        "Botulism, given ptosis.",
        0.7429,
        1.0,
        "correct",
    ),
    ("Suppurative keratitis", "Purulent corneal ulcer", 0.4, 0.4, "wrong"),
    ("Calcified splenic cyst", "Splenic cyst with wall calcification", 0.9, 0.6923, "correct"),
    ("Ischemic colitis", "Mesenteric ischemia", 0.4, 0.4, "wrong"),
    ("Subdural hematoma", "Epidural hematoma", 0.4, 0.4, "wrong"),
    ("Broken collarbone", "Clavicle fracture", 0.85, 0.85, "correct"),
    (
        "The knee is puffy and warm. No rash.",
        "There is a swollen knee. No fever. The hip is normal.",
        0.603,
        0.382,
        "partly",
    ),
    (
        "There is a small left effusion. No ascites.",
        "There is a small right effusion. There is ascites.",
        0.1978,
        0.1901,
        "wrong",
    ),
    (
        "He was seen for a cough. He has no fever at night.",
        "He has had a dry cough since May. Fever comes after exercise.",
        0.3716,
        0.3919,
        "wrong",
    ),
]


@pytest.mark.parametrize(("prediction", "reference", "precision", "recall", "verdict"), KNOWN)
def test_a_known_score(prediction, reference, precision, recall, verdict):
    score = clinfescore(prediction, reference)

    assert (score.precision, score.recall) == pytest.approx((precision, recall), abs=0.005)
    assert score.verdict == verdict


def test_the_signature_covers_the_thresholds_and_the_fitted_weights():
    assert Scorer().signature.startswith("clinfescore:4|thresholds:0.85,0.45|weights:f0ee2bdf|")
