"""Scheduling of the scan, the vocabulary and batches. Each has at most one job in the queue.

The scan and the vocabulary are computed on demand, so a site that never asks pays nothing.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from ..adapters import job_queue
from ..adapters.database import begin_transaction
from ..model import batches, builds, state, tasks
from ..model.tasks import Task
from . import policy

#: The delay before a failed task is retried with the same input.
RETRY_DELAY = timedelta(minutes=1)

_JOBS = {
    Task.SCAN: ("scan.scan_datasets", "Propose tags for the datasets that need them"),
    Task.VOCABULARY: ("vocabulary.update_proposed_terms", "Propose a vocabulary"),
    Task.BATCHES: ("batches.process_batches", "Apply or undo a batch of tags"),
}


def read_input_version(db: Connection, task: Task) -> str | None:
    """Return a string that changes with the input of `task`, or None before the first build."""
    if not builds.list_builds(db):
        return None
    current = state.read_state(db)
    # A change to a private dataset causes no new build, but advances `checked_at`.
    return f"{current.revision} {current.checked_at}" if task is Task.SCAN else current.revision


def is_task_due(db: Connection, task: Task) -> bool:
    if task is Task.BATCHES:
        return batches.has_running_batch(db)
    row, version = tasks.read_task(db, task), read_input_version(db, task)
    if row.error and row.finished_at and state.read_state(db).now > row.finished_at + RETRY_DELAY:
        return True
    return version is not None and (row.version != version or row.checkpoint is not None)


def enqueue_task_if_due(task: Task, even_if_running: bool = False) -> None:
    """Enqueue a job for `task`, unless it is not due or one is queued or running."""
    with begin_transaction() as db:
        is_running = not even_if_running and state.is_lock_held(db, task.value)
        if is_running or not is_task_due(db, task):
            return
        last_job_id = tasks.read_task(db, task).job_id
    if job_queue.is_job_queued(last_job_id):
        return
    job_id, (function, title) = str(uuid.uuid4()), _JOBS[task]
    with begin_transaction() as db:
        tasks.update_task(db, task, job_id=job_id)
    job_queue.enqueue_job(f"{__package__}.{function}", job_id, title, policy.BASE_JOB_TIMEOUT)


@contextmanager
def lock_task(task: Task) -> Iterator[None]:
    """Wait until no other process runs `task`, and exclude the others for the block."""
    with begin_transaction(lock_timeout=0) as lock_holder:
        tasks.acquire_lock(lock_holder, task)
        yield


@contextmanager
def run_task(task: Task) -> Iterator[str | None]:
    """Lock `task`, and yield its input's version, or None if it is not due. Record a failure."""
    with lock_task(task):
        with begin_transaction(lock_timeout=0) as db:
            version = read_input_version(db, task) if is_task_due(db, task) else None
        try:
            yield version
        except Exception as error:
            with begin_transaction(lock_timeout=0) as db:
                record = state.make_error_record(error, state.read_state(db).now, 1)
                finish_task(db, task, version, record)
            raise


def finish_task(
    db: Connection, task: Task, version: str | None, error: state.ErrorRecord | None = None
) -> None:
    tasks.update_task(
        db, task, version=version, finished_at=sa.func.now(), checkpoint=None, error=error
    )
