"""The list of datasets that need tags, and the vocabulary."""

import pytest
from ckan.cli.db import _run_migrations
from ckan.lib import jobs
from ckan.plugins import toolkit as tk
from ckan.tests import factories
from ckan.tests.helpers import call_action

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.jobs import scan
from ckanext.taghierarchy.jobs.vocabulary import update_proposed_terms
from tests.site.backlog_support import (
    TAGGED,
    approve_terms,
    build_and_scan,
    get_preselections,
    get_tags,
    run_scan,
)
from tests.site.build_state import execute_sql, get_problems

PAGE = "/ckan-admin/tag-hierarchy/needs-tags"


@pytest.fixture
def datasets(portal, organization):
    """By title: datasets without tags, of which the first two are in `organization`."""
    portal.load_datasets(*TAGGED)
    created = [
        portal.create_dataset(title="Tram stops", owner_org=organization["id"]),
        portal.create_dataset(title="Secret flood", owner_org=organization["id"], private=True),
        portal.create_dataset(
            title="School <b>meals</b>", owner_org=factories.Organization()["id"]
        ),
    ]
    portal.create_dataset(title="Draft tram", state="draft")
    build_and_scan(portal)
    return {dataset["title"]: dataset for dataset in created}


def list_terms(portal, **data):
    return {term["name"]: term for term in portal.call_as_admin("term_list", **data)["terms"]}


def count_jobs(title):
    return sum(title in job.meta["title"] for job in jobs.get_queue().jobs)


def test_backlog_list_proposes_tags_and_changes_no_dataset(portal, datasets):
    reply = portal.call_as_admin("backlog_list")
    expected = {
        "Tram stops": ["tram"],
        "Secret flood": ["flood"],
        "School <b>meals</b>": ["school"],
    }
    assert get_preselections(reply) == expected
    assert (reply["count"], reply["scan"]["state"]) == (3, "current")
    assert reply["datasets"][0]["proposals"][0]["reason"] == "Named in the title or description"
    assert [get_tags(dataset["id"]) for dataset in datasets.values()] == [[], [], []]
    assert "Tram stops" in get_preselections(portal.call_as_admin("backlog_list", tag="tram"))
    assert portal.call_as_admin("backlog_list", tag="absent")["count"] == 0


def test_backlog_list_gives_editor_only_own_organization(portal, datasets, editor, organization):
    reply = portal.call_action("backlog_list", editor, organization=organization["name"])
    assert get_preselections(reply).keys() == {"Tram stops", "Secret flood"}
    member = factories.User()
    call_action(
        "organization_member_create", id=organization["id"], username=member["name"], role="member"
    )
    other = datasets["School <b>meals</b>"]["owner_org"]
    for user, action, data in [
        (editor, "backlog_list", {}),
        (editor, "backlog_list", {"organization": other}),
        (editor, "backlog_list", {"organization": ["\0"]}),
        (editor, "backlog_apply", {"all": True, "organization": other}),
        (editor, "backlog_coverage", {"organization": organization["id"]}),
        (editor, "term_list", {}),
        (editor, "term_update", {"state": "approved", "names": ["tram"]}),
        (member, "backlog_list", {"organization": organization["id"]}),
        (None, "backlog_list", {"organization": organization["id"]}),
        (None, "backlog_apply", {"datasets": {}}),
        (None, "batch_list", {}),
    ]:
        with pytest.raises(tk.NotAuthorized):
            portal.call_action(action, user, **data)


def test_backlog_list_omits_dataset_changed_since_scan(portal, datasets):
    call_action("package_patch", id=datasets["Tram stops"]["id"], title="Flood walls")
    call_action("package_delete", id=datasets["Secret flood"]["id"])
    assert get_preselections(portal.call_as_admin("backlog_list")).keys() == {"School <b>meals</b>"}
    build_and_scan(portal)
    reply = portal.call_as_admin("backlog_list")
    assert (reply["count"], get_preselections(reply)["Flood walls"]) == (2, ["flood"])


