"""Downloads, against a hub on the loopback interface."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import close_session, constants

from ckanext.taghierarchy.core.corpus import embeddings_hub
from ckanext.taghierarchy.core.corpus.embeddings import load_embedding_model
from ckanext.taghierarchy.core.corpus.embeddings_hub import DEFAULT_MODEL, locate_model
from ckanext.taghierarchy.core.errors import InputError
from tests.embedding_models import write_model

REVISION = embeddings_hub.PINNED_REVISIONS[DEFAULT_MODEL]


class HubHandler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        self.server.is_responsive.wait()
        path = self.server.directory / self.path.rpartition("/")[2]
        content = path.read_bytes() if path.is_file() else b""
        self.send_response(200 if content else 404)
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.directory = write_model(tmp_path / "hub", {"▁bus": [1, 2]})
        server.paths, server.is_responsive = [], threading.Event()
        server.is_responsive.set()
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        # This overflows the socket timeout unless it is capped.
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        close_session()
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.is_responsive.set()
        server.shutdown()
    close_session()


@pytest.mark.parametrize(("model", "revision"), [(DEFAULT_MODEL, REVISION), ("a/b", "main")])
def test_model_is_downloaded_once_at_its_revision_with_progress(hub, model, revision):
    reports = []
    loaded = load_embedding_model(model, lambda *report: reports.append(report))
    assert loaded.embed_words(["bus"]).tolist() == [[1, 2]]
    assert f"/{model}/resolve/{revision}/model.safetensors" in hub.paths
    assert reports[-1] == ("Downloading the embedding model", 0, 0)
    hub.paths.clear()
    locate_model(model)
    assert hub.paths == []


def test_unresponsive_hub_fails_after_one_request(hub, monkeypatch):
    monkeypatch.setattr(embeddings_hub, "PROBE_TIMEOUT", 0.5)
    hub.is_responsive.clear()
    with pytest.raises(InputError, match=r"timed out.*taghierarchy download-model"):
        locate_model(DEFAULT_MODEL)
    assert sum("/resolve/" in path for path in hub.paths) == 1


def test_refused_connection_names_cause_and_remedy(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(InputError, match=r"refused.*taghierarchy download-model"):
        locate_model(DEFAULT_MODEL)


def test_missing_file_names_model(hub):
    (hub.directory / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"Cannot download the embedding model a/b"):
        locate_model("a/b")


def test_missing_directory_is_not_looked_up_on_hub(hub, tmp_path):
    with pytest.raises(InputError, match="neither a directory nor a Hugging Face id"):
        locate_model(str(tmp_path / "missing"))
    assert hub.paths == []
