"""Helpers for tests of a site that gunicorn serves."""

import time
from contextlib import contextmanager

import requests

from ckanext.taghierarchy.core.io.sources import read_source
from devtools import ROOT
from devtools.processes import wait_for
from devtools.site import Site

SAMPLE = read_source(str(ROOT / "devtools/sample.jsonl"))


@contextmanager
def start_built_site(services, **options):
    """Yield a site with the sample catalogue, once its worker has run the first build."""
    with Site(services, **options) as site:
        site.load(SAMPLE)
        site.worker = site.start_worker()
        wait_until_current(site)
        yield site


def get_status(site):
    return site.call("taghierarchy_status")


def wait_until_current(site):
    """Return the status once it is current, clearing the cooldown that tests/site covers."""

    def is_current():
        time.sleep(0.2)
        with site.storage.transaction() as cursor:
            cursor.execute("UPDATE taghierarchy_state SET not_before = NULL")
        return get_status(site)["state"] == "current"

    wait_for(is_current)
    return get_status(site)


def create_dataset(site, name, *tags, **fields):
    return site.call("package_create", name=name, tags=[{"name": t} for t in tags], **fields)


def count_datasets(site, name):
    return site.call("package_search", token="", ext_tag_tree=name, rows=0)["count"]


def get_as_sysadmin(site, path):
    return requests.get(site.url + path, headers={"Authorization": site.sysadmin.token})
