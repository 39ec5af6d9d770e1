"""Real outages: saves and pages keep working, no change is lost, and the site recovers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pysolr
import pytest
import redis

from ckanext.taghierarchy.core.io.sources import read_source
from devtools.processes import wait_for
from devtools.site import ActionError, Site
from tests.served import (
    SAMPLE,
    count_datasets,
    create_dataset,
    get_as_sysadmin,
    get_status,
    start_built_site,
    wait_until_current,
)

PAGES = ("/dataset/", "/dataset/?tag_tree=x&q=y", "/dataset/new", "/tag-hierarchy")
ADMIN_PAGE = "/ckan-admin/tag-hierarchy"
NO_MODEL = {"ckanext.taghierarchy.embedding_model": "none"}


@pytest.fixture(scope="module")
def site(services):
    with start_built_site(services, config=NO_MODEL) as site:
        site.call("taghierarchy_rule_create", kind="group", subject="kept")
        site.call("taghierarchy_rule_create", kind="link", subject="kept", object="発電")
        yield site


@pytest.fixture
def assert_site_healthy(site):
    expected = count_datasets(site, "kept")
    assert expected == count_datasets(site, "発電") > 0

    def assert_site_healthy():
        assert_pages_respond(site, PAGES)
        assert count_datasets(site, "kept") == expected

    yield assert_site_healthy
    assert wait_until_current(site)["error"] is None
    assert_site_healthy()


@contextmanager
def block_build_before_publishing(site):
    """Start a build, and block its INSERT with a table lock until the `with` block exits."""
    with site.storage.transaction() as cursor:
        cursor.execute("LOCK taghierarchy_build IN EXCLUSIVE MODE")
        site.call("taghierarchy_rebuild")
        wait_for(lambda: (get_status(site)["progress"] or {}).get("stage") == "Saving")
        yield


def assert_pages_respond(site, paths):
    assert [get_as_sysadmin(site, path).status_code for path in paths] == [200] * len(paths)


def wait_for_tag(site, tag):
    """Wait until a build has added `tag`, which no earlier build had."""

    def has_tag():
        return tag in wait_until_current(site)["build"]["changes"]["tags_added"]["examples"]

    wait_for(has_tag)


@contextmanager
def lock_plugin_tables(site):
    with site.storage.transaction() as cursor:
        cursor.execute("LOCK taghierarchy_state, taghierarchy_build, taghierarchy_rule")
        yield cursor


def get_problem_codes(site):
    return [problem["code"] for problem in get_status(site)["problems"]]


def test_read_source_reads_portal_through_api(site):
    def get_contents(datasets):
        return sorted((d.title, d.notes, sorted(d.tags)) for d in datasets)

    assert get_contents(read_source(site.url)) == get_contents(SAMPLE)


def test_killed_worker_is_reported_and_build_is_retried(site, assert_site_healthy):
    before = get_status(site)["build"]["id"]
    with block_build_before_publishing(site):
        site.worker.kill()
    wait_for(lambda: get_status(site)["error"])
    assert "The worker stopped in the middle of a build" in get_as_sysadmin(site, ADMIN_PAGE).text
    assert get_status(site)["build"]["id"] == before
    create_dataset(site, "after-the-kill", "survivor")
    assert_site_healthy()
    site.worker = site.start_worker()
    assert wait_until_current(site)["build"]["changes"]["tags_added"]["examples"] == ["survivor"]


def test_two_workers_do_not_build_concurrently(site, assert_site_healthy):
    second_worker = site.start_worker()
    with block_build_before_publishing(site):
        create_dataset(site, "meanwhile", "latecomer")
        site.call("taghierarchy_rebuild")
        assert "State: building" in site.ckan("taghierarchy", "rebuild", "--now")
        assert site.call("job_list") == []
    wait_until_current(site)
    assert site.call("taghierarchy_concept_show", name="latecomer")["count"] == 1
    second_worker.stop()


def test_stopped_redis_loses_no_change(services, site, assert_site_healthy):
    site.worker.stop()
    with services.redis.stopped():
        create_dataset(site, "without-redis", "unqueued")
        site.call("taghierarchy_rebuild")
        assert get_problem_codes(site) == ["no_redis"]
        assert_site_healthy()
    wait_for(lambda: "no_worker" in get_problem_codes(site))
    site.worker = site.start_worker()
    wait_until_current(site)
    assert site.call("taghierarchy_concept_show", name="unqueued")["count"] == 1


def test_frozen_redis_does_not_block_requests(services, site, assert_site_healthy):
    site.worker.stop()
    with services.redis.frozen():
        create_dataset(site, "with-frozen-redis", "frozen-redis")
        assert_site_healthy()
        assert "Scheduling a build exceeded its timeout" in site.web_log.read_text()
        wait_for(lambda: get_problem_codes(site) == ["no_redis"])
    site.worker = site.start_worker()
    wait_for_tag(site, "frozen-redis")


def test_locked_tables_do_not_block_requests_or_lose_change(site, assert_site_healthy):
    with lock_plugin_tables(site):
        create_dataset(site, "with-locked-tables", "locked-tables")
        assert_site_healthy()
        assert get_problem_codes(site) == ["database_locked"]
    wait_for_tag(site, "locked-tables")


def test_frozen_query_does_not_block_requests(services, site, assert_site_healthy):
    """A lock exposes the backend that runs the plugin's query. No SQL timeout survives SIGSTOP."""

    def find_blocked_backend(cursor):
        executor.submit(count_datasets, site, "kept").result(timeout=60)
        cursor.execute("SELECT pid FROM pg_locks WHERE NOT granted")
        pids = [pid for (pid,) in cursor.fetchall()]
        backends = services.postgres.launch().get_process_tree()
        return next((backend for backend in backends if backend.pid in pids), None)

    with ThreadPoolExecutor() as executor, ExitStack() as stack:
        with lock_plugin_tables(site) as cursor:
            backend = wait_for(lambda: find_blocked_backend(cursor))
            backend.suspend()
            stack.callback(backend.resume)
        executor.submit(create_dataset, site, "with-frozen-query", "frozen-query").result(60)
        executor.submit(assert_site_healthy).result(timeout=60)
    wait_for_tag(site, "frozen-query")


