"""Calls in a background thread, for which a request waits a bounded time."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from . import request_context

log = logging.getLogger(__name__)

Result = TypeVar("Result")

#: Seconds between the probes of an open circuit breaker, and seconds that a request waits for one.
PROBE_INTERVAL = 2.0
PROBE_TIMEOUT = 0.1


class BackgroundCall(Generic[Result]):
    """One call of `function`, started at once in a daemon thread, which never delays an exit."""

    def __init__(self, function: Callable[[], Result]) -> None:
        self.future: Future[Result] = Future()
        self._start_time = time.monotonic()
        self._thread = threading.Thread(
            target=self._run, args=[function], name="taghierarchy", daemon=True
        )
        self._thread.start()

    @property
    def age(self) -> float:
        """Seconds since the call started."""
        return time.monotonic() - self._start_time

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    @property
    def has_succeeded(self) -> bool:
        return self.future.done() and self.future.exception() is None

    def wait(self, max_age: float | None) -> bool:
        """Wait until the call ends or is `max_age` seconds old. Return whether it has ended."""
        self._thread.join(None if max_age is None else max_age - self.age)
        return not self.is_running

    def _run(self, function: Callable[[], Result]) -> None:
        try:
            self.future.set_result(function())
        except Exception as error:
            self.future.set_exception(error)


class CircuitOpenError(TimeoutError):
    """A call exceeded the timeout of its `CircuitBreaker`, or an earlier one did."""


class CircuitBreaker:
    """Bounds the time that web requests spend on an `operation` whose server stops responding.

    A call that exceeds `timeout` seconds continues in the background and opens the breaker. Later
    calls then fail at once, except for one probe per `PROBE_INTERVAL`. The breaker closes when the
    latest overdue call succeeds, or a probe ends in time. Commands and jobs bypass it.
    """

    def __init__(self, operation: str, timeout: float) -> None:
        self._operation, self._timeout = operation, timeout
        self._overdue_call: BackgroundCall[Any] | None = None

    def call(self, function: Callable[[], Result]) -> Result:
        """Return `function()`, called without a request context, or raise `CircuitOpenError`."""
        if not request_context.is_web_request():
            return function()
        overdue_call = self._overdue_call
        is_open = overdue_call is not None and not overdue_call.has_succeeded
        if overdue_call and is_open and overdue_call.age < PROBE_INTERVAL:
            raise CircuitOpenError(self._operation)
        call = BackgroundCall(function)
        if is_open:
            self._overdue_call = call
        if call.wait(PROBE_TIMEOUT if is_open else self._timeout):
            self._overdue_call = None
            return call.future.result()
        if not is_open:
            log.warning("%s exceeded its timeout of %s s", self._operation, self._timeout)
        self._overdue_call = call
        raise CircuitOpenError(self._operation)
