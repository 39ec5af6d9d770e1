"""Loading, serving and freeing the snapshot of a web process."""

import gc
import threading
import weakref
from contextlib import contextmanager

import pytest

from ckanext.taghierarchy import snapshot
from ckanext.taghierarchy.jobs import build
from ckanext.taghierarchy.snapshot import loader, provider
from ckanext.taghierarchy.snapshot.cache import CacheRegion, SnapshotCache
from tests.site.build_state import execute_sql, get_problems

#: Seconds that no test reaches, even on a loaded machine.
LONG_TIMEOUT = 120


@pytest.fixture
def disabled_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def linked_site(portal):
    portal.load_datasets(["a"], ["b"], ["c"], ["d"])
    portal.build_with_links(("a", "b"))
    assert portal.count_results("a") == 2


@pytest.fixture
def block_loads(request_timeouts, monkeypatch):
    """Return a context manager that blocks loads after their queries, until it exits."""
    monkeypatch.setattr(snapshot._provider._breaker, "_timeout", LONG_TIMEOUT)
    has_started, may_continue = threading.Event(), threading.Event()
    assemble_hierarchy = loader.assemble_hierarchy

    def assemble_when_released(*args):
        has_started.set()
        assert may_continue.wait(LONG_TIMEOUT)
        return assemble_hierarchy(*args)

    @contextmanager
    def block_loads():
        monkeypatch.setattr(loader, "assemble_hierarchy", assemble_when_released)
        try:
            yield has_started, may_continue
        finally:
            may_continue.set()
            snapshot.get_snapshot()

    return block_loads


def insert_rule(kind, subject, object=""):
    """Store a rule as another web process would, without any call in this one."""
    execute_sql(
        "INSERT INTO taghierarchy_rule (kind, subject, object, author, created)"
        f" VALUES ('{kind}', '{subject}', '{object}', 'admin', now());"
        " UPDATE taghierarchy_state SET revision = md5(random()::text)"
    )


def count_over_http(portal, user=None):
    response = portal.get("/api/3/action/package_search", user, ext_tag_tree="a", rows=0)
    return response.json["result"]["count"]


def test_snapshot_reload_frees_previous_snapshot_without_collector(portal, app, disabled_collector):
    references = []
    for tag in "cde":
        portal.load_datasets(["a", "b"], ["b", tag])
        portal.run_build()
        portal.create_rule("link", "b", tag)
        for path in "/dataset/?tag_tree=b", "/dataset/?q=b", "/tag-hierarchy?q=b":
            app.get(path, status=200)
        portal.call_as_admin("suggest", title="b")
        portal.call_as_admin("tag_autocomplete", q="b")
        portal.call_as_admin("export")
        portal.call_as_admin("status")
        current = snapshot.get_snapshot()
        stored = current.stored
        parts = current, current.hierarchy, stored.build, stored.suggester, stored.lookup
        references.append([*map(weakref.ref, parts)])

    is_alive = [[reference() is not None for reference in parts] for parts in references]
    assert is_alive == [[False] * 5, [False] * 5, [True] * 5]


def test_visitor_gets_previous_hierarchy_during_slow_load(portal, linked_site, block_loads):
    with block_loads() as (has_started, _):
        insert_rule("link", "a", "c")
        assert [count_over_http(portal) for _ in range(3)] == [2, 2, 2]
        assert has_started.wait(LONG_TIMEOUT)
    assert count_over_http(portal) == 3


def test_visitor_gets_new_hierarchy_after_quick_load(portal, linked_site, block_loads, monkeypatch):
    monkeypatch.setattr(provider, "VISITOR_LOAD_TIMEOUT", LONG_TIMEOUT)
    insert_rule("link", "a", "c")
    assert count_over_http(portal) == 3


