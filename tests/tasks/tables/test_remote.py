"""Downloads from a server on this machine, which also acts as the proxy."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bakeoff.tasks.files import file_systems
from bakeoff.tasks.model.messages import InputError
from bakeoff.tasks.tables.table import read_table

LINES = [b"x,y\n", *(b"%d,a\n" % row for row in range(15))]


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.send_response(200)
        self.send_header("Content-Length", str(len(b"".join(LINES))))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        for line in LINES[:3] if self.path in ("/cut.csv", "/stalled.csv") else LINES:
            self.wfile.write(line)
            self.server.finished.wait({"/slow.csv": 0.2, "/stalled.csv": 60}.get(self.path, 0))

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    servers = []

    def start():
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.requests, server.finished = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.finished.set()
        server.shutdown()
        server.server_close()


def test_the_proxy_is_used_unless_the_host_is_exempt(serve, monkeypatch):
    origin, proxy = serve(), serve()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    assert len(read_table(f"{origin.url}/t.csv")) == 15
    assert (set(proxy.requests), origin.requests) == ({f"{origin.url}/t.csv"}, [])
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    read_table(f"{origin.url}/t.csv")
    assert set(origin.requests) == {"/t.csv"}


def test_a_proxy_that_is_down_is_named_as_the_cause(serve, monkeypatch):
    origin, proxy = serve(), serve()
    proxy.shutdown()
    proxy.server_close()
    monkeypatch.setenv("HTTP_PROXY", proxy.url)
    with pytest.raises(InputError, match="the proxy cannot be reached"):
        read_table(f"{origin.url}/t.csv")


def test_a_steady_download_outlasts_the_time_limit_and_a_stalled_one_ends(serve, monkeypatch):
    monkeypatch.setattr(file_systems, "MAX_SILENT_SECONDS", 2)
    server = serve()
    assert len(read_table(f"{server.url}/slow.csv")) == 15
    with pytest.raises(InputError, match="the server sent nothing for 2 seconds"):
        read_table(f"{server.url}/stalled.csv")


def test_a_download_that_is_cut_off_is_refused(serve):
    with pytest.raises(InputError, match="the download was cut off"):
        read_table(f"{serve().url}/cut.csv")
