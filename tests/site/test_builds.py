"""The input of a build, its scheduling, and its failures."""

import json
import logging
import re
from datetime import datetime, timedelta

import pytest
from ckan import model
from ckan.cli.cli import ckan
from ckan.lib import jobs
from ckan.tests import factories
from ckan.tests.helpers import call_action
from rq.job import JobStatus

from ckanext.taghierarchy import config, snapshot
from ckanext.taghierarchy.adapters import public_datasets
from ckanext.taghierarchy.core import pipeline
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.jobs import build, policy, schedule
from tests.site.build_state import build_and_clear_queue, execute_sql, read_state


def test_read_datasets_returns_free_tags_and_translations(portal, organization):
    vocabulary = call_action("vocabulary_create", name="genre", tags=[{"name": "jazz"}])
    group = factories.Group()
    dataset = portal.create_dataset(
        "kept",
        "removed",
        title="Rivers",
        notes="",
        owner_org=organization["id"],
        groups=[{"id": group["id"]}],
        extras=[{"key": "title_translated", "value": json.dumps({"en": "Rivers", "ja": "河川"})}],
    )
    tags = [{"name": "kept"}, {"name": "jazz", "vocabulary_id": vocabulary["id"]}]
    call_action("package_patch", id=dataset["id"], tags=tags)
    for other in ("harvest", "showcase"):
        portal.create_dataset("other", type=other)
    (result,) = public_datasets.read_datasets()
    assert (result.title, result.tags, result.groups) == ("Rivers\n河川", ("kept",), (group["id"],))


@pytest.mark.ckan_config("ckanext.taghierarchy.dataset_types", ["showcase"])
def test_read_datasets_filters_by_dataset_types(portal):
    portal.create_dataset("shown", type="showcase")
    portal.create_dataset("plain")
    assert [dataset.tags for dataset in public_datasets.read_datasets()] == [("shown",)]


def test_web_request_enqueues_first_build(portal, monkeypatch):
    app = portal.app
    assert jobs.get_queue().count == 0
    monkeypatch.setattr(schedule, "_next_check_time", 0)
    app.get("/about")
    (job,) = jobs.get_queue().jobs
    assert (job.timeout, job.failure_ttl) == (900, 24 * 3600)
    assert call_action("job_list")[0]["title"] == "Build the tag hierarchy"


CHANGES = {
    "package_create": lambda d: {"name": "another"},
    "package_patch": lambda d: {"id": d["id"], "tags": [{"name": "new"}]},
    "package_delete": lambda d: {"id": d["id"]},
    "dataset_purge": lambda d: {"id": d["id"]},
    "tag_delete": lambda d: {"id": "water"},
    "package_owner_org_update": lambda d: {"id": d["id"], "organization_id": d["other_org"]},
    "member_delete": lambda d: {"id": d["group"], "object": d["id"], "object_type": "package"},
    "member_create": lambda d: {
        "id": d["other_group"],
        "object": d["id"],
        "object_type": "package",
        "capacity": "public",
    },
    "group_create": lambda d: {"name": "another", "packages": [{"id": d["id"]}]},
    "group_patch": lambda d: {"id": d["group"], "title": "Renamed"},
    "group_update": lambda d: {"id": d["group"], "name": "renamed"},
    "group_delete": lambda d: {"id": d["group"]},
    "group_purge": lambda d: {"id": d["group"]},
    "organization_delete": lambda d: {"id": d["owner_org"]},
    "organization_purge": lambda d: {"id": d["owner_org"]},
    **{
        f"bulk_update_{change}": lambda d: {"datasets": [d["id"]], "org_id": d["owner_org"]}
        for change in ("private", "public", "delete")
    },
}


@pytest.mark.parametrize("action", CHANGES)
def test_action_enqueues_build(portal, admin, organization, action):
    ids = {"group": factories.Group()["id"], "other_org": factories.Organization()["id"]}
    ids["other_group"] = factories.Group()["id"]
    dataset = portal.create_dataset(
        "water",
        owner_org=organization["id"],
        groups=[{"id": ids["group"]}],
        private=action == "bulk_update_public",
    )
    build_and_clear_queue(portal)
    call_action(action, {"user": admin["name"]}, **CHANGES[action](dataset | ids))
    assert jobs.get_queue().count == 1


def test_change_is_recorded_on_commit_not_on_savepoint(portal):
    dataset = portal.create_dataset()
    build_and_clear_queue(portal)
    savepoint = model.Session.begin_nested()
    model.Package.get(dataset["id"]).title = "Changed"
    savepoint.commit()
    assert not read_state().changed
    model.Session.commit()
    assert read_state().changed