def test_curator_waits_for_rule_newer_than_running_load(
    portal, admin, linked_site, block_loads, monkeypatch
):
    monkeypatch.setattr(provider, "VISITOR_LOAD_TIMEOUT", 0)
    with block_loads() as (has_started, may_continue):
        insert_rule("link", "a", "c")
        assert count_over_http(portal) == 2
        assert has_started.wait(LONG_TIMEOUT)
        insert_rule("link", "a", "d")
        threading.Timer(1, may_continue.set).start()
        assert count_over_http(portal, admin) == 4


def test_first_request_of_process_waits_for_load(portal, linked_site, block_loads, monkeypatch):
    monkeypatch.setattr(provider, "VISITOR_LOAD_TIMEOUT", 0)
    monkeypatch.setattr(snapshot._provider, "_snapshot", loader.EMPTY_SNAPSHOT)
    with block_loads() as (_, may_continue):
        threading.Timer(1, may_continue.set).start()
        assert count_over_http(portal) == 2


def test_load_warms_properties_that_previous_snapshot_used(portal, linked_site):
    assert snapshot.get_snapshot().stored.suggester is not None
    portal.run_build()
    assert "suggester" in vars(snapshot.get_snapshot().stored)


def test_load_failure_is_reported_and_retried_after_interval(portal, linked_site, monkeypatch):
    attempts = []

    def raise_error(*args):
        attempts.append(args)
        raise MemoryError("out of memory")

    monkeypatch.setattr(provider, "RETRY_INTERVAL", LONG_TIMEOUT)
    with monkeypatch.context() as patch:
        patch.setattr(loader, "assemble_hierarchy", raise_error)
        insert_rule("link", "a", "c")
        assert [portal.count_results("a") for _ in range(3)] == [2, 2, 2]
        assert "MemoryError: out of memory" in get_problems(portal)["load_failed"]["message"]
    assert len(attempts) == 1

    monkeypatch.setattr(provider, "RETRY_INTERVAL", 0)
    snapshot.get_snapshot()
    snapshot._provider._load.wait(None)
    assert (portal.count_results("a"), get_problems(portal)) == (3, {})


def test_status_reports_skipped_pattern_and_other_rules_apply(portal, linked_site):
    insert_rule("exclude_pattern", r"(\d{10000}){10000}")
    insert_rule("link", "a", "c")
    assert portal.count_results("a") == 3
    assert r"(\d{10000}){10000}" in get_problems(portal)["rule_skipped"]["message"]


@pytest.mark.parametrize(
    ("assignment", "cause"), [("format = 99", "format 99"), ("hierarchy = 'junk'", "damaged")]
)
def test_unreadable_build_falls_back_to_previous_build(portal, linked_site, assignment, cause):
    portal.create_rule("link", "a", "c")
    portal.build_with_links()
    execute_sql(
        f"UPDATE taghierarchy_build SET {assignment}"
        " WHERE created = (SELECT max(created) FROM taghierarchy_build)"
    )
    assert portal.count_results("a") == 3
    assert cause in portal.call_as_admin("status")["error"]["message"]
    assert build.build_if_due()
    assert (portal.count_results("a"), portal.call_as_admin("status")["error"]) == (2, None)


def test_corrupt_suggester_is_reported_and_replaced(portal, linked_site):
    portal.run_build()
    execute_sql("UPDATE taghierarchy_build SET suggester = 'junk'")
    assert snapshot.get_snapshot().stored.suggester is None
    assert "damaged" in portal.call_as_admin("status")["error"]["message"]
    assert build.build_if_due()
    assert snapshot.get_snapshot().stored.suggester is not None


def test_cache_evicts_least_recently_used_values_beyond_max_size():
    cache, region, misses = SnapshotCache(), CacheRegion(max_size=4, get_size=len), []
    for key in ("aa", "bb", "aa", "cc", "aa", "bb", "too long", "too long"):
        assert cache.get_or_compute(region, key, lambda key=key: misses.append(key) or key) == key
    assert misses == ["aa", "bb", "cc", "bb", "too long", "too long"]