def test_frozen_solr_does_not_block_requests_until_solr_timeout(
    services, site, assert_site_healthy
):
    with services.solr.frozen():
        assert get_as_sysadmin(site, "/tag-hierarchy").status_code == 503
        assert "Querying Solr exceeded its timeout" in site.web_log.read_text()
        assert_pages_respond(site, ("/about", "/dataset/new", ADMIN_PAGE))
    wait_for(lambda: get_as_sysadmin(site, "/tag-hierarchy").ok)


def test_failed_job_expires_from_redis(site, assert_site_healthy):
    with site.storage.transaction() as cursor:
        cursor.execute("ALTER TABLE taghierarchy_build ADD CONSTRAINT fail CHECK (false) NOT VALID")
    site.call("taghierarchy_rebuild")
    client = redis.Redis.from_url(site.storage.redis_url)

    def find_failed_job():
        keys = (key for key in client.keys("rq:job:*") if client.type(key) == b"hash")
        failed_keys = (key for key in keys if client.hget(key, "status") == b"failed")
        return next((key for key in failed_keys if client.ttl(key) > 0), None)

    assert client.ttl(wait_for(find_failed_job)) <= 24 * 3600
    with site.storage.transaction() as cursor:
        cursor.execute("ALTER TABLE taghierarchy_build DROP CONSTRAINT fail")


def test_curator_reads_own_rule_from_another_process(services, site, assert_site_healthy):
    with Site(services, config=NO_MODEL, shares=site, migrate=False) as other_site:
        expected = count_datasets(other_site, "kept")
        rule = site.call("taghierarchy_rule_create", kind="block", subject="kept", object="発電")
        assert other_site.call("package_search", ext_tag_tree="kept")["count"] == 0
        site.call("taghierarchy_rule_delete", id=rule["id"])
        assert other_site.call("package_search", ext_tag_tree="kept")["count"] == expected > 0


def test_flushed_redis_gets_job_again(site, assert_site_healthy):
    site.worker.stop()
    create_dataset(site, "before-the-flush", "flushed")
    assert site.call("taghierarchy_rebuild")["state"] == "queued"
    redis.Redis.from_url(site.storage.redis_url).flushdb()
    site.worker = site.start_worker()
    wait_until_current(site)
    assert site.call("taghierarchy_concept_show", name="flushed")["count"] == 1


def test_stopped_solr_does_not_affect_build(services, site, assert_site_healthy):
    before = get_status(site)["build"]
    name = site.call("package_search", ext_tag_tree="発電")["results"][0]["name"]
    with Site(services, plugins=[], shares=site) as stock, services.solr.stopped():
        site.call("taghierarchy_rebuild")
        after = wait_until_current(site)["build"]
        for path in (f"/dataset/{name}", "/dataset/", "/dataset/new"):
            assert (
                get_as_sysadmin(site, path).status_code == get_as_sysadmin(stock, path).status_code
            )
        assert get_as_sysadmin(site, ADMIN_PAGE).status_code == 200
        assert get_as_sysadmin(site, "/tag-hierarchy").status_code == 503
    assert (after["id"] != before["id"], after["links"]) == (True, before["links"])


def test_empty_solr_does_not_affect_build(site, assert_site_healthy):
    before = get_status(site)["build"]
    pysolr.Solr(site.storage.solr_url).delete(q="*:*", commit=True)
    site.call("taghierarchy_rebuild")
    assert wait_until_current(site)["build"]["links"] == before["links"]
    assert_pages_respond(site, PAGES)
    site.ckan("search-index", "rebuild")


def test_site_works_before_upgrade_and_after_downgrade(services):
    with Site(services, config=NO_MODEL, migrate=False) as site:
        with site.storage.transaction() as cursor:
            cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            stock_tables = set(cursor.fetchall())

        def assert_site_works_without_tables(name):
            create_dataset(site, name, "water")
            assert_pages_respond(site, (*PAGES, f"/dataset/{name}"))
            assert "ckan db upgrade -p taghierarchy" in get_as_sysadmin(site, ADMIN_PAGE).text
            with pytest.raises(ActionError, match="migration has not been run"):
                site.call("taghierarchy_rule_create", kind="group", subject="g")

        assert_site_works_without_tables("before")
        assert count_datasets(site, "water") == 1
        site.start_worker()
        site.ckan("db", "upgrade", "-p", "taghierarchy")
        assert wait_until_current(site)["build"]["tags"] == 1

        site.ckan("db", "downgrade", "-p", "taghierarchy")
        assert_site_works_without_tables("after")
        with site.storage.transaction() as cursor:
            cursor.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
            assert set(cursor.fetchall()) - stock_tables <= {("taghierarchy_alembic_version",)}
        assert "Traceback" not in site.web_log.read_text()