def test_backlog_hides_tag_whose_last_public_dataset_became_private(portal, organization):
    portal.load_datasets(*TAGGED)
    owner = {"owner_org": organization["id"]}
    sources = [portal.create_dataset("merger", title=f"Merger {n}", **owner) for n in "abc"]
    portal.create_dataset(title="Plan of a merger")
    build_and_scan(portal)
    assert portal.call_as_admin("backlog_apply", all=True, dry_run=True)["count"] == 1
    call_action(
        "bulk_update_private", datasets=[d["id"] for d in sources], org_id=organization["id"]
    )
    reply = portal.call_as_admin("backlog_list")
    assert "merger" not in str([reply["tags"], reply["datasets"][0]["proposals"]])
    assert portal.call_as_admin("backlog_list", tag="merger")["count"] == 0
    assert portal.call_as_admin("backlog_apply", all=True, dry_run=True)["count"] == 0


def test_backlog_leaves_out_harvested_datasets(portal, admin):
    portal.load_datasets(*TAGGED)
    portal.create_dataset(title="Tram a", extras=[{"key": "harvest_object_id", "value": "1"}])
    harvested = portal.create_dataset(title="Tram b")
    execute_sql(
        f"CREATE TABLE harvest_object AS SELECT '{harvested['id']}'::text package_id, true current"
    )
    try:
        build_and_scan(portal)
        with pytest.raises(tk.ValidationError, match="is harvested"):
            portal.call_as_admin("backlog_apply", datasets={harvested["id"]: ["tram"]})
    finally:
        execute_sql("DROP TABLE harvest_object")
    reply = portal.call_as_admin("backlog_list")
    assert (reply["count"], reply["harvested"], reply["datasets"]) == (0, 2, [])
    assert "next harvest would overwrite their tags: 2" in portal.get(PAGE, admin).body


def test_backlog_coverage_counts_by_organization(portal, datasets, organization):
    reply = portal.call_as_admin("backlog_coverage")
    assert (reply["site"]["datasets"], reply["site"]["coverage"]) == (15, 0.8)
    first = reply["organizations"][0]
    assert (first["organization"]["id"], first["need_tags"]) == (organization["id"], 2)


def test_scan_is_queued_once_on_demand_and_continues_in_time_slices(portal, monkeypatch):
    portal.load_datasets(*TAGGED, *[Dataset(title="Tram stops")] * 3)
    assert portal.call_as_admin("backlog_list")["scan"]["state"] == "no_build"
    portal.run_build()
    assert count_jobs("Propose tags") == 0
    states = [portal.call_as_admin("backlog_list")["scan"]["state"] for _ in range(2)]
    assert (states, count_jobs("Propose tags")) == (["updating"] * 2, 1)
    monkeypatch.setattr(scan, "CHUNK_SIZE", 4)
    monkeypatch.setattr(scan, "TIME_SLICE", 0)
    assert scan.scan_time_slice()
    status = portal.call_as_admin("backlog_list")["scan"]
    assert (status["done"], status["total"]) == (4, 15)
    run_scan()
    reply = portal.call_as_admin("backlog_list")
    assert (reply["count"], reply["scan"]["state"]) == (3, "current")


