"""Applying tags in batches, cancelling and undoing them, and the command."""

import threading

import pytest
from ckan import model
from ckan.cli.cli import ckan
from ckan.lib import jobs
from ckan.plugins import toolkit as tk
from ckan.tests import factories
from ckan.tests.helpers import call_action

from ckanext.taghierarchy.adapters import dataset_updates
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.jobs import batches
from ckanext.taghierarchy.logic.action import batches as batch_actions
from tests.site.backlog_support import TAGGED, build_and_scan, finish_batches, get_tags
from tests.site.build_state import read_state


@pytest.fixture
def on_worker(monkeypatch):
    """Leave every batch to the worker, at one dataset for each job."""
    monkeypatch.setattr(batch_actions, "MAX_INLINE_COUNT", -1)
    monkeypatch.setattr(batches, "TIME_SLICE", 0)


@pytest.fixture
def activity_tables(migrate_db_for):
    migrate_db_for("activity")


def apply_tags(portal, user, tags_by_id):
    return portal.call_action("backlog_apply", user, datasets=tags_by_id)["batch"]


def show_batch(portal, batch):
    return portal.call_as_admin("batch_show", id=batch["id"])


@pytest.mark.ckan_config("ckan.plugins", "taghierarchy activity")
def test_apply_adds_tags_as_user_and_keeps_other_fields(
    portal, activity_tables, editor, organization
):
    vocabulary = call_action("vocabulary_create", name="kinds", tags=[{"name": "map"}])
    before = factories.Dataset(
        owner_org=organization["id"],
        tags=[{"name": "Tram"}, {"name": "map", "vocabulary_id": vocabulary["id"]}],
        extras=[{"key": "a", "value": "b"}],
        resources=[{"url": "https://data.example/a.csv"}],
        groups=[{"id": factories.Group()["id"]}],
    )
    batch = apply_tags(portal, editor, {before["name"]: ["tram", "防災"]})
    assert (batch["state"], show_batch(portal, batch)["items"][0]["tags"]) == ("finished", ["防災"])
    after = call_action("package_show", id=before["id"])
    assert {key for key in after if after[key] != before[key]} == {
        "tags",
        "num_tags",
        "metadata_modified",
    }
    assert sorted(tag.name for tag in model.Package.get(before["id"]).get_tags()) == [
        "Tram",
        "防災",
    ]
    assert model.Package.get(before["id"]).get_tags(model.Vocabulary.get("kinds"))
    assert call_action("package_search", fq='tags:"防災"')["count"] == 1
    activity = call_action("package_activity_list", id=before["id"])[0]
    assert (activity["activity_type"], activity["user_id"]) == ("changed package", editor["id"])


def test_apply_refuses_dataset_that_user_may_not_edit(portal, editor):
    dataset = portal.create_dataset(owner_org=factories.Organization()["id"])
    for name in (dataset["id"], "absent"):
        with pytest.raises(tk.ValidationError, match="not a dataset that you may edit"):
            apply_tags(portal, editor, {name: ["tram"]})
    assert portal.call_as_admin("batch_list")["batches"] == []


@pytest.mark.parametrize(
    "data", [{}, {"all": True, "datasets": {}}, {"datasets": ["a"]}, {"datasets": {"a": [1]}}]
)
def test_apply_refuses_malformed_selection(portal, data):
    with pytest.raises(tk.ValidationError):
        portal.call_as_admin("backlog_apply", **data)


def test_apply_waits_for_concurrent_edit_and_keeps_it(portal, admin, on_worker):
    dataset = portal.create_dataset()
    apply_tags(portal, admin, {dataset["id"]: ["tram"]})
    model.Package.get(dataset["id"], for_update=True).title = "Edited meanwhile"
    model.Session.flush()
    worker = threading.Thread(target=lambda: (finish_batches(), model.Session.remove()))
    worker.start()
    worker.join(1)
    assert worker.is_alive()
    model.Session.commit()
    worker.join()
    model.Session.remove()
    after = call_action("package_show", id=dataset["id"])
    assert (after["title"], get_tags(dataset["id"])) == ("Edited meanwhile", ["tram"])


def test_batch_lists_failures_with_cause_and_continues(portal, editor, organization, on_worker):
    good, deleted, moved, invalid = (
        portal.create_dataset(owner_org=organization["id"])["id"] for _ in range(4)
    )
    batch = apply_tags(
        portal, editor, {good: ["tram"], deleted: ["tram"], moved: ["tram"], invalid: ["a/b"]}
    )
    call_action("package_delete", id=deleted)
    call_action(
        "package_owner_org_update", id=moved, organization_id=factories.Organization()["id"]
    )
    finish_batches()
    errors = {item["dataset"]["id"]: item["error"] for item in show_batch(portal, batch)["items"]}
    assert errors == {
        good: None,
        deleted: "The dataset has been deleted.",
        moved: "The user may not edit this dataset.",
        invalid: "The site's validators would refuse or rewrite the tag “a/b”.",
    }
    assert [get_tags(key) for key in (good, moved, invalid)] == [["tram"], [], []]


