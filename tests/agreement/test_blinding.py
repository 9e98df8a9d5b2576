from model_server import conclusion, opinion
from ward_study import read_rows

from expert_router import export_sheet


def test_a_sheet_does_not_show_whether_a_chair_was_called(panel, server, case, tmp_path):
    runs = []
    for strategy, grounds in (("sparse", "It fits."), ("single", "It fits."), ("adaptive", "Cold toes.")):
        reply = opinion("Frostbite", "Gout", explanation=grounds)
        server.respond = lambda request, reply=reply: (
            conclusion("Frostbite") if request.role == "chair" else reply
        )
        runs.append(panel(strategy=strategy).run([case], tmp_path / strategy, progress=False))

    export_sheet(runs, tmp_path / "sheet.csv")

    assert len({run.results[0].conclusion for run in runs}) == 3
    assert sorted(row["conclusion"] for row in read_rows(tmp_path / "sheet.csv")) == [
        "Cold toes.",
        "It fits.",
    ]