def test_scan_failure_is_reported(portal, monkeypatch):
    portal.load_datasets(*TAGGED)
    portal.run_build()
    monkeypatch.setattr(scan.editable_datasets, "read_records", lambda *arguments: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run_scan()
    status = portal.call_as_admin("backlog_list")["scan"]
    assert (status["state"], status["error"]) == ("failed", "ZeroDivisionError: division by zero")


def test_vocabulary_has_valid_terms_from_public_titles_groups_and_thesaurus(portal, organization):
    groups = [factories.Group(title=title) for title in ("防災", "子育て・教育")]
    portal.create_dataset(title="避難所一覧", groups=[{"id": group["id"]} for group in groups])
    portal.load_datasets(Dataset(title="港区の避難所"), Dataset(title="Sale of sea salt"))
    for _ in range(2):
        portal.create_dataset(title="合併", owner_org=organization["id"], private=True)
    portal.create_rule("link", "minerals", "sea salt")
    portal.run_build()
    update_proposed_terms()
    sources = {name: term["source"] for name, term in list_terms(portal).items()}
    assert sources == {"避難所": "title", "防災": "group", "sea salt": "thesaurus"}
    assert "0% of the public datasets" in get_problems(portal)["low_coverage"]["message"]


def test_term_is_proposed_as_tag_only_while_approved(portal):
    portal.load_datasets(Dataset(title="避難所一覧"), Dataset(title="港区の避難所"))
    build_and_scan(portal)
    update_proposed_terms()
    assert portal.call_as_admin("backlog_list")["preselected"] == 0
    assert portal.call_as_admin("term_update", state="approved", all=True) == {"count": 1}
    run_scan()
    assert get_preselections(portal.call_as_admin("backlog_list"))["避難所一覧"] == ["避難所"]
    portal.call_as_admin("term_update", state="rejected", names=["避難所"])
    assert portal.call_as_admin("backlog_apply", all=True)["batch"] is None
    update_proposed_terms()
    assert (list_terms(portal), list(list_terms(portal, state="rejected"))) == ({}, ["避難所"])
    with pytest.raises(tk.ValidationError, match="would refuse or rewrite the tag “水”"):
        approve_terms(portal, "水")


def test_term_list_hides_term_whose_datasets_became_private(portal, organization):
    sources = [portal.create_dataset(title="Merger", owner_org=organization["id"]) for _ in "ab"]
    portal.run_build()
    update_proposed_terms()
    assert list_terms(portal)["merger"]["examples"] == ["Merger"]
    call_action(
        "bulk_update_private", datasets=[d["id"] for d in sources], org_id=organization["id"]
    )
    assert list_terms(portal) == {}
    assert portal.call_as_admin("term_update", state="approved", all=True) == {"count": 0}


def test_pages_escape_titles_and_check_access(portal, datasets, admin, editor, organization):
    assert (
        "School <b>meals</b>" in portal.get_page(PAGE, admin).select_one(".taghierarchy-rows").text
    )
    own_page = f"/organization/needs-tags/{organization['name']}"
    assert len(portal.get_page(own_page, editor).select(".taghierarchy-rows > li")) == 2
    assert own_page in portal.get(f"/organization/{organization['name']}", editor).body
    assert own_page not in portal.get(f"/organization/{organization['name']}").body
    for path in (
        PAGE,
        f"{PAGE}/coverage",
        f"{PAGE}/batches",
        "/ckan-admin/tag-hierarchy/vocabulary",
    ):
        portal.get(path, admin)
        portal.get(path, editor, status=403)
    portal.get("/organization/needs-tags/absent", admin, status=404)


def test_site_without_backlog_migration_keeps_working(portal, admin, migrate_db_for):
    portal.load_datasets(*TAGGED)
    _run_migrations("taghierarchy", "5c1f0a7d92be", False)
    portal.run_build()
    assert portal.count_results("tram") == 4
    assert portal.call_action("suggest", title="Tram")["ranked"][0]["tag"] == "tram"
    assert portal.call_action("tag_autocomplete", q="tra")[0]["name"] == "tram"
    assert (
        "ckan db upgrade -p taghierarchy" in get_problems(portal)["backlog_not_migrated"]["remedy"]
    )
    assert "ckan db upgrade -p taghierarchy" in portal.get(PAGE, admin, status=503).body
    migrate_db_for("taghierarchy")
    assert get_problems(portal) == {}


def test_form_offers_approved_term_before_any_dataset_has_it(portal):
    tagged = [Dataset(title=f"{name}一覧", tags=("wifi",)) for name in ("公衆無線", "無線", "接続")]
    portal.load_datasets(*tagged, *[Dataset(title="避難所一覧")] * 20)
    portal.run_build()
    assert portal.call_action("suggest", title="避難所一覧")["text"] == []
    assert portal.call_action("tag_autocomplete", q="避難") == []
    approve_terms(portal, "避難所")
    (suggestion,) = portal.call_action("suggest", title="避難所一覧")["text"]
    assert (suggestion["tag"], suggestion["count"], suggestion["why"]) == ("避難所", 0, "title")
    assert portal.call_action("suggest", title="避難所一覧", tags="避難所")["text"] == []
    assert [c["name"] for c in portal.call_action("tag_autocomplete", q="避難")] == ["避難所"]