def test_repeated_edits_enqueue_one_job(portal, monkeypatch):
    dataset = portal.create_dataset()
    build_and_clear_queue(portal)
    monkeypatch.setattr(schedule, "CHECK_INTERVAL", 0)
    # Indexing dominates the time of an edit, and does not affect the scheduler.
    monkeypatch.setattr("ckan.lib.search.dispatch_by_operation", lambda *a: None, raising=False)
    monkeypatch.setitem(config.tk.config, "ckan.search.automatic_indexing", False)
    package = model.Package.get(dataset["id"])
    for index in range(1000):
        package.title = str(index)
        model.Session.commit()
    assert jobs.get_queue().count == 1


def test_edit_during_build_enqueues_one_more_build(portal):
    build_and_clear_queue(portal)
    schedule.force_build()
    build.build_if_due(lambda stage, *a: stage == "Saving" and portal.create_dataset("late"))
    assert jobs.get_queue().count == 1
    assert build.build_if_due()
    assert snapshot.get_snapshot().hierarchy.find_concept("late")
    assert not build.build_if_due()


def test_job_skips_unchanged_input(portal):
    dataset = portal.create_dataset("water")
    build_and_clear_queue(portal)
    before = portal.call_as_admin("status")["build"]["id"]
    call_action("package_patch", id=dataset["id"], author="Someone else")
    assert build.build_if_due()
    assert portal.call_as_admin("status")["build"]["id"] == before


def test_cooldown_limits_worker_utilization_to_one_fifth(portal):
    """`not_before` is moved back before each build, to simulate the end of the cooldown."""
    build_and_clear_queue(portal)
    busy_time = idle_time = timedelta()
    for index in range(8):
        portal.create_dataset(f"tag{index}")
        start = read_state()
        delay = max(start.not_before - start.now, timedelta())
        assert policy.is_build_due(start, "") == (not delay)
        execute_sql(f"UPDATE taghierarchy_state SET not_before = not_before - interval '{delay}'")
        assert build.build_if_due()
        busy_time, idle_time = busy_time + read_state().now - start.now, idle_time + delay
    assert busy_time / (busy_time + idle_time) <= 0.2


def test_changed_options_or_old_check_enqueues_build(portal, monkeypatch, ckan_config):
    for change in (
        lambda: monkeypatch.setitem(ckan_config, "ckanext.taghierarchy.exclude", "x"),
        lambda: execute_sql(
            "UPDATE taghierarchy_state SET checked_at = now() - interval '25 hours'"
        ),
    ):
        schedule.try_enqueue_build()
        build_and_clear_queue(portal)
        schedule.try_enqueue_build()
        assert jobs.get_queue().count == 0
        change()
        schedule.try_enqueue_build()
        assert jobs.get_queue().count == 1


@pytest.mark.parametrize("content", [None, b"\x00\xffcorrupt"])
def test_invalid_vectors_file_fails_build_until_replaced(
    portal, monkeypatch, ckan_config, tmp_path, content
):
    portal.load_datasets(["sea", "lake"], ["sea"])
    portal.build_with_links(("lake", "sea"))
    vectors = tmp_path / "vectors.txt"
    if content:
        vectors.write_bytes(content)
    monkeypatch.setitem(ckan_config, "ckanext.taghierarchy.method", "paper")
    monkeypatch.setitem(ckan_config, "ckanext.taghierarchy.vectors", str(vectors))
    with pytest.raises(InputError):
        portal.run_build()
    cause = (
        f"{vectors} is not a word2vec" if content else f"Cannot read the word2vec file {vectors}"
    )
    assert cause in portal.call_as_admin("status")["error"]["message"]
    assert portal.call_action("concept_show", name="sea")["broader"][0]["name"] == "lake"
    assert not build.build_if_due()

    vectors.write_text("2 2\nsea 1 0\nlake 3 4\n")
    execute_sql("UPDATE taghierarchy_state SET not_before = now()")
    assert build.build_if_due()
    assert portal.call_as_admin("status")["error"] is None
    assert portal.call_action("concept_show", name="lake")["broader"][0]["name"] == "sea"


def test_status_lists_changes_from_previous_build(portal):
    portal.load_datasets(["a"], ["b"])
    portal.build_with_links(("a", "b"))
    portal.load_datasets(["c"])
    portal.build_with_links(("a", "c"))
    changes = portal.call_as_admin("status")["build"]["changes"]
    assert {kind: summary["examples"] for kind, summary in changes.items() if summary["count"]} == {
        "tags_added": ["c"],
        "links_added": ["a → c"],
        "links_removed": ["a → b"],
    }


