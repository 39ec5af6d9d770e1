"""The Solr client, with redirects and a frozen server."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from ckan.lib.search import SearchError

from ckanext.taghierarchy.adapters import solr_client
from ckanext.taghierarchy.adapters.solr import CountQuery, SolrSearch, TagSet


class RedirectHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.server.status)
        self.send_header("Location", self.server.target + self.path)
        self.end_headers()


@pytest.fixture
def redirect_server():
    with HTTPServer(("127.0.0.1", 0), RedirectHandler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_client_follows_redirects_with_its_body(portal, storage, redirect_server, monkeypatch):
    portal.load_datasets(["taxi"], ["bus"])
    client = solr_client._Client(f"{redirect_server.url}/select")
    monkeypatch.setattr(solr_client, "_get_client", lambda *arguments: client)
    query = CountQuery(TagSet(["taxi"]))
    redirect_server.target = storage.solr_url
    for redirect_server.status in (301, 302, 307, 308):
        assert SolrSearch().fetch_counts([query]) == {query: 1}
    redirect_server.target = redirect_server.url
    with pytest.raises(SearchError, match="HTTP 308"):
        SolrSearch().fetch_counts([query])


def test_frozen_solr_times_out(portal, services, monkeypatch):
    portal.load_datasets(["top", "leaf"])
    portal.build_with_links(("top", "leaf"))
    with monkeypatch.context() as patch, services.solr.frozen():
        patch.setattr(solr_client, "REQUEST_TIMEOUT", 0.2)
        with pytest.raises(SearchError, match=r"did not respond within 0\.2 seconds"):
            portal.call_action("tag_places", tags="leaf")
        for path in ("/tag-hierarchy", "/tag-hierarchy/export/json"):
            portal.get(path, status=503)
    portal.get("/tag-hierarchy")
