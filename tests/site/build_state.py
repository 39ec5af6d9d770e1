"""Direct access to the plugin's tables, for tests."""

from ckan.lib import jobs

from ckanext.taghierarchy.adapters.database import begin_transaction
from ckanext.taghierarchy.model import state


def read_state():
    with begin_transaction() as db:
        return state.read_state(db)


def execute_sql(statement):
    with begin_transaction() as db:
        db.exec_driver_sql(statement)


def build_and_clear_queue(portal):
    portal.run_build()
    jobs.get_queue().empty()
    assert not read_state().changed


def get_problems(portal):
    """Return the status's problems by code, without those that every small test site has."""
    problems = portal.call_as_admin("status")["problems"]
    return {p["code"]: p for p in problems if p["code"] not in ("no_worker", "too_few_tags")}
