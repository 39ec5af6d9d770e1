"""The scheduler: enqueue one job when a build is due, and record builds that failed."""

import time
import uuid
from contextlib import suppress
from datetime import timedelta

from sqlalchemy.engine import Connection

from ..adapters import job_queue, public_datasets
from ..adapters.background import CircuitBreaker, CircuitOpenError
from ..adapters.database import NotMigratedError, begin_transaction
from ..core.errors import InputError
from ..core.messages import N_
from ..errors import log_exceptions
from ..model import builds, state
from ..model.state import AdvisoryLock, State
from . import policy

#: The minimum number of seconds between throttled checks in one process.
CHECK_INTERVAL = 2
#: Seconds that a request waits for a check.
CHECK_TIMEOUT = 0.5
#: A worker that stays idle while the job waits this long is dead, though RQ still lists it.
DEQUEUE_TIMEOUT = timedelta(seconds=20)

_JOB_PATH = "ckanext.taghierarchy.jobs.build.build_if_due"
_breaker = CircuitBreaker("Scheduling a build", CHECK_TIMEOUT)
_next_check_time = 0.0


def try_enqueue_build(throttled: bool = False) -> None:
    """Enqueue a build if one is due, without raising or blocking a web request.

    With `throttled`, do nothing within `CHECK_INTERVAL` of the previous check.
    """
    global _next_check_time
    if throttled and time.monotonic() < _next_check_time:
        return
    _next_check_time = time.monotonic() + CHECK_INTERVAL
    with log_exceptions("enqueue a build"), suppress(CircuitOpenError, NotMigratedError):
        _breaker.call(enqueue_build_if_due)


def force_build() -> None:
    """Make a build due regardless of the cooldown and of unchanged input."""
    with begin_transaction() as db:
        state.update_state(db, forced=True, options=policy.get_options_fingerprint())


def enqueue_build_if_due() -> None:
    """Enqueue a job, unless no build is due, one is queued, or another process is checking.

    No row lock is held during a call to Redis, which may not respond.
    """
    with begin_transaction() as lock_holder:
        if not state.try_acquire_lock(lock_holder, AdvisoryLock.ENQUEUE):
            return
        current = _reconcile_state()
        if not current or not policy.is_build_due(current, builds.read_fingerprint(lock_holder)):
            return
        if job_queue.has_job_failed(current.job_id):
            _record_startup_failure(current.job_id)
        elif not job_queue.is_job_queued(current.job_id):
            _enqueue_build(current)


def record_failure(db: Connection, error: Exception, duration: timedelta = timedelta()) -> None:
    """Store `error` for the status, and delay the retry of a build that ran for `duration`."""
    current = state.read_state(db, for_update=True)
    failure_count = current.failure_count + 1
    state.update_state(
        db,
        changed=True,
        started_at=None,
        progress=None,
        not_before=current.now + policy.compute_retry_delay(failure_count, duration),
        error=state.make_error_record(error, current.now, failure_count),
    )


def has_worker(current: State, is_queued: bool) -> bool:
    """Return whether a live worker listens on the queue."""
    worker_states = job_queue.get_worker_states()
    if is_queued and current.queued_at and current.now - current.queued_at > DEQUEUE_TIMEOUT:
        return "busy" in worker_states
    return bool(worker_states)


def _reconcile_state() -> State | None:
    """Record a killed worker and changed options. Return the state, or None during a build."""
    with begin_transaction() as db:
        if state.is_lock_held(db, AdvisoryLock.BUILD):
            return None
        current = state.read_state(db, for_update=True)
        if current.started_at:
            # A build may have started since the first test. It cannot end while the row is locked.
            if state.is_lock_held(db, AdvisoryLock.BUILD):
                return None
            record_failure(db, InputError(N_("The worker stopped in the middle of a build.")))
        if current.options != (options := policy.get_options_fingerprint()):
            # New options may remove the cause of a failure, so they end its retry delay.
            not_before = None if current.error else current.not_before
            state.update_state(db, changed=True, options=options, not_before=not_before)
        return state.read_state(db)


def _record_startup_failure(job_id: str | None) -> None:
    """Record that `job_id` failed before it started a build, as after an import error."""
    with begin_transaction() as db:
        if state.read_state(db, for_update=True).job_id == job_id:
            message = N_("Job {id} failed before the build started. See the worker's log.")
            record_failure(db, InputError(message, id=job_id))
            state.update_state(db, forced=False, job_id=None)


def _enqueue_build(current: State) -> None:
    job_id = str(uuid.uuid4())
    with begin_transaction() as db:
        timeout = policy.compute_job_timeout(public_datasets.count_datasets(db))
        state.update_state(db, job_id=job_id, queued_at=current.now)
    job_queue.enqueue_job(_JOB_PATH, job_id, "Build the tag hierarchy", timeout)
