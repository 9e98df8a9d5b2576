"""A loopback server that speaks OpenAI's, Anthropic's and Gemini's protocols, chosen by the path."""

import json
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler

from model_server import ModelServer, conclusion, opinion

ANY_SHAPE = opinion("Frostbite") | conclusion("Frostbite") | {"experts": ["neurology"]}
_ENDINGS = {
    "openai": {"whole": "stop", "cut": "length", "refused": "stop"},
    "anthropic": {"whole": "end_turn", "cut": "max_tokens", "refused": "refusal"},
    "gemini": {"whole": "STOP", "cut": "MAX_TOKENS", "refused": "SAFETY"},
}


@dataclass
class Says:
    content: dict | None = None
    ending: str = "whole"


@dataclass
class Fails:
    status: int
    error: dict


def _openai(body, says):
    refusal = "I cannot help with that." if says.ending == "refused" else None
    message = {"role": "assistant", "content": says.content and json.dumps(says.content), "refusal": refusal}
    return {
        "id": "reply",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": _ENDINGS["openai"][says.ending]}],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": 50,
            "total_tokens": 150,
            "completion_tokens_details": {"reasoning_tokens": 30},
        },
    }


def _anthropic(body, says):
    ending, blocks = _ENDINGS["anthropic"][says.ending], []
    if says.content and body.get("tools"):
        ending = "tool_use"
        blocks = [{"type": "tool_use", "id": "t", "name": body["tools"][0]["name"], "input": says.content}]
    elif says.content:
        blocks = [
            {"type": "thinking", "thinking": json.dumps(opinion("Gout")), "signature": "s"},
            {"type": "text", "text": json.dumps(says.content)},
        ]
    return {
        "id": "reply",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": blocks,
        "stop_reason": ending,
        "usage": {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 50},
    }


def _gemini(_, says):
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "thoughtsTokenCount": 30}
    reply = {"usageMetadata": usage | {"totalTokenCount": 150}}
    if says.ending == "blocked":
        return reply | {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
    candidate = {"index": 0, "finishReason": _ENDINGS["gemini"][says.ending]}
    if says.content:
        candidate["content"] = {"role": "model", "parts": [{"text": json.dumps(says.content)}]}
    return reply | {"candidates": [candidate]}


_PROTOCOLS = {"/chat/completions": _openai, "/v1/messages": _anthropic, ":generateContent": _gemini}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.betas = self.headers.get("anthropic-beta", "")
        answer = self.server.respond(body)
        (speak,) = [speak for path, speak in _PROTOCOLS.items() if path in self.path]
        failed = isinstance(answer, Fails)
        payload = json.dumps({"error": answer.error} if failed else speak(body, answer), indent=2).encode()
        self.send_response(answer.status if failed else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)


class ProviderServer(ModelServer):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = _Handler
        self.url = self.url.removesuffix("/v1")
        self.respond = lambda body: Says(ANY_SHAPE)

    def at_first(self, *answers):
        waiting = list(answers)
        self.respond = lambda body: waiting.pop(0) if waiting else Says(ANY_SHAPE)
