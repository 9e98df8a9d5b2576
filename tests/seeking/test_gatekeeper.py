import re

import pytest
from model_server import Answer, conclusion, opinion
from ward_chart import CASE, MARKS

from expert_router import ModelError

MEANT = {"Blutbild": "COUNTMARK", "Hb-Wert": "COUNTMARK", "Röntgen": "RAYMARK", "Haut": "SKINMARK"}


def picking(request):
    asked = request.prompt.splitlines()[-1]
    marks = [mark for word, mark in MEANT.items() if word in asked]
    items = [re.search(rf"^(I\d+) .*{mark}", request.prompt, re.MULTILINE)[1] for mark in marks]
    return {"items": items, "refused": "Diagnose" in asked, "note": "OWNWORDS"}


@pytest.fixture
def kept(panel, server):
    """Makes routers whose one expert asks for `tests`, and whose gatekeeper replies with `keeper`."""

    def make(*tests, keeper=picking, **settings):
        replies = {"chair": conclusion("Frostbite")}
        server.respond = lambda request: (
            keeper(request)
            if request.role == "gatekeeper"
            else replies.get(request.role, opinion("Frostbite", tests=tests))
        )
        gatekeeper = {"gatekeeper_model": "openai/keeper", "gatekeeper_api_base": server.url}
        return panel(seek={"closure_guard": False}, top_k=1, **gatekeeper, **settings)

    return make


def outcomes(result):
    return [r.outcome for stage in result.stages for turn in stage.inquiry.turns for r in turn.requests]


def test_the_model_only_picks_and_a_later_item_stays_held_back(kept, server):
    result = kept("Blutbild", "Röntgen", "Hb-Wert", "Liquor", "Die Diagnose", "everything").diagnose(CASE)

    assert outcomes(result) == ["released", "not yet", "repeat", "none", "refused", "refused"]
    assert [request.text for request in result.stages[1].inquiry.delivered] == ["Röntgen"]
    to_the_panel = [request.prompt for request in server.requests if request.role != "gatekeeper"]
    seen = [tuple(mark for mark in (*MARKS, "OWNWORDS") if mark in prompt) for prompt in to_the_panel]
    assert seen == [(), ("COUNTMARK",), ("COUNTMARK", "RAYMARK"), ("COUNTMARK", "RAYMARK")]
    assert not re.search("Zanzibar|Trench|Rewarm", str([request.body for request in server.requests]))
    # "Everything" needs no model, and what came too early is not paid for again.
    assert [request.body["model"] for request in server.requests].count("keeper") == 5
    assert result.usage.calls == len(server.requests)


@pytest.mark.parametrize(
    "reply",
    ["There is none.", {"items": ["I99"]}, {"answer": "none"}, Answer(status=400, error={"message": "No."})],
)
def test_an_unusable_reply_fails_the_case_and_is_not_taken_for_none(kept, reply):
    with pytest.raises(ModelError, match="gatekeeper did not answer 'Blutbild'"):
        kept("Blutbild", keeper=lambda request: reply).diagnose(CASE)


def test_the_cap_on_calls_leaves_one_to_read_what_was_released(kept, server):
    result = kept("Blutbild", "Haut", max_calls_per_case=4, stop_after=1).diagnose(CASE)

    assert outcomes(result) == ["released"]
    assert [request.role == "gatekeeper" for request in server.requests] == [False, True, False, False]
    assert result.stages[0].inquiry.requests_left == 0
