"""The plugin's own connection pool, so that its failures never abort a request's transaction."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import sqlalchemy as sa
from ckan.plugins import toolkit as tk
from psycopg2.errorcodes import LOCK_NOT_AVAILABLE, UNDEFINED_TABLE
from sqlalchemy.engine import Connection, Engine

from ..core.errors import InputError
from ..core.messages import N_

#: Seconds that a statement waits for a lock.
DEFAULT_LOCK_TIMEOUT = 2


class NotMigratedError(InputError):
    """The plugin's tables do not exist."""

    def __init__(self) -> None:
        super().__init__(N_("The database migration has not been run."))


class LockTimeoutError(InputError):
    """A statement exceeded its transaction's `lock_timeout`."""

    def __init__(self) -> None:
        super().__init__(N_("Another database session holds a lock on the tag hierarchy's tables."))


_ERRORS_BY_SQLSTATE = {UNDEFINED_TABLE: NotMigratedError, LOCK_NOT_AVAILABLE: LockTimeoutError}


@cache
def _get_engine(pid: int, url: str) -> Engine:
    """Create one pool per `pid`, because a forked child must not use its parent's sockets.

    In CKAN's pool, concurrent requests that each wait for a second connection would deadlock.
    """
    return sa.engine_from_config(dict(tk.config), future=True, pool_pre_ping=True, pool_size=2)


@contextmanager
def begin_transaction(lock_timeout: int = DEFAULT_LOCK_TIMEOUT) -> Iterator[Connection]:
    """Yield a connection, and commit on exit. `lock_timeout` is in seconds; 0 disables it."""
    try:
        with _get_engine(os.getpid(), tk.config["sqlalchemy.url"]).begin() as connection:
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{lock_timeout:d}s'")
            yield connection
    except sa.exc.DBAPIError as error:
        if error_type := _ERRORS_BY_SQLSTATE.get(getattr(error.orig, "pgcode", "")):
            raise error_type() from error
        raise
