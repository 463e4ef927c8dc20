from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from threading import Thread
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.io import savemat

from sslkit.datasets import DatasetUnavailable, load_pie, load_yale, sources

# Two 2 x 2 images, column by column as MATLAB stores them.
_file = BytesIO()
savemat(_file, {"fea": np.uint8([[0, 51, 102, 255], [5, 5, 5, 5]]), "gnd": [[7], [3]]})
GOOD = _file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        busy = self.server.requests <= self.server.busy_for
        self.send_response(429 if busy else self.server.status)
        self.send_header("Retry-After", self.server.retry_after)
        self.send_header("Content-Length", str(len(GOOD)))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.status, server.requests = GOOD, 200, 0
        server.busy_for, server.retry_after = 0, ""
        url = f"http://127.0.0.1:{server.server_port}/Yale.mat"
        source = sources.Source("Yale.mat", url, sha256(GOOD).hexdigest())
        monkeypatch.setitem(sources.SOURCES, "yale", source)
        monkeypatch.setattr(sources.pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("SSLKIT_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SSLKIT_OFFLINE", raising=False)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_silent_upright_and_kept_for_offline_use(server, monkeypatch, capfd):
    data = load_yale()
    assert np.allclose(data.images[0], [[0, 0.4], [0.2, 1]])
    assert data.y.tolist() == [1, 0]
    monkeypatch.setenv("SSLKIT_OFFLINE", "1")
    assert np.array_equal(load_yale().X, data.X)
    assert server.requests == 1
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [(GOOD[:50], 200, "download"), (GOOD[::-1], 200, "wrong checksum"), (GOOD, 404, "HTTP 404")],
    ids=["truncated", "wrong file", "not found"],
)
def test_a_bad_download_leaves_nothing_behind(server, tmp_path, body, status, message):
    server.body, server.status = body, status
    with pytest.raises(DatasetUnavailable, match=message):
        load_yale()
    assert list((tmp_path / "cache").iterdir()) == []
    server.body, server.status = GOOD, 200
    assert len(load_yale().y) == 2


def test_a_damaged_cache_is_fetched_again(server, tmp_path):
    load_yale()
    (tmp_path / "cache" / "Yale.mat").write_bytes(GOOD[:50])
    assert len(load_yale().y) == 2
    assert server.requests == 2


def test_offline_asks_no_server(server, monkeypatch):
    monkeypatch.setenv("SSLKIT_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match="SSLKIT_OFFLINE"):
        load_yale()
    assert server.requests == 0


def test_a_supplied_file_is_used_and_never_replaced(server, tmp_path):
    supplied = tmp_path / "Yale.mat"
    supplied.write_bytes(GOOD)
    assert len(load_yale().y) == 2
    supplied.write_bytes(GOOD[:50])
    with pytest.raises(ValueError, match="damaged"):
        load_yale()
    assert supplied.read_bytes() == GOOD[:50]
    assert server.requests == 0


def test_all_of_pie_must_be_supplied(server, tmp_path):
    with pytest.raises(DatasetUnavailable, match="PIE_32x32.mat"):
        load_pie()
    (tmp_path / "PIE_32x32.mat").write_bytes(GOOD)
    assert load_pie().checksum == sha256(GOOD).hexdigest()


def test_a_silent_server_is_waited_for_once(server, monkeypatch):
    monkeypatch.setattr(sources, "TIMEOUT_SECONDS", 0.05)
    monkeypatch.setattr(sources, "_silent_hosts", set())
    server.shutdown()
    with pytest.raises(DatasetUnavailable, match="Timeout"):
        load_yale()
    with pytest.raises(DatasetUnavailable, match="timed out earlier"):
        load_yale()


@pytest.mark.parametrize(("asked", "pauses"), [("", [1, 4]), ("2", [2, 2]), ("9999", [30, 30])])
def test_a_busy_server_is_asked_again_after_a_pause(server, monkeypatch, asked, pauses):
    slept = []
    monkeypatch.setattr(sources, "time", SimpleNamespace(sleep=slept.append))
    server.busy_for, server.retry_after = 2, asked
    assert len(load_yale().y) == 2
    assert slept == pauses


def test_a_server_that_stays_busy_is_reported_with_its_status(server):
    server.busy_for, server.retry_after = 99, "0"
    with pytest.raises(DatasetUnavailable, match="HTTP 429 Too Many Requests"):
        load_yale()
    assert server.requests == 3


@pytest.mark.parametrize("scheme", ["http", "socks9", "ftp"])
def test_a_proxy_that_fails_is_named_without_its_password(server, monkeypatch, scheme):
    """The one server is both the proxy and the origin."""
    server.status = 407
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("NO_PROXY", "")
    monkeypatch.setenv("http_proxy", f"{scheme}://me:secret@127.0.0.1:{server.server_port}")
    with pytest.raises(DatasetUnavailable, match="through the proxy") as caught:
        load_yale()
    assert "checksum" not in str(caught.value) and "secret" not in str(caught.value)
    assert ("HTTP 407" in str(caught.value)) == (scheme == "http")
