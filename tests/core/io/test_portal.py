"""Reading datasets over HTTP, from a local server."""

import json
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.io.sources import portal, read_source

ENDPOINT = "/api/3/action/package_search"
KEYS = [str(index) for index in range(8)]


class Request(NamedTuple):
    #: The position among the server's requests, from 0.
    number: int
    path: str
    start: int
    rows: int


class Reply(NamedTuple):
    body: str = ""
    status: int = 200
    headers: dict | None = None


@pytest.fixture(autouse=True)
def delays(monkeypatch):
    """The requested sleeps, which are skipped."""
    recorded = []
    monkeypatch.setattr(portal.time, "sleep", recorded.append)
    return recorded


@pytest.fixture
def start_server():
    """Serve `make_reply(request)` on localhost, and return the base URL."""
    with ExitStack() as stack:

        def start(make_reply):
            requests = []

            class Handler(BaseHTTPRequestHandler):
                def do_GET(self):
                    query = parse_qs(urlsplit(self.path).query)
                    start, rows = (int(query.get(name, [0])[0]) for name in ("start", "rows"))
                    requests.append(Request(len(requests), self.path, start, rows))
                    reply = make_reply(requests[-1])
                    self.send_response(reply.status)
                    for header in (reply.headers or {}).items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(reply.body.encode())

                def log_message(self, *arguments):
                    pass

            server = stack.enter_context(HTTPServer(("127.0.0.1", 0), Handler))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(server.shutdown)
            return f"http://127.0.0.1:{server.server_port}"

        yield start


def make_page(request, omitted=(), max_rows=3):
    keys = KEYS[request.start : request.start + min(request.rows, max_rows)]
    results = [{"id": key, "title": "t"} for key in keys if key not in omitted]
    return Reply(json.dumps({"result": {"count": len(KEYS), "results": results}}))


def read_keys(url, progress=lambda *arguments: None):
    return [dataset.key for dataset in read_source(url, progress)]


@pytest.mark.parametrize(
    "suffix", ["", "/", "/api", "/api/", "/api/3", f"{ENDPOINT}?rows=1", "/dataset/?q=a"]
)
@pytest.mark.parametrize("root", ["", "/data"])
def test_portal_url_is_reduced_to_site_root(start_server, root, suffix):
    def make_reply(request):
        is_endpoint = request.path.startswith(f"{root}{ENDPOINT}?")
        return make_page(request) if is_endpoint else Reply(status=404)

    assert read_keys(start_server(make_reply) + root + suffix) == KEYS


@pytest.mark.parametrize("failing_number", [0, 1])
@pytest.mark.parametrize(
    "failure",
    [
        Reply(status=500),
        Reply(status=524),
        Reply('{"result": {"cou'),
        Reply('{"result": {"cou', headers={"Content-Length": "999"}),
        Reply("9\r\n{", headers={"Transfer-Encoding": "chunked"}),
        Reply(status=429, headers={"Retry-After": "soon"}),
    ],
)
def test_portal_page_is_retried_after_transient_failure(start_server, failure, failing_number):
    url = start_server(lambda r: failure if r.number == failing_number else make_page(r))
    assert read_keys(url) == KEYS


def test_portal_page_is_retried_after_redirect(start_server):
    target = start_server(lambda r: Reply(status=503) if r.number == 1 else make_page(r))
    url = start_server(lambda r: Reply(status=301, headers={"Location": target + r.path}))
    assert read_keys(url) == KEYS


def test_portal_rate_limit_waits_for_retry_after(start_server, delays):
    limited = Reply(status=429, headers={"Retry-After": "45"})
    assert read_keys(start_server(lambda r: limited if r.number < 2 else make_page(r))) == KEYS
    assert delays == [45, 45]


def test_portal_rate_limit_backs_off_for_two_minutes(start_server, delays):
    with pytest.raises(InputError, match="after 9 attempts: the server returned HTTP 429"):
        read_keys(start_server(lambda request: Reply(status=429)))
    assert sum(delays) > 120


def test_portal_gateway_timeout_reduces_page_size(start_server):
    url = start_server(lambda r: Reply(status=504) if r.rows > 20 else make_page(r))
    assert read_keys(url) == KEYS


@pytest.mark.parametrize("max_rows", [3, 1000])
@pytest.mark.parametrize("omitted", ["0", "4", "7", "67", "15"])
def test_portal_records_counted_but_omitted_are_reported(start_server, omitted, max_rows):
    stages = []
    url = start_server(lambda request: make_page(request, omitted, max_rows))
    keys = read_keys(url, lambda stage, *counts: stages.append(stage))
    assert keys == [key for key in KEYS if key not in omitted]
    assert stages[-1] == f"The portal counts 8 datasets but sent {len(keys)}"


@pytest.mark.parametrize(
    ("make_reply", "cause"),
    [
        (lambda request: make_page(request._replace(start=0)), "stopped after 3 of 8"),
        (lambda r: make_page(r, KEYS if r.start else ()), "stopped after 3 of 8"),
        (lambda request: Reply("<html>"), "did not return a CKAN package_search reply"),
        (lambda request: Reply(status=404), "HTTP 404"),
    ],
)
def test_portal_permanent_failure_is_not_retried(start_server, delays, make_reply, cause):
    with pytest.raises(InputError, match=cause):
        read_keys(start_server(make_reply))
    assert delays == []


def test_portal_refused_connection_is_not_retried(delays):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Cannot connect"):
            read_keys(f"http://127.0.0.1:{unlistening.getsockname()[1]}")
    assert delays == []


@pytest.mark.parametrize(
    "first_reply", [Reply(status=502), Reply("{", 200, {"Content-Length": "9"})]
)
def test_catalogue_url_is_downloaded_with_retries(start_server, first_reply):
    catalogue = Reply(json.dumps({"dataset": [{"identifier": "x1", "title": "Dams"}]}, indent=1))

    def make_reply(request):
        assert request.path == "/data.json?version=3"
        return catalogue if request.number else first_reply

    assert read_keys(start_server(make_reply) + "/data.json?version=3") == ["x1"]
