"""A score can be worked out from the page, and the page says what its words mean."""

import re

import pytest
from model_server import conclusion, opinion
from report_runs import texts, unfold

from expert_router import Case, ExpertRouter
from expert_router.protocols import Decision, Hypothesis, Opinion, Profile, Routing


def test_precision_and_recall_follow_from_the_facts_table(open_report, printed, ward_run):
    page, score = unfold(open_report(ward_run, "ward-2")), ward_run.grades[2].score
    table = page.get_by_role("table", name="Facts of the conclusion")

    for side, figure in (("conclusion", score.precision), ("reference", score.recall)):
        cells = [
            re.fullmatch(r"(\w+), weight (.+), credit (.+)", c)
            for c in texts(table, f"[data-title={side}] small")
        ]
        earned = sum(float(cell[2]) * float(cell[3]) for cell in cells)
        assert earned / sum(float(cell[2]) for cell in cells) == pytest.approx(figure, abs=1e-4)
        assert [cell[1] for cell in cells] == ["diagnosis", "finding", "finding"]
    assert texts(page, ".working dd")[-1].endswith(f"= {score.f1:.3f}")
    assert "jaundice (finding, weight 0.05, credit 0)" in printed(ward_run, "ward-2")


@pytest.mark.parametrize(
    ("answer", "reference", "why"),
    [
        ("Frostbite", "Frostbite", "It names the reference's diagnosis or a more specific one"),
        (
            "Gout",
            "Frostbite",
            "it lacks the reference's 'Frostbite'; it names 'Gout', which the reference does not",
        ),
        ("Diabetes mellitus", "Type 1 diabetes mellitus", "is not the same as the reference's"),
        ("Diabetes mellitus", "Type 1 diabetes mellitus", 'and "partly" needs 0.45.'),
    ],
)
def test_the_verdict_says_why(open_report, printed, panel, server, tmp_path, answer, reference, why):
    server.respond = lambda request: conclusion(answer) if request.role == "chair" else opinion(answer)
    run = panel().run(
        [Case(id="1", stages=["Unwell."], reference=reference)], tmp_path / "run", progress=False
    )

    for shown in (open_report(run, "1").inner_text(".why"), printed(run, "1")):
        assert why in shown
        assert "The verdict is on the diagnosis alone. F1 is on the whole conclusion" in shown


def test_decisions_are_paired_and_lead_the_run(open_report, printed, capsys, tmp_path):
    def coded(**codes):
        return [Decision(kind="diagnosis", name=name, codes=[f"10:{code}"]) for name, code in codes.items()]

    class Coder:
        profile = Profile(id="coder", field="coding")

        async def consult(self, brief):
            held = Hypothesis(name="Gout", probability=0.5)
            return Opinion(hypotheses=[held], decisions=coded(Asthma="J45", Acute="I5021", Gout="M10"))

        async def route(self, situation):
            return Routing(experts=("coder",))

    truth = {"decisions": coded(Chronic="I5023", Asthma="J45", Sepsis="A41", Anemia="D64")}
    case = Case(
        id="1",
        stages=[{"evidence": "Breathless.", "decide": ["diagnosis"], "reference": truth}],
        reference="Sepsis",
    )
    run = ExpertRouter(experts=[Coder()], router=Coder()).run([case], tmp_path / "run")
    summary = capsys.readouterr().out
    overview, page = open_report(run), open_report(run, "1")

    assert [texts(row, "th, td") for row in page.locator(".decisions tbody tr").all()] == [
        ["matched", "AsthmaICD-10 J45", "AsthmaICD-10 J45", "1"],
        ["partly", "AcuteICD-10 I5021", "ChronicICD-10 I5023", "0.75"],
        ["missed", "", "SepsisICD-10 A41", ""],
        ["missed", "", "AnemiaICD-10 D64", ""],
        ["extra", "GoutICD-10 M10", "", ""],
    ]
    for shown in (page.inner_text("#case"), printed(run, "1")):
        assert "F1 0.500 = 2 * 1.75 credit / (3 decided + 4 true)" in shown
    assert "true: Chronic (ICD-10 I5023); credit 0.75" in printed(run, "1")
    assert texts(overview, ".figure:visible :is(dt, strong)") == ["Diagnosis F1", "0.500"]
    assert texts(overview, ".cases th")[:3] == ["case", "diagnosis F1", "verdict"]
    assert summary.index("diagnosis F1") < summary.index("ClinFEScore")


def test_a_plan_is_paired_as_it_was_scored(open_report, panel, server, tmp_path):
    steps = [{"kind": "plan", "name": name} for name in ("Give warfarin", "Rewarm the feet", "Chest X-ray")]
    reply = opinion("Frostbite", decisions=steps)
    server.respond = lambda request: conclusion("Frostbite") if request.role == "chair" else reply
    stage = {"evidence": "Numb toes.", "decide": ["plan"], "reference": {"decisions": steps[1:]}}
    page = open_report(panel().run([Case(id="1", stages=[stage])], tmp_path / "run", progress=False), "1")

    assert texts(page, ".decisions tbody th") == ["matched", "missed", "extra", "extra"]
    assert (
        page.inner_text("p.working")
        == "Score 0.500 = 1 credit / 2 true. Only the panel's first 2 can earn credit."
    )


def test_routing_parts_and_flags_are_explained(open_report, printed, examples, tmp_path):
    case = examples[0].model_copy(update={"flags": ("not_a_diagnosis",)})
    run = ExpertRouter().run([case], tmp_path / "run", progress=False)
    page, meaning = (
        unfold(open_report(run, case.id)),
        "The question asks for something other than a diagnosis.",
    )
    stage = page.locator(".timeline > li").first

    assert texts(stage, ".meanings dt") == texts(stage, ".scores + .legend span") != []
    assert re.search(r" is a candidate \(knowledge base, [\d.]+%\)", " ".join(texts(page, ".reason")))
    for shown in (page.inner_text("#case"), open_report(run).inner_text("#overview"), printed(run, case.id)):
        assert meaning in shown


def test_a_phone_has_the_last_columns_in_view(open_report, panel, tmp_path):
    stages = [{"name": f"investigations {n}", "evidence": f"Numb toes, day {n}."} for n in range(7)]
    case = Case(id="1", stages=stages, reference="Frostbite with rhabdomyolysis and hyperbilirubinaemia")
    page = unfold(open_report(panel().run([case], tmp_path / "run", progress=False), "1", width=360))

    for cells in ("#case .heatmap td:last-child", ".facts [data-title=why]"):
        boxes = [cell.bounding_box() for cell in page.locator(cells).all()]
        assert boxes
        assert all(box["width"] > 40 and box["x"] + box["width"] <= 360 for box in boxes)
