"""The circuit breaker around calls to servers."""

import threading

import pytest

from ckanext.taghierarchy.adapters import background, request_context
from ckanext.taghierarchy.adapters.background import CircuitBreaker, CircuitOpenError

#: Seconds that no test reaches, even on a loaded machine.
LONG_TIMEOUT = 120


@pytest.fixture(autouse=True)
def clean_site(disable_request_timeouts, monkeypatch):
    """Replace the site with a simulated web request."""
    monkeypatch.setattr(request_context, "is_web_request", lambda: True)
    monkeypatch.setattr(background, "PROBE_INTERVAL", LONG_TIMEOUT)
    monkeypatch.setattr(background, "PROBE_TIMEOUT", LONG_TIMEOUT)


@pytest.fixture
def response():
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def open_breaker(response):
    breaker = CircuitBreaker("Testing", timeout=0)
    with pytest.raises(CircuitOpenError):
        breaker.call(response.wait)
    breaker._timeout = LONG_TIMEOUT
    return breaker


def test_closed_breaker_propagates_result_and_exception():
    breaker = CircuitBreaker("Testing", LONG_TIMEOUT)
    with pytest.raises(ZeroDivisionError):
        breaker.call(lambda: 1 / 0)
    assert breaker.call(lambda: 7) == 7


def test_open_breaker_rejects_calls_until_overdue_call_succeeds(open_breaker, response):
    calls = []
    with pytest.raises(CircuitOpenError):
        open_breaker.call(lambda: calls.append("rejected"))
    response.set()
    open_breaker._overdue_call.wait(None)
    open_breaker.call(lambda: calls.append("accepted"))
    assert calls == ["accepted"]


def test_probe_closes_breaker_while_overdue_call_hangs(open_breaker, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(background, "PROBE_INTERVAL", 0)
        assert open_breaker.call(lambda: "probe") == "probe"
    assert open_breaker.call(lambda: "next") == "next"


def test_job_bypasses_open_breaker(open_breaker, monkeypatch):
    monkeypatch.setattr(request_context, "is_web_request", lambda: False)
    assert open_breaker.call(threading.current_thread) is threading.current_thread()
