"""A run's headline is the share correct, and exact concept comes second."""

import pytest
from model_server import opinion

from expert_router import Case, compare, load_run
from expert_router.report.movement import movement

STAGES = ["A man has numb white toes after a night in the snow.", "The toes now show clear blisters."]


def answering(*names, conclusion="It fits."):
    differential = [{"name": name, "probability": 0.7 / n} for n, name in enumerate(names, 1)]
    chair = {"conclusion": conclusion, "diagnosis": names[0], "differential": differential}
    return lambda request: chair if request.role == "chair" else opinion(*names)


@pytest.mark.parametrize(
    ("names", "reference", "correct_rank", "exact_rank"),
    [
        (["Usher syndrome type 1B with cataract"], "Usher syndrome", 1, None),
        (["Usher syndrome (USH, MYO7A-related)"], "Usher syndrome", 1, 1),
        (["Usher syndrome (type 2)"], "Usher syndrome (type 1)", None, None),
        (["Leprosy"], "Leprosy/Hansen disease", 1, 1),
        (["Marfan syndrome"], "MARFAN SYNDROME; MFS", 1, 1),
        (["Gout", "Wound botulism"], "Botulism", 2, None),
        (["Usher syndrome"], "Usher syndrome type 1", None, None),
    ],
)
def test_ranks(panel, server, tmp_path, names, reference, correct_rank, exact_rank):
    server.respond = answering(*names)
    run = panel().run([Case(id="a", stages=STAGES, reference=reference)], tmp_path, progress=False)
    grade, figures = load_run(tmp_path).grades[0], run.summary.figures

    assert (grade.correct_rank, grade.rank) == (correct_rank, exact_rank)
    assert (
        figures.correct
        == figures.final_correct.top_1
        == figures.stages[0].correct.top_1
        == (correct_rank == 1)
    )
    assert figures.final_correct.top_5 == bool(correct_rank)


def test_the_diagnosis_decides_and_calibration_is_against_it(panel, server, tmp_path):
    cases = [Case(id="a", stages=STAGES, reference="Botulism")]
    server.respond = answering(
        "Wound botulism", conclusion="Wound botulism was first thought of. The final diagnosis is gout."
    )
    runs = [panel(top_k=k).run(cases, tmp_path / str(k), progress=False) for k in (1, 2)]
    arm = compare(*runs).arms[0]

    assert runs[0].grades[0].score.verdict == "wrong"
    assert (arm.correct.value, arm.top_1.value) == (1, 0)
    assert arm.brier.value == pytest.approx(0.3**2)


def test_a_correct_subtype_keeps_its_own_row_in_the_timeline(panel, server, tmp_path):
    orders = {False: ["Wound botulism", "Botulism"], True: ["Botulism", "Wound botulism"]}
    server.respond = lambda request: answering(*orders[request.role == "chair"])(request)
    run = panel().run([Case(id="a", stages=STAGES, reference="Botulism")], tmp_path, progress=False)

    tracks = movement(run.results[0], run.grades[0]).tracks

    assert [(t.name, t.is_reference, [place.rank for place in t.places]) for t in tracks] == [
        ("Botulism", True, [2, 2, 1]),
        ("Wound botulism", False, [1, 1, 2]),
    ]
