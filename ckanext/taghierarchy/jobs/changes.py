"""Listeners that record committed changes to datasets."""

import threading
from contextlib import suppress
from typing import Any

from ckan import model
from sqlalchemy import event
from sqlalchemy.orm import Session

from ..adapters.background import CircuitBreaker, CircuitOpenError
from ..adapters.database import NotMigratedError
from ..errors import log_exceptions
from ..model import state
from . import schedule

#: These change groups, or change datasets with plain SQL, and so notify no dataset observer.
UNOBSERVED_ACTIONS = (
    "bulk_update_delete",
    "bulk_update_private",
    "bulk_update_public",
    "group_create",
    "group_delete",
    "group_patch",
    "group_purge",
    "group_update",
    "organization_delete",
    "organization_purge",
)
#: Seconds that a request waits for a change to be recorded.
RECORD_TIMEOUT = 0.5

_SESSION_KEY = "taghierarchy_pending"
_breaker = CircuitBreaker("Recording a dataset change", RECORD_TIMEOUT)
#: Set from a commit until the state row records it, so that a later request can retry.
_unrecorded_change = threading.Event()


def record_change_on_commit() -> None:
    """Record a change when CKAN's current transaction commits."""
    session = model.Session()
    session.info[_SESSION_KEY] = True
    # The listener is on the session, not its class, so that it does not outlive the plugin.
    if not event.contains(session, "after_commit", _handle_commit):
        event.listen(session, "after_commit", _handle_commit)


def handle_action_succeeded(sender: str, **details: Any) -> None:
    _record_change()


def handle_request_finished(sender: Any, **details: Any) -> None:
    """Run the scheduler. Requests drive it, because RQ has no scheduler before CKAN 2.12."""
    if _unrecorded_change.is_set():
        _record_change()
    schedule.try_enqueue_build(throttled=True)


def _handle_commit(session: Session) -> None:
    # The event also fires when a savepoint is released.
    if not session.in_nested_transaction() and session.info.pop(_SESSION_KEY, False):
        _record_change()


def _record_change() -> None:
    _unrecorded_change.set()
    with log_exceptions("record a change"), suppress(CircuitOpenError):
        is_first_change = _breaker.call(_mark_changed)
        schedule.try_enqueue_build(throttled=not is_first_change)


def _mark_changed() -> bool:
    _unrecorded_change.clear()
    try:
        return state.mark_changed()
    except NotMigratedError:
        return False
    except Exception:
        _unrecorded_change.set()
        raise
