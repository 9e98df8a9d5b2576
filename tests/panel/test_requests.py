"""What a server really receives from the panel."""

import base64
import json
import os

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from model_server import Answer, Received, agreeable, conclusion, opinion

from expert_router import Case, ExpertRouter, InputError, Result, StageResult

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def signed(request):
    """Each expert names a diagnosis that shows who said it, and about which case."""
    if request.role == "chair":
        return conclusion("Frostbite")
    mark = f"{request.role} of {'other' if 'OTHERMARK' in request.prompt else 'ward'}"
    return opinion(
        f"HELD<{mark}>", ruled_out=[{"name": f"OUT<{mark}>", "reason": "no"}], tests=[f"ASK<{mark}>"]
    )


@pytest.mark.parametrize(("strategy", "calls"), [("sparse", 7), ("dense", 35), ("single", 1)])
def test_calls_are_the_requests_received_and_none_holds_the_reference(panel, server, case, strategy, calls):
    result = panel(strategy=strategy).diagnose(case)

    assert result.usage.calls == len(server.requests) == calls
    assert result.usage.prompt_tokens == sum(len(request.prompt) // 4 for request in server.requests)
    assert not any("zanzibar" in json.dumps(request.body).lower() for request in server.requests)
    assert (result.diagnosis, result.reference) == ("Frostbite", "Zanzibar fever")


def test_a_stage_holds_nothing_of_later_ones_and_only_the_picked_are_asked(panel, server, case):
    stream = panel().stream(case)
    first = next(stream)

    assert isinstance(first, StageResult)
    assert (
        len(first.experts) == len({request.role for request in server.requests}) == len(server.requests) == 3
    )
    assert all("FIRSTMARK" in r.prompt and "SECONDMARK" not in r.prompt for r in server.requests)
    second, result = stream
    assert isinstance(result, Result)
    assert result.stages == (first, second)
    assert all("FIRSTMARK" in r.prompt and "SECONDMARK" in r.prompt for r in server.requests[3:])


def test_stopping_early_concludes_without_later_evidence(panel, server, case):
    result = panel(stop_after=1).diagnose(case)

    assert len(result.stages) == 1
    assert [request.role for request in server.requests][3:] == ["chair"]
    assert not any("SECONDMARK" in request.prompt for request in server.requests)


def test_a_second_prompt_holds_its_own_memory_and_nobody_elses(panel, server, case, tmp_path):
    server.respond = signed
    other = Case(id="other", stages=["A cough. OTHERMARK", "Wheeze. SECONDMARK"])
    panel(strategy="dense").run([case, other], tmp_path / "run", progress=False)

    second = [r for r in server.requests if "SECONDMARK" in r.prompt and r.role != "chair"]
    assert len(second) == 34
    for request in second:
        mark = f"{request.role} of {'other' if 'OTHERMARK' in request.prompt else 'ward'}"
        for kind in ("HELD", "OUT", "ASK"):
            assert request.prompt.count(f"{kind}<") == request.prompt.count(f"{kind}<{mark}>") == 1


@pytest.mark.parametrize(("memory", "leader"), [(True, "Frostbite"), (False, "Erythromelalgia")])
def test_what_was_ruled_out_reaches_the_next_opinion_only_with_memory(panel, server, case, memory, leader):
    def heeds_its_notes(request):
        if request.role == "chair":
            return agreeable(request)
        if "SECONDMARK" not in request.prompt:
            return opinion("Frostbite", ruled_out=[{"name": "Erythromelalgia", "reason": "toes are cold"}])
        return opinion("Frostbite" if "toes are cold" in request.prompt else "Erythromelalgia")

    server.respond = heeds_its_notes
    result = panel(strategy="dense", memory=memory).diagnose(case)

    assert result.stages[1].differential[0].name == leader


def test_the_evidence_is_a_shared_prefix_and_the_role_comes_last(panel, server, case):
    panel().diagnose(case)

    assert "SECONDMARK" in os.path.commonprefix([request.prompt for request in server.requests[3:]])  # noqa: RUF071
    assert all(request.prompt.split("\n\n")[-1].startswith("Your role") for request in server.requests)


def test_experts_are_consulted_in_parallel_up_to_the_cap(panel, server, case):
    server.delay = 0.25
    panel(strategy="dense", stop_after=1, concurrency=5).diagnose(case)

    assert server.most_in_flight == 5


def test_an_empty_stage_wakes_nobody_and_carries_the_differential(panel, server):
    result = panel().diagnose(Case(id="1", stages=["Numb toes.", "", "Blisters."]))

    assert result.stages[1].experts == ()
    assert result.stages[1].differential == result.stages[0].differential != ()
    assert len(server.requests) == 7


def test_what_cannot_be_right_is_dropped_and_recorded_not_asked_again(panel, server, case):
    held = [
        {"name": "Leprosy", "probability": 60, "supporting": ["e1", "E9"]},
        {"name": "Hansen's disease", "probability": 30},
    ]
    reply = {"hypotheses": held, "referrals": ["Psychiatry", "astrology"]}
    server.respond = lambda request: conclusion("Leprosy") if request.role == "chair" else reply
    result = panel(top_k=1, stop_after=1).diagnose(case)

    (said,) = result.stages[0].opinions
    assert [(h.name, h.probability, h.supporting) for h in said.hypotheses] == [("Leprosy", 0.6, ("E1",))]
    assert said.referrals == ("psychiatry",)
    assert [note.split(": ")[1] for note in said.dropped] == ["E9", "Hansen's disease", "astrology"]
    assert len(server.requests) == 2


def test_fusion_makes_one_entry_of_synonyms(panel, server, case):
    names = iter(["Leprosy", "Hansen disease", "Frostbite"])
    server.respond = lambda request: (
        conclusion("Leprosy") if request.role == "chair" else opinion(next(names))
    )
    result = panel(stop_after=1).diagnose(case)

    assert [entry.probability for entry in result.stages[0].differential] == [0.4, 0.2]


def test_referrals_and_the_differential_steer_the_next_stage(panel, server):
    reply = opinion("Retinitis pigmentosa", referrals=["ophthalmology"])
    server.respond = lambda request: conclusion("Frostbite") if request.role == "chair" else reply
    first, second = (
        panel().diagnose(Case(id="1", stages=["Chest pain and palpitations.", "A murmur."])).stages
    )

    assert "ophthalmology" not in first.experts
    assert "ophthalmology" in second.experts
    parts = next(score.parts for score in second.routing[0].scores if score.expert == "ophthalmology")
    assert parts["referrals"] > 0
    assert parts["differential"] > 0


def test_a_reply_off_the_schema_is_asked_for_again_and_counted(panel, server, case):
    server.respond = lambda r: opinion("Frostbite") if len(server.requests) > 1 else {"hypotheses": []}
    result = panel(strategy="single").diagnose(case)

    assert result.usage.calls == len(server.requests) == 2
    assert server.requests[0].body["response_format"]["json_schema"]["strict"]


def test_the_schema_is_left_out_only_once_the_server_refuses_it(panel, server, case):
    refusal = Answer(status=400, error={"message": "response_format is not supported"})
    server.respond = lambda request: refusal if request.body.get("response_format") else agreeable(request)
    result = panel(top_k=1).diagnose(case)

    assert result.usage.calls == len(server.requests) == 4


@pytest.mark.parametrize("images", [True, False])
def test_images_are_sent_only_when_asked(panel, server, tmp_path, images):
    (tmp_path / "toe.png").write_bytes(PIXEL)
    evidence = {"text": "A photograph of the toe.", "image": str(tmp_path / "toe.png")}
    panel(images=images).diagnose(Case(id="1", stages=[{"evidence": [evidence]}]))

    sent = [base64.b64encode(PIXEL).decode() in json.dumps(request.body) for request in server.requests]
    assert sent == [images] * 4


def test_a_file_that_is_no_picture_is_never_sent(panel, server, tmp_path):
    (tmp_path / "notes.png").write_text("private")
    with pytest.raises(InputError, match="not a PNG"):
        panel(images=True).diagnose(
            Case(id="1", stages=[{"evidence": [{"image": str(tmp_path / "notes.png")}]}])
        )
    assert server.requests == []


def test_a_model_known_not_to_see_is_refused(panel):
    with pytest.raises(InputError, match="cannot see images"):
        panel("openai/gpt-3.5-turbo", images=True)


def test_a_langchain_chat_model_can_play_the_experts(case):
    class Scripted(BaseChatModel):
        _llm_type = "scripted"

        def _generate(self, messages, stop=None, run_manager=None, **_):
            request = Received({"messages": [{"content": message.content} for message in messages]}, {})
            usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
            reply = AIMessage(f"```json\n{json.dumps(agreeable(request))}\n```", usage_metadata=usage)
            return ChatResult(generations=[ChatGeneration(message=reply)])

    result = ExpertRouter(Scripted()).diagnose(case)

    assert (result.diagnosis, result.usage.calls, result.usage.prompt_tokens) == ("Frostbite", 7, 70)
    assert result.usage.cost is None
