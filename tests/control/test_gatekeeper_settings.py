"""The gatekeeper's model is set, counted, capped and estimated like any other."""

import pytest
from model_server import agreeable, opinion

from expert_router import Case, ExpertRouter, InputError, protocols

CASE = Case(
    id="ward-1",
    stages=[
        "A 40-year-old man has numb white toes after a night in the snow.",
        ["Doppler ultrasound shows no flow in the toes.", "The serum glucose is normal."],
    ],
)
SEEKING = {"top_k": 1, "seek": {"budget": 4}, "gatekeeper_model": "openai/clerk"}


@pytest.fixture(autouse=True)
def asks_for_a_test(server):
    def respond(request):
        if request.body["model"] == "clerk":
            return {"items": ["I1"]}
        return agreeable(request) if request.role == "chair" else opinion("Frostbite", tests=["Doppler"])

    server.respond = respond


def test_it_has_its_own_parameters_and_one_seed_in_every_repeat(panel, server, tmp_path):
    settings = SEEKING | {"params": {"temperature": 0.9}, "gatekeeper_params": {"top_p": 0.3}}
    runs = [panel(seed=n, **settings).run([CASE], tmp_path / str(n), progress=False) for n in (0, 1)]

    bodies = [request.body for request in server.requests if request.body["model"] == "clerk"]
    assert {(body["temperature"], body["top_p"], body["seed"]) for body in bodies} == {(0, 0.3, 0)}
    assert sum(call.role == "gatekeeper" for run in runs for call in run.ledger()) == len(bodies)
    assert sum(run.summary.usage.calls for run in runs) == len(server.requests)
    with pytest.raises(InputError, match="gatekeeper_model was"):
        panel(top_k=1, seek={"budget": 4}).run([CASE], runs[0].path)


def test_it_counts_in_the_estimate_and_the_cap_on_a_case(panel, server):
    prices = {"prices": {"openai/scripted": (0, 0), "openai/clerk": (1, 1)}}
    estimate = panel(**SEEKING, limits=prices).estimate([CASE])

    assert (estimate.cost > 0, server.requests) == (True, [])
    assert estimate.calls >= panel(**SEEKING).diagnose(CASE).usage.calls
    assert panel(**SEEKING, max_calls_per_case=4).diagnose(CASE).usage.calls <= 4


def test_it_is_refused_where_it_would_not_be_asked():
    with pytest.raises(InputError, match="without seek"):
        ExpertRouter(gatekeeper_model="openai/clerk")
    with pytest.raises(InputError, match="leave out gatekeeper_model"):
        ExpertRouter(source=lambda case: protocols.Chart(case.stages), **SEEKING)
