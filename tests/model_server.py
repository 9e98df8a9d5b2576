"""A real HTTP server on loopback that speaks OpenAI's chat protocol and records what it receives."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    body: dict
    headers: dict

    @property
    def prompt(self):
        contents = [message["content"] for message in self.body["messages"]]
        parts = [[{"text": c}] if isinstance(c, str) else c for c in contents]
        return "\n".join(part.get("text", "") for content in parts for part in content)

    @property
    def role(self):
        """The expert's field, "chair" for the conclusion, or None."""
        found = re.findall(r"Your role: the panel's (?:expert in )?(.+?)(?:\. You attend|, who)", self.prompt)
        return found[-1] if found else None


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


def opinion(*names, **fields):
    hypotheses = [{"name": name, "probability": 0.6 / 2**place} for place, name in enumerate(names)]
    return {"explanation": "It fits.", "hypotheses": hypotheses, **fields}


def conclusion(name):
    return {"conclusion": "It fits.", "diagnosis": name, "differential": [{"name": name, "probability": 0.7}]}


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
        request = Received(json.loads(raw), {name.lower(): value for name, value in self.headers.items()})
        with server.lock:
            server.requests.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        try:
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
        message = {"role": "assistant", "content": text}
        completion = {
            "id": "reply",
            "object": "chat.completion",
            "created": 0,
            "model": f"{request.body['model']}-as-served",
            "choices": [{"index": 0, "message": message, "finish_reason": answer.finish_reason}],
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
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

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.lock = threading.Lock()
        self.requests = []
        self.respond = agreeable
        self.delay = 0
        self.in_flight = self.most_in_flight = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