def test_batch_fails_if_update_discards_tags(portal, admin, monkeypatch):
    dataset = portal.create_dataset()
    monkeypatch.setattr(
        dataset_updates.LockedDataset, "update_tags", lambda *_: model.repo.commit()
    )
    assert apply_tags(portal, admin, {dataset["id"]: ["tram"]})["counts"] == {"failed": 1}


def test_batch_keeps_committed_outcome_if_listener_raises_afterwards(portal, admin):
    dataset = portal.create_dataset()
    with tk.signals.action_succeeded.connected_to(lambda *_, **__: 1 / 0, "package_update"):
        batch = apply_tags(portal, admin, {dataset["id"]: ["tram"]})
    assert (batch["counts"], get_tags(dataset["id"])) == ({"applied": 1}, ["tram"])


def test_undo_removes_only_added_tags(portal, editor, organization):
    dataset = portal.create_dataset("old", owner_org=organization["id"])
    batch = apply_tags(portal, editor, {dataset["id"]: ["old", "tram", "flood"]})
    later_tags = [{"name": name} for name in ("old", "tram", "later")]
    call_action("package_patch", id=dataset["id"], tags=later_tags, notes="Edited")
    for action in ("batch_show", "batch_cancel", "batch_undo"):
        with pytest.raises(tk.NotAuthorized):
            portal.call_action(action, factories.User(), id=batch["id"])
    undone = portal.call_action("batch_undo", editor, id=batch["id"])
    assert (undone["counts"], get_tags(dataset["id"])) == ({"undone": 1}, ["later", "old"])
    call_action("package_patch", id=dataset["id"], tags=later_tags)
    portal.call_action("batch_undo", editor, id=batch["id"])
    assert get_tags(dataset["id"]) == ["later", "old", "tram"]


def test_cancel_stops_batch_and_undo_reverts_processed_part(portal, admin, on_worker):
    ids = sorted(portal.create_dataset()["id"] for _ in range(3))
    batch = apply_tags(portal, admin, {key: ["tram"] for key in ids})
    batches.process_batches()
    cancelled = portal.call_as_admin("batch_cancel", id=batch["id"])
    batches.process_batches()
    assert (cancelled["state"], cancelled["done"], cancelled["total"]) == ("cancelled", 1, 3)
    assert sorted(map(get_tags, ids)) == [[], [], ["tram"]]
    portal.call_as_admin("batch_undo", id=batch["id"])
    finish_batches()
    assert show_batch(portal, batch)["counts"] == {"undone": 1, "pending": 2}
    assert list(map(get_tags, ids)) == [[], [], []]


def test_batch_job_enqueues_successor_first_and_postpones_builds(portal, admin, on_worker):
    ids = [portal.create_dataset()["id"] for _ in range(2)]
    portal.run_build()
    batch = apply_tags(portal, admin, {key: ["tram"] for key in ids})
    jobs.get_queue().empty()
    batches.process_batches()
    assert [job.meta["title"] for job in jobs.get_queue().jobs] == ["Apply or undo a batch of tags"]
    assert read_state().not_before > read_state().now
    finish_batches()
    assert show_batch(portal, batch)["counts"] == {"applied": 2}
    assert jobs.get_queue().jobs[-1].meta["title"] == "Build the tag hierarchy"
    assert call_action("package_search", fq="tags:tram")["count"] == 2


def test_apply_all_adds_preselected_tags_within_filters(portal, editor, organization):
    portal.load_datasets(*TAGGED)
    ids = [
        portal.create_dataset(title=title, owner_org=owner["id"])["id"]
        for title, owner in [
            ("Tram", organization),
            ("Zzz", organization),
            ("Tram", factories.Organization()),
        ]
    ]
    build_and_scan(portal)
    filters = {"all": True, "organization": organization["name"]}
    dry_run = portal.call_action("backlog_apply", editor, dry_run=True, **filters)
    assert (dry_run, get_tags(ids[0])) == (
        {"count": 1, "sample": {ids[0]: ["tram"]}, "batch": None},
        [],
    )
    portal.call_action("backlog_apply", editor, **filters)
    assert list(map(get_tags, ids)) == [["tram"], [], []]
    assert portal.call_as_admin("backlog_list")["count"] == 2


def test_command_approves_applies_and_undoes(portal, cli):
    def run(*arguments):
        result = cli.invoke(ckan, ["taghierarchy", "backlog", *arguments])
        return result.exit_code, result.output

    names = portal.load_datasets(*(Dataset(title=f"避難所一覧 {n}") for n in range(21)))
    assert "There is no build" in run("list")[1]
    portal.run_build()
    assert "避難所\t21\ttitle\n" in run("terms")[1]
    assert "Approved 1 terms" in run("approve", "--all")[1]
    assert f"{names[0]}\t避難所\n" in run("apply", "--dry-run")[1]
    assert "\t21\t21\t0%" in run("coverage")[1]
    assert get_tags(names[0]) == []
    assert run("apply")[0] == 0
    assert get_tags(names[0]) == ["避難所"]
    (batch,) = portal.call_as_admin("batch_list")["batches"]
    assert "apply finished\t21 applied" in run("batches")[1]
    assert "21 undone" in run("undo", batch["id"])[1]
    assert get_tags(names[0]) == []
