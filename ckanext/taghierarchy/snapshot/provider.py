"""Serving the previous snapshot while the next one loads in a background thread."""

import logging
import threading
from contextlib import suppress

from ..adapters import request_context
from ..adapters.background import BackgroundCall, CircuitBreaker, CircuitOpenError
from ..adapters.database import NotMigratedError
from ..core.errors import InputError
from ..core.messages import N_
from ..errors import convert_to_input_error, log_exceptions
from .loader import EMPTY_SNAPSHOT, Snapshot, Version, load_snapshot, read_version

log = logging.getLogger(__name__)

#: Seconds that a request waits for the query that reads the version.
VERSION_TIMEOUT = 0.5
#: Visitors wait for a load only in its first seconds, so that a quick one is visible at once.
VISITOR_LOAD_TIMEOUT = 0.3
#: The same for curators, and for all requests of a process that has no snapshot yet.
LOAD_TIMEOUT = 20.0
#: Seconds between attempts to load a version that has failed to load.
RETRY_INTERVAL = 10.0


class SnapshotProvider:
    """Holds the snapshot of a process, and runs at most one load at a time."""

    def __init__(self) -> None:
        self._snapshot = EMPTY_SNAPSHOT
        self._breaker = CircuitBreaker("Reading the hierarchy's version", VERSION_TIMEOUT)
        self._lock = threading.Lock()
        #: The latest load, the version that triggered it, and the error of the last finished one.
        self._load: BackgroundCall[None] | None = None
        self._requested_version: Version | None = None
        self._error: InputError | None = None

    def get_snapshot(self) -> Snapshot:
        """Return the current snapshot, or the previous one if the load is slow or fails.

        This never raises. Curators, commands and jobs wait for the load, and so read their writes.
        """
        version = None
        with log_exceptions("read its version"), suppress(CircuitOpenError):
            try:
                version = self._breaker.call(read_version)
            except NotMigratedError:
                return EMPTY_SNAPSHOT
        with log_exceptions("start loading"):
            # A load that is already running may predate `version`. The one after it cannot.
            for _ in range(2):
                load = self._start_load_if_stale(version)
                if not load or not load.wait(self._get_load_timeout()):
                    break
        return self._snapshot

    def get_load_error(self) -> InputError | None:
        """Return the reason why this process cannot serve the current snapshot, if any."""
        if self._load and self._load.is_running and self._load.age >= LOAD_TIMEOUT:
            message = N_("Loading has not finished after {seconds} seconds.")
            return InputError(message, seconds=round(self._load.age))
        return self._error

    def _start_load_if_stale(self, version: Version | None) -> BackgroundCall[None] | None:
        """Return the load to wait for, if any. `version` is None if it could not be read."""
        if version and version == self._snapshot.version:
            self._error = None
            return None
        with self._lock:
            is_retry = self._error is not None and version in (None, self._requested_version)
            if not (self._load and self._load.is_running):
                if version is None and self._snapshot is not EMPTY_SNAPSHOT:
                    return None
                if not is_retry:
                    self._error = None
                elif self._load and self._load.age < RETRY_INTERVAL:
                    return None
                self._requested_version = version
                self._load = BackgroundCall(self._replace_snapshot)
            return None if is_retry else self._load

    def _get_load_timeout(self) -> float | None:
        if not request_context.is_web_request():
            return None
        if self._snapshot is EMPTY_SNAPSHOT or request_context.is_curator_request():
            return LOAD_TIMEOUT
        return VISITOR_LOAD_TIMEOUT

    def _replace_snapshot(self) -> None:
        try:
            self._snapshot, self._error = load_snapshot(self._snapshot), None
        except Exception as error:
            log.exception("The tag hierarchy could not be loaded")
            self._error = convert_to_input_error(error)
