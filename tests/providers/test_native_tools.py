"""Native tool calls in Anthropic's and Gemini's protocols, whose signed thinking must go back with them."""

import json

import provider_server
import pytest
from provider_server import ANY_SHAPE, ProviderServer, Says

from expert_router import Case, ExpertRouter

NAME, ARGUMENTS, SIGNATURE = "knowledge_findings", {"disease": "gout"}, "U0lHTkVE"
PLAIN = dict(provider_server._PROTOCOLS)


def anthropic(body, says):
    reply = PLAIN["/v1/messages"](body | {"tools": None}, says)
    blocks = [
        {"type": "thinking", "thinking": "Look it up.", "signature": SIGNATURE},
        {"type": "tool_use", "id": "toolu_1", "name": NAME, "input": ARGUMENTS},
    ]
    return reply if says.content else reply | {"content": blocks, "stop_reason": "tool_use"}


def gemini(body, says):
    reply = PLAIN[":generateContent"](body, says)
    call = {"functionCall": {"name": NAME, "args": ARGUMENTS}, "thoughtSignature": SIGNATURE}
    reply["candidates"][0].setdefault("content", {"role": "model", "parts": [call]})
    return reply


@pytest.mark.parametrize(
    ("model", "path", "speak", "result"),
    [
        ("anthropic/claude-opus-5", "/v1/messages", anthropic, "tool_result"),
        ("gemini/gemini-2.5-flash", ":generateContent", gemini, "function_response"),
    ],
)
def test_a_call_goes_back_with_its_signature_and_its_result(monkeypatch, model, path, speak, result):
    monkeypatch.setitem(provider_server._PROTOCOLS, path, speak)
    with ProviderServer() as server:
        server.at_first(Says(), Says(ANY_SHAPE))
        router = ExpertRouter(model, api_base=server.url, strategy="single", tools=["knowledge"])
        [opinion] = router.diagnose(Case(id="toe", stages=["A hot toe."])).stages[0].opinions
    _, called, answered = map(
        json.dumps, server.requests[1].get("messages") or server.requests[1]["contents"]
    )

    assert opinion.tool_calls[0].found[0].title == "gout"
    assert SIGNATURE in called and '"text": ""' not in called
    assert result in answered and "Your call of" in answered
