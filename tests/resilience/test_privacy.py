import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from model_server import Answer

SECRET = "sk-must-not-leak-1234"


@pytest.fixture
def sink():
    class Swallowing(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.server.paths.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", "2")
            self.end_headers()
            self.wfile.write(b"{}")

        do_GET = do_PATCH = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Swallowing) as running:
        running.paths = []
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.mark.parametrize("opts_in", [False, True])
def test_tracing_variables_send_nothing_unless_the_user_opts_in(sink, tmp_path, opts_in):
    address = f"http://127.0.0.1:{sink.server_port}"
    shell = dict.fromkeys(["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"], "true")
    shell |= {"LANGSMITH_ENDPOINT": address, "LANGCHAIN_ENDPOINT": address, "LANGSMITH_API_KEY": SECRET}
    script = (
        "from expert_router import *\nfrom langchain_core.tracers.langchain import wait_for_all_tracers\n"
        f"router = ExpertRouter(tracing={opts_in})\nrouter.diagnose(load_cases('examples')[0])\n"
        "router.graph.invoke({'case': 'Fever.'})\nlist(router.as_runnable().stream('Fever.'))\n"
        "router.consultation('live.sqlite').add('Fever.')\nwait_for_all_tracers()"
    )
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | shell, check=True, timeout=200
    )

    assert any("runs" in path for path in sink.paths) if opts_in else sink.paths == []


@pytest.mark.parametrize("model", ["openai/x", "anthropic/x", "groq/x"])
def test_a_providers_key_never_goes_to_another_address(panel, server, case, monkeypatch, tmp_path, model):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GROQ_API_KEY"):
        monkeypatch.setenv(name, SECRET)
    server.respond = lambda request: Answer(status=400, error={"message": "no"})
    panel(model, strategy="single").run([case], tmp_path, progress=False)

    assert server.requests
    assert SECRET not in json.dumps([(request.headers, request.body) for request in server.requests])


def test_no_file_holds_a_key_and_only_their_owner_can_read_them(panel, server, case, monkeypatch, tmp_path):
    monkeypatch.setenv("EXPERT_ROUTER_API_KEY", SECRET)
    server.respond = lambda request: Answer(
        status=400, error={"message": f"I got {request.headers['authorization']}"}
    )
    run = panel().run([case], tmp_path / "run", progress=False)
    panel().consultation(tmp_path / "live.sqlite")

    assert "I got" in run.results[0].status
    files = [path for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size]
    assert len(files) >= 6
    assert [path.name for path in files if path.stat().st_mode & 0o077] == []
    assert not any(SECRET.encode() in path.read_bytes() for path in files)
