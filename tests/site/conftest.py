"""CKAN inside the test process, on real PostgreSQL, Solr and Redis."""

import os
from urllib.parse import urlencode

import pytest
from bs4 import BeautifulSoup
from ckan import plugins
from ckan.lib import jobs
from ckan.tests import factories
from ckan.tests.helpers import call_action

from ckanext.taghierarchy.adapters import request_context
from ckanext.taghierarchy.adapters.database import begin_transaction
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations, Link, Merge
from ckanext.taghierarchy.core.hierarchy.reasons import Reason
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.jobs import build, schedule
from ckanext.taghierarchy.model.backlog_tables import metadata
from devtools import ROOT, loader
from tests.site import extra_plugins, shared_app

app, load_plugins = shared_app.app, shared_app.load_plugins


@pytest.fixture(autouse=True)
def clean_site(register_extra_plugins, load_plugins, clean_db, clean_index, migrate_db_for):
    migrate_db_for("taghierarchy")
    jobs.get_queue().empty()
    with begin_transaction() as db:
        db.exec_driver_sql(f"TRUNCATE {', '.join(metadata.tables)}")
        db.exec_driver_sql(
            "INSERT INTO taghierarchy_state (id, revision) VALUES (1, md5(random()::text))"
        )


@pytest.fixture(autouse=True)
def disable_request_timeouts(request, monkeypatch):
    """Make requests wait for loads and servers, as jobs do, so that CPU load changes no result."""
    if "request_timeouts" not in request.fixturenames:
        monkeypatch.setattr(request_context, "is_web_request", lambda: False)


@pytest.fixture
def request_timeouts():
    """Keep the timeouts that web requests have in production."""


@pytest.fixture
def register_extra_plugins(monkeypatch):
    """Let `ckan.plugins` name the classes in extra_plugins.py, which have no entry points."""
    get_stock_service = plugins.core._get_service

    def get_service(name):
        is_extra = isinstance(name, str) and name in extra_plugins.BY_NAME
        return extra_plugins.BY_NAME[name](name=name) if is_extra else get_stock_service(name)

    monkeypatch.setattr(plugins.core, "_get_service", get_service)


class Portal:
    """The site under test, with the operations of its users and its worker."""

    def __init__(self, request):
        self._request = request

    @property
    def app(self):
        return self._request.getfixturevalue("app")

    def load_datasets(self, *datasets):
        """Add public datasets, each a Dataset or a list of tags that no validator sees."""
        records = [d if isinstance(d, Dataset) else Dataset(title="Data", tags=d) for d in datasets]
        storage = self._request.getfixturevalue("storage")
        return loader.load_datasets(storage, records, factories.User()["id"], "default")

    def load_catalogue(self):
        """Load the demo's sample, or the catalogue that TAGHIERARCHY_TEST_CATALOG names."""
        source = os.environ.get("TAGHIERARCHY_TEST_CATALOG", ROOT / "devtools/sample.jsonl")
        datasets = read_source(str(source))
        return dict(zip(self.load_datasets(*datasets), datasets, strict=True))

    def create_dataset(self, *tags, **fields):
        return factories.Dataset(tags=[{"name": tag} for tag in tags], **fields)

    def run_build(self):
        schedule.force_build()
        assert build.build_if_due()

    def build_with_links(self, *links, merges=(), boilerplate=(), topics=()):
        """Run the job with these relations instead of the learned ones."""
        reason = Reason("cosine", (0.5,))
        relations = LearnedRelations(
            [Link(*(*link, 0.9)[:3], reason) for link in links],
            [Merge(*(*merge, 0.9)[:3], reason) for merge in merges],
            list(boilerplate),
            list(topics),
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(auto, "learn_relations", lambda *args, **kwargs: relations)
            self.run_build()

    def call_action(self, action, /, user=None, **data):
        """Call an action, with its auth, as a user or as a visitor."""
        context = {"user": user["name"] if user else "", "ignore_auth": False}
        name = action if action.startswith("package_") else f"taghierarchy_{action}"
        return call_action(name, context, **data)

    def call_as_admin(self, action, /, **data):
        return self.call_action(action, self._request.getfixturevalue("admin"), **data)

    def create_rule(self, kind, subject, object=""):
        return self.call_as_admin("rule_create", kind=kind, subject=subject, object=object)

    def count_results(self, *names, **data):
        return self.call_action("package_search", ext_tag_tree=list(names), rows=0, **data)["count"]

    def get_facet_tree(self, user=None, **data):
        reply = self.call_action("package_search", user, **{"facet.field": ["tag_tree"]}, **data)
        return reply["search_facets"]["tag_tree"]["tree"]

    def get(self, path, user=None, status=200, **query):
        url = f"{path}?{urlencode(query, doseq=True)}" if query else path
        headers = {"Authorization": user["token"]} if user else {}
        return self.app.get(url, headers=headers, status=status)

    def get_page(self, path="/dataset/", user=None, **query):
        return BeautifulSoup(self.get(path, user, **query).body, "html.parser")


@pytest.fixture
def portal(request):
    return Portal(request)


@pytest.fixture
def admin():
    return factories.SysadminWithToken()


@pytest.fixture
def editor():
    return factories.UserWithToken()


@pytest.fixture
def organization(editor):
    return factories.Organization(users=[{"name": editor["name"], "capacity": "editor"}])
