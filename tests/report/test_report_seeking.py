import re

from model_server import conclusion, opinion
from report_runs import texts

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


def test_a_case_shows_its_process_and_the_key_items_it_missed(panel, server, open_report, printed, tmp_path):
    reply = opinion("Frostbite", tests=["CBC"])
    server.respond = lambda request: conclusion("Frostbite") if request.role == "chair" else reply
    evidence = ["Numb toes.", "Blood count: normal.", "ECG: normal.", "EEG: normal."]
    stage = {"evidence": evidence, "reference": {"key_items": ["Blood count", "ECG"]}}
    run = panel(seek=True).run([Case(id="1", stages=[stage])], tmp_path / "run", progress=False)
    page = open_report(run, "1")

    assert texts(page, ".missed-items :is(h3, .tag)") == ["Key items missed: 1 of 2", "ECG"]
    assert texts(page, ".process tr:has-text('recall') :is(small, b)") == [
        "The share of the key items that was released.",
        "50%",
    ]
    assert re.search(r"key items missed +ECG *\n", printed(run, "1"))