def test_commands_rebuild_import_status_and_export(portal, cli, tmp_path):
    def run_command(*arguments):
        result = cli.invoke(ckan, ["taghierarchy", *map(str, arguments)])
        return result.exit_code, result.output

    portal.load_datasets(["energy"], ["風力"])
    assert "No worker is running" in run_command("rebuild")[1]
    assert "2 datasets with 2 tags" in run_command("rebuild", "--now")[1]
    links = tmp_path / "links.csv"
    links.write_bytes("broader,narrower\nenergy,風力\n".encode("cp932"))
    assert run_command("import", links)[0] == 1
    assert "Imported 1 rules" in run_command("import", links, "--encoding", "Shift_JIS")[1]
    assert "2 concepts, 1 links" in run_command("status")[1]
    run_command("export", "-o", tmp_path / "out.json")
    concepts = json.loads((tmp_path / "out.json").read_bytes())["concepts"]
    assert [concept["broader"] for concept in concepts] == [[], ["energy"]]


def test_job_logs_one_line_per_build(portal, caplog):
    portal.load_datasets(["a", "b"], ["b"])
    # Alembic disables the existing loggers when it runs CKAN's migrations.
    build.log.disabled = False
    with caplog.at_level(logging.INFO, build.log.name):
        portal.run_build()
        execute_sql("UPDATE taghierarchy_state SET changed = true")
        assert build.build_if_due()
    finished, skipped = (r.getMessage() for r in caplog.records if r.name == build.log.name)
    build_id = portal.call_as_admin("status")["build"]["id"]
    assert re.match(rf"Finished build {build_id} in .* s: method=auto datasets=2 tags=2", finished)
    assert skipped == "Skipped the build: the input of 2 datasets is unchanged"


@pytest.fixture
def fail_build(portal, monkeypatch):
    """Return a function that runs a failing build, and returns its retry delay in seconds."""

    def raise_error(*args, **kwargs):
        raise RuntimeError("bad \0 byte \ud800")

    def fail_build():
        schedule.force_build()
        with monkeypatch.context() as patch, pytest.raises(RuntimeError):
            patch.setattr(pipeline, "run_pipeline", raise_error)
            build.build_if_due()
        row = read_state()
        return (row.not_before - datetime.fromisoformat(row.error["time"])).total_seconds()

    return fail_build


def test_retry_delay_doubles_up_to_one_hour_and_resets_on_success(portal, fail_build):
    assert [fail_build() for _ in range(9)] == [30, 60, 120, 240, 480, 960, 1920, 3600, 3600]
    assert policy.compute_retry_delay(10_000, timedelta()) == timedelta(hours=1)
    error = portal.call_as_admin("status")["error"]
    assert error["message"] == "RuntimeError: bad  byte ?"
    assert error["retry_time"] > error["time"]
    portal.run_build()
    assert fail_build() == 30


def test_changed_options_end_retry_delay(portal, fail_build, monkeypatch, ckan_config):
    fail_build()
    assert portal.call_as_admin("status")["state"] == "waiting"
    monkeypatch.setitem(ckan_config, config.PREFIX + "exclude", "x")
    assert portal.call_as_admin("status")["state"] == "queued"


def test_job_that_fails_before_build_starts_is_reported_and_delayed(portal):
    portal.call_as_admin("rebuild")
    (job,) = jobs.get_queue().jobs
    jobs.get_queue().remove(job)
    job.set_status(JobStatus.FAILED)
    for _ in range(2):
        status = portal.call_as_admin("status")
        assert f"Job {job.id} failed before the build started" in status["error"]["message"]
        assert (status["state"], jobs.get_queue().count) == ("waiting", 0)


def test_job_timeout_allows_for_datasets_vectors_and_download(monkeypatch, ckan_config, tmp_path):
    def compute_timeout(name, value):
        with monkeypatch.context() as patch:
            patch.setitem(ckan_config, config.PREFIX + name, str(value))
            return policy.compute_job_timeout(0)

    with (tmp_path / "vectors.txt").open("wb") as sparse_file:
        sparse_file.truncate(4 * 10**9)
    assert policy.compute_job_timeout(100_000) == 900 + 1000
    assert compute_timeout("vectors", tmp_path / "vectors.txt") == 900 + 2000
    assert compute_timeout("vectors", tmp_path / "on-another-host.txt") == 900 + 7500
    assert compute_timeout("embedding_model", "owner/model") == 900 + 3600
    assert compute_timeout("embedding_model", tmp_path) == 900


def test_status_check_exits_nonzero_on_problem_or_error(portal, cli, fail_build, monkeypatch):
    def get_exit_code(*options):
        return cli.invoke(ckan, ["taghierarchy", "status", *options]).exit_code

    portal.load_datasets(["a"], ["b"])
    portal.build_with_links(("a", "b"))
    assert (get_exit_code(), get_exit_code("--check")) == (0, 1)
    monkeypatch.setattr(schedule, "has_worker", lambda *args: True)
    assert get_exit_code("--check") == 0
    fail_build()
    assert get_exit_code("--check", "--json") == 1
