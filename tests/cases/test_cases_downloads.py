"""Fetching a pinned file, against a server on this computer."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from expert_router.cases import load_cases
from expert_router.core.errors import InputError
from expert_router.files import downloads
from expert_router.files.downloads import PublicFile, fetch

CONTENT = b"pinned content\n"
FILE = PublicFile(
    folder="set",
    name="rows.csv",
    repository="owner/project",
    commit="abc123",
    path="some data/rows.csv",
    sha256=hashlib.sha256(CONTENT).hexdigest(),
)
URL_PATH = "/owner/project/abc123/some%20data/rows.csv"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.server.stalls:
            self.server.released.wait(10)
        elif self.path != URL_PATH:
            self.send_error(404)
        else:
            self.send_response(200)
            self.end_headers()
            self.wfile.write(self.server.content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.content = [], CONTENT
        server.stalls, server.released = False, threading.Event()
        monkeypatch.setenv("EXPERT_ROUTER_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("EXPERT_ROUTER_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("EXPERT_ROUTER_DATA", str(tmp_path / "data"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        yield server
        server.released.set()
        server.shutdown()
        thread.join()


@pytest.fixture
def supplied(tmp_path):
    (tmp_path / "data" / "set").mkdir(parents=True)
    return tmp_path / "data" / "set" / "rows.csv"


def test_the_default_address_is_github(monkeypatch):
    monkeypatch.delenv("EXPERT_ROUTER_MIRROR", raising=False)
    assert FILE.url == "https://raw.githubusercontent.com" + URL_PATH


def test_downloads_once(mirror):
    assert fetch(FILE).read_bytes() == fetch(FILE).read_bytes() == CONTENT
    assert mirror.requests == [URL_PATH]


def test_a_damaged_cached_copy_is_replaced(mirror):
    fetch(FILE).write_bytes(b"damaged")
    assert fetch(FILE).read_bytes() == CONTENT


def test_a_supplied_copy_needs_no_download(mirror, supplied):
    supplied.write_bytes(CONTENT)
    assert fetch(FILE) == supplied
    assert mirror.requests == []


def test_a_supplied_copy_is_verified_and_left_alone(mirror, supplied):
    supplied.write_bytes(b"edited")
    with pytest.raises(InputError, match="is not the pinned file"):
        fetch(FILE)
    assert supplied.read_bytes() == b"edited"


def test_a_wrong_download_is_not_kept(mirror, tmp_path):
    mirror.content = b"a login page"
    with pytest.raises(InputError, match="SHA256"):
        fetch(FILE)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_silent_server_times_out(mirror, monkeypatch):
    mirror.stalls = True
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.1)
    with pytest.raises(InputError, match="timed out"):
        fetch(FILE)


def test_a_failure_says_what_to_get_and_where_to_put_it(mirror, tmp_path):
    with pytest.raises(InputError, match=r"Get it from http://127\.0\.0\.1.*404") as caught:
        load_cases("mac")
    assert f"save it as {tmp_path / 'data' / 'mac' / 'rare_disease_302.json'}" in str(caught.value)
