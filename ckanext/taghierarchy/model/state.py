"""The single row and the advisory locks through which web processes and workers coordinate."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum
from typing import Any, TypedDict

import sqlalchemy as sa
from sqlalchemy.engine import Connection

from ..adapters.database import begin_transaction
from ..core.errors import InputError
from ..errors import convert_to_input_error
from .tables import state_table


class Progress(TypedDict):
    stage: str
    done: int
    #: 0 if the stage has no measurable length.
    total: int


class ErrorRecord(TypedDict):
    """An `InputError` in JSON, so that each reader can translate its message."""

    message: str
    fields: dict[str, str]
    time: str
    #: The number of consecutive failed builds.
    failure_count: int


@dataclass(frozen=True)
class State:
    #: Changes with every build and rule, which invalidates the snapshots.
    revision: str
    #: Whether datasets have changed since the last build started.
    changed: bool
    #: Whether a build was requested regardless of cooldown and unchanged input.
    forced: bool
    #: The options fingerprint at the last scheduler check.
    options: str | None
    #: The last enqueued job, until it starts a build.
    job_id: str | None
    queued_at: datetime | None
    #: Set while a build runs.
    started_at: datetime | None
    progress: Progress | None
    #: When a job last built, or found the input unchanged.
    checked_at: datetime | None
    #: The end of the cooldown or retry delay.
    not_before: datetime | None
    #: The last failure, until a build succeeds.
    error: ErrorRecord | None
    #: The database's clock, which all hosts share.
    now: datetime

    @property
    def failure_count(self) -> int:
        # Version 0.1.0 stored errors without a count.
        return self.error.get("failure_count", 1) if self.error else 0


class AdvisoryLock(IntEnum):
    """Keys of PostgreSQL advisory locks."""

    BUILD = 0x74616773
    ENQUEUE = 0x74616774
    SCAN = 0x74616775
    VOCABULARY = 0x74616776
    BATCHES = 0x74616777


_SELECT_STATE = sa.select(
    *(column for column in state_table.c if not column.primary_key),
    sa.func.clock_timestamp().label("now"),
)
_PG_LOCKS = sa.table(
    "pg_locks", *map(sa.column, ("locktype", "database", "classid", "objid", "granted"))
)
_PG_DATABASE = sa.table("pg_database", sa.column("oid"), sa.column("datname"))


def read_state(db: Connection, for_update: bool = False) -> State:
    """Return the row. With `for_update`, lock it until the transaction ends."""
    query = _SELECT_STATE.with_for_update() if for_update else _SELECT_STATE
    return State(**db.execute(query).mappings().one())


def update_state(db: Connection, **values: Any) -> None:
    """Set the columns named in `values`."""
    db.execute(state_table.update().values(values))


def read_revision(db: Connection) -> str:
    return db.execute(sa.select(state_table.c.revision)).scalar_one()


def update_revision(db: Connection) -> None:
    """Invalidate the snapshots of all processes when `db` commits."""
    update_state(db, revision=uuid.uuid4().hex)


def mark_changed() -> bool:
    """Set `changed`, and return whether it was unset."""
    update = state_table.update().where(~state_table.c.changed).values(changed=True)
    with begin_transaction() as db:
        return db.execute(update).rowcount > 0


def make_error_record(error: Exception, time: datetime, failure_count: int) -> ErrorRecord:
    error = convert_to_input_error(error)
    return {
        "message": error.message,
        # JSONB cannot hold NUL or a lone surrogate, and an error may quote a binary file.
        "fields": {
            name: str(value).replace("\0", "").encode(errors="replace").decode()
            for name, value in error.fields.items()
        },
        "time": time.isoformat(),
        "failure_count": failure_count,
    }


def restore_error(record: ErrorRecord) -> InputError:
    return InputError(record["message"], **record["fields"])


def try_acquire_lock(db: Connection, lock: AdvisoryLock) -> bool:
    """Acquire `lock` unless it is held. The end of the transaction or connection releases it."""
    return db.execute(sa.select(sa.func.pg_try_advisory_xact_lock(lock.value))).scalar_one()


def is_lock_held(db: Connection, lock: AdvisoryLock) -> bool:
    """Return whether any session of this database holds `lock`."""
    locks, databases = _PG_LOCKS.c, _PG_DATABASE.c
    is_held = (
        sa.exists()
        .where(locks.database == databases.oid, databases.datname == sa.func.current_database())
        .where(locks.locktype == "advisory", locks.granted)
        .where(locks.classid == 0, locks.objid == lock.value)
    )
    return db.execute(sa.select(is_held)).scalar_one()
