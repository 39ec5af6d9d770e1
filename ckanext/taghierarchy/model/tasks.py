"""The state of the background tasks other than builds: one row each."""

from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Any, TypedDict

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.engine import Connection

from .backlog_tables import task_table
from .state import AdvisoryLock, ErrorRecord


class Task(Enum):
    """The value is the advisory lock that a running job holds."""

    SCAN = AdvisoryLock.SCAN
    VOCABULARY = AdvisoryLock.VOCABULARY
    BATCHES = AdvisoryLock.BATCHES


class Checkpoint(TypedDict):
    """The position of an unfinished scan."""

    #: The input's version when the scan started.
    version: str
    last_id: str
    done: int
    total: int


@dataclass(frozen=True)
class TaskRow:
    name: str
    #: The last enqueued job.
    job_id: str | None = None
    #: The version of the input of the last finished or failed run.
    version: str | None = None
    finished_at: datetime | None = None
    checkpoint: Checkpoint | None = None
    error: ErrorRecord | None = None


def read_task(db: Connection, task: Task) -> TaskRow:
    row = db.execute(sa.select(task_table).where(task_table.c.name == task.name)).first()
    return TaskRow(*row) if row else TaskRow(task.name)


def update_task(db: Connection, task: Task, **values: Any) -> None:
    """Set the columns named in `values`."""
    statement = insert(task_table).values(name=task.name, **values)
    db.execute(statement.on_conflict_do_update(index_elements=["name"], set_=values))


def acquire_lock(db: Connection, task: Task) -> None:
    """Wait for the lock of `task`. The end of the transaction or connection releases it."""
    db.execute(sa.select(sa.func.pg_advisory_xact_lock(int(task.value))))
