"""A real HTTP server on loopback that speaks OpenAI's chat protocol and records what it receives."""

import json
import math
import re
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate


@dataclass
class Received:
    body: dict
    headers: dict
    path: str = ""

    @property
    def prompt(self):
        contents = [message.get("content") or "" for message in self.body["messages"]]
        parts = [[{"text": c}] if isinstance(c, str) else c for c in contents]
        return "\n".join(part.get("text", "") for content in parts for part in content)

    @property
    def role(self):
        """The expert's field, "chair" for the conclusion, or None."""
        found = re.findall(r"Your role: the panel's (?:expert in )?(.+?)(?:\. You attend|, who)", self.prompt)
        return found[-1] if found else None

    @property
    def tool_results(self):
        """What the model has been told of each of its tool calls."""
        return [line for line in self.prompt.splitlines() if line.startswith("Your call of ")]


@dataclass
class Answer:
    """Anything other than a plain reply."""

    content: object = None
    status: int = 200
    error: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)
    finish_reason: str = "stop"
    prompt_tokens: int | None = None
    drop: bool = False
    drip_seconds: float = 0
    message: dict = field(default_factory=dict)
    usage: dict = field(default_factory=dict)
    served_by: str | None = None
    logprobs: dict | None = None


def opinion(*names, **fields):
    hypotheses = [{"name": name, "probability": 0.6 / 2**place} for place, name in enumerate(names)]
    return {"explanation": "It fits.", "hypotheses": hypotheses, **fields}


def calling(*calls, **message):
    """A reply that calls tools natively. Each call is a name and its arguments, as data or as text."""
    functions = [{"name": n, "arguments": a if isinstance(a, str) else json.dumps(a)} for n, a in calls]
    made = [{"id": f"call_{n}", "type": "function", "function": f} for n, f in enumerate(functions)]
    return Answer(message={"tool_calls": made, **message}, finish_reason="tool_calls")


def calling_in_words(*calls):
    return {"tool_calls": [{"name": name, "arguments": arguments} for name, arguments in calls]}


def conclusion(name):
    return {"conclusion": "It fits.", "diagnosis": name, "differential": [{"name": name, "probability": 0.7}]}


def risk(chance):
    return {"answer": "yes" if chance >= 0.5 else "no", "risk": chance, "explanation": "It may."}


class TokenLimit:
    """An account's allowance of tokens for each window, which is refilled steadily or else slides."""

    def __init__(self, tokens, seconds, *, slides=False, says_when=False):
        self.tokens, self.seconds, self._slides, self._says_when = tokens, seconds, slides, says_when
        self._spent, self._left, self._last = deque(), tokens, -math.inf
        self._lock = threading.Lock()

    def wait_for(self, size, now):
        """0 if the request is let through."""
        if self._slides:
            while self._spent and self._spent[0][0] <= now - self.seconds:
                self._left += self._spent.popleft()[1]
        else:
            self._left = min(self.tokens, self._left + (now - self._last) * self.tokens / self.seconds)
            self._last = now
        if size <= self._left:
            self._left -= size
            self._spent.append((now, size))
            return 0
        if not self._slides:
            return (size - self._left) * self.seconds / self.tokens
        freed = accumulate(size for _, size in self._spent)
        then = next(t for (t, _), more in zip(self._spent, freed, strict=True) if self._left + more >= size)
        return then + self.seconds - now

    def refusal(self, request):
        with self._lock:
            wait = self.wait_for(len(request.prompt) // 4, time.monotonic())
        headers = {"Retry-After": math.ceil(wait)} if self._says_when else {}
        error = {"message": "Rate limit reached on tokens per min (TPM).", "code": "rate_limit_exceeded"}
        return Answer(status=429, headers=headers, error=error) if wait else None


def agreeable(request):
    return conclusion("Frostbite") if request.role == "chair" else opinion("Frostbite", "Erythromelalgia")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        server = self.server
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        if len(raw) < int(self.headers["Content-Length"]):
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Received(json.loads(raw), headers, self.path)
        with server.lock:
            server.requests.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
            if not (answer := server.refusal(request)):
                time.sleep(server.delay)
                answer = server.respond(request)
        finally:
            with server.lock:
                server.in_flight -= 1
        self._send(answer if isinstance(answer, Answer) else Answer(answer), request)

    def _send(self, answer, request):
        if answer.drop:
            self.close_connection = True
            return
        text = json.dumps(answer.content) if isinstance(answer.content, dict) else answer.content
        read, written = answer.prompt_tokens or len(request.prompt) // 4, len(text or "") // 4
        message = {"role": "assistant", "content": text} | answer.message
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        choice = {"index": 0, "message": message, "finish_reason": answer.finish_reason}
        completion = {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": answer.served_by or f"{request.body['model']}-as-served",
            "choices": [choice | ({"logprobs": answer.logprobs} if answer.logprobs else {})],
            "usage": usage | answer.usage,
        }
        payload = json.dumps(completion if answer.status == 200 else {"error": answer.error}).encode()
        padding = int(answer.drip_seconds * 20)
        self.send_response(answer.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(payload) + padding}
        for name, value in (headers | answer.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(padding):
            self.wfile.write(b" ")
            time.sleep(0.05)
        self.wfile.write(payload)


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock = threading.Lock()
        self.requests = []
        self.respond = agreeable
        self.refusal = lambda request: None
        """Asked before the delay, as a provider's front door is."""
        self.delay = 0
        self.in_flight = self.most_in_flight = 0

    @property
    def asked(self):
        """The requests, less any repeat that only checks whether a prompt was cut."""
        return [request for request in self.requests if "the prompt a little longer" not in request.prompt]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
