from model_server import conclusion, opinion

from expert_router import Case

HOSTILE = "<img src=x onerror=alert(1)> assay"


def test_requests_decisions_and_measures_are_shown(panel, server, open_report, tmp_path):
    reply = opinion("Frostbite", tests=["CBC", HOSTILE], decisions=[{"kind": "plan", "name": "Rewarm"}])
    server.respond = lambda request: conclusion("Frostbite") if request.role == "chair" else reply
    evidence = ["Numb toes.", "Blood count: normal.", "ECG: normal.", "EEG: normal."]
    stage = {"evidence": evidence, "decide": ["plan"], "reference": {"diagnosis": "Chilblains"}}
    run = panel(seek=True).run(
        [Case(id="1", stages=[stage], reference="Frostbite")], tmp_path / "run", progress=False
    )

    overview, timeline = open_report(run).inner_text("#overview"), open_report(run, "1").inner_text("#case")

    assert "seeking: obtained" in overview
    for words in (
        "CBC → E2 Blood count",
        f"{HOSTILE} → there is none",
        "Rewarm",
        "Chilblains",
        "satisficing",
    ):
        assert words in timeline
