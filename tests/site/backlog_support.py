"""Invented datasets and helpers for the tests of the backlog."""

from ckan.tests.helpers import call_action

from ckanext.taghierarchy.adapters.database import begin_transaction
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.jobs.batches import process_batches
from ckanext.taghierarchy.jobs.scan import scan_time_slice
from ckanext.taghierarchy.model.batches import has_running_batch

TAGGED = [
    Dataset(title=f"{place} {subject} counts", tags=(subject,))
    for subject in ("tram", "school", "flood")
    for place in ("North", "South", "East", "West")
]


def run_scan():
    while scan_time_slice():
        pass


def build_and_scan(portal):
    portal.run_build()
    run_scan()


def approve_terms(portal, *names):
    portal.call_as_admin("term_update", state="approved", names=list(names))


def finish_batches():
    while True:
        with begin_transaction() as db:
            if not has_running_batch(db):
                return
        process_batches()


def get_tags(dataset_id):
    return sorted(tag["name"] for tag in call_action("package_show", id=dataset_id)["tags"])


def get_preselections(reply):
    """Return the preselected tags by title, from a reply of `taghierarchy_backlog_list`."""
    return {
        dataset["title"]: [p["tag"] for p in dataset["proposals"] if p["preselected"]]
        for dataset in reply["datasets"]
    }
