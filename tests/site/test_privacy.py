"""No public output contains a word that only restricted datasets have."""

import json
from itertools import chain, pairwise, product
from unittest import mock

import pytest
from ckan import model
from ckan.plugins import toolkit as tk
from ckan.tests.helpers import call_action

from ckanext.taghierarchy import snapshot
from ckanext.taghierarchy.adapters.database import begin_transaction
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.build import Build
from ckanext.taghierarchy.logic.action import PUBLIC_ACTIONS

SECRET = "zebrafinch"
RESTRICTIONS = {
    "private": {"private": True},
    "draft": {"state": "draft"},
    "deleted": {"state": "deleted"},
    "embargo": {"version": "embargo"},
}
WITHDRAWALS = [*RESTRICTIONS, "bulk_update_private", "bulk_update_delete", "purge"]
LINKS = [("water", SECRET), (SECRET, "rivers"), ("water", f"{SECRET} lakes")]

with_embargo = pytest.mark.ckan_config("ckan.plugins", "taghierarchy embargo")


def withdraw_dataset(dataset, change):
    # As a new request would. CKAN 2.11 indexes any stale objects that its session holds.
    model.Session.remove()
    if change.startswith("bulk"):
        call_action(change, datasets=[dataset["id"]], org_id=dataset["owner_org"])
    elif change == "purge":
        call_action("dataset_purge", id=dataset["id"])
    else:
        call_action("package_patch", id=dataset["id"], **RESTRICTIONS.get(change, {"tags": []}))


def collect_public_output(portal):
    """Return all text that a visitor can get without sending `SECRET`."""
    names = ["water", "rivers", "lakes"]
    draft = {"title": "birds of rivers", "notes": "zebra", "tags": ["water"], "limit": 50}
    calls = {
        "top_concepts": [{}],
        "theme_list": [{}],
        "concept_show": [{"name": name, "include_datasets": True} for name in names],
        "concept_search": [{"q": q} for q in ("zebra", "a", "rivers")],
        "tag_places": [{"tags": name} for name in names],
        "export": [{"format": name} for name in ("json", "skos", "csv", "html")],
        "suggest": [draft, {"tags": "rivers"}, *({"focus": name} for name in names)],
        "tag_autocomplete": [{"q": q} for q in ("zebra", "a", "lakes")],
    }
    assert {f"taghierarchy_{name}" for name in calls} == set(PUBLIC_ACTIONS)
    replies = [portal.call_action(name, **data) for name, cases in calls.items() for data in cases]
    replies += [
        portal.get_facet_tree(ext_tag_tree=name, q=q) for name in names for q in ("", "water lakes")
    ]
    replies += [portal.get_facet_tree(ext_tag_tree_open=names, ext_tag_tree_page=1)]
    pages = [portal.get(path) for path in ("/dataset/", "/tag-hierarchy", "/dataset/first")]
    pages += [portal.get("/dataset/", tag_tree=name) for name in names]
    pages += [
        portal.get(f"/tag-hierarchy/{p}", name=n) for p in ("concept", "branch") for n in names
    ]
    return (json.dumps(replies) + "".join(page.body for page in pages)).lower()


@pytest.fixture
def public_datasets(portal):
    portal.load_datasets(
        Dataset("first", "Rivers", "", ("water", "rivers")), ["water", "lakes"], ["water"]
    )


@pytest.mark.usefixtures("public_datasets")
@with_embargo
def test_build_ignores_restricted_datasets(portal, organization):
    for number, fields in enumerate(3 * list(RESTRICTIONS.values())):
        text = f"{SECRET} birds of rivers {number}"
        dataset = portal.create_dataset(
            SECRET,
            "water",
            "rivers",
            title=text,
            notes=text,
            owner_org=organization["id"],
            **fields,
        )
        call_action("package_patch", id=dataset["id"], **fields)
    portal.run_build()
    assert portal.call_as_admin("status")["build"]["datasets"] == 3
    assert SECRET not in collect_public_output(portal)


@pytest.mark.usefixtures("public_datasets")
@pytest.mark.parametrize("change", [*WITHDRAWALS, "untag"])
@with_embargo
def test_tag_is_hidden_with_its_last_public_dataset(portal, organization, change):
    tags = SECRET, f"{SECRET} lakes", f"{SECRET} eggs"
    dataset = portal.create_dataset(*tags, title="Birds", notes="", owner_org=organization["id"])
    portal.create_dataset(
        *tags, title="Birds", notes="", owner_org=organization["id"], private=True
    )
    portal.build_with_links(*LINKS, merges=[("lakes", f"{SECRET} lakes")])
    portal.create_rule("name", "lakes", f"{SECRET} lakes")
    assert SECRET in collect_public_output(portal)

    withdraw_dataset(dataset, change)

    assert SECRET not in collect_public_output(portal)
    water = portal.call_action("concept_show", name="water")
    assert {concept["name"] for concept in water["narrower"]} == {"lakes", "rivers"}
    with pytest.raises(tk.ObjectNotFound):
        portal.call_action("concept_show", name=f"{SECRET} eggs")
    assert portal.call_action("suggest", focus=SECRET)["narrower"] == []
    matches = portal.call_action("concept_search", q=f"{SECRET} lakes")
    assert SECRET not in json.dumps(matches)
    assert portal.get_facet_tree(q=SECRET)["offers"] == {}


def create_labelled_datasets(portal, organization):
    """Return three datasets whose title labels a concept that other datasets also have."""
    fields = {"notes": "", "owner_org": organization["id"]}
    routes = (Dataset(title=f"route {w}", tags=("buses",)) for w in ("map", "fares", "stops"))
    portal.load_datasets(*routes, Dataset(title="Annual report", tags=("rivers",)))
    titles = [f"{SECRET} {word}" for word in ("nests", "eggs", "songs")]
    return [portal.create_dataset("rivers", "water", title=title, **fields) for title in titles]


def get_labels(portal, name):
    return portal.call_action("concept_show", name=name)["labels"]


def get_exported_count(portal, name):
    concepts = json.loads(portal.call_action("export")["content"])["concepts"]
    return next(concept["datasets"] for concept in concepts if concept["name"] == name)


@pytest.mark.usefixtures("public_datasets")
@pytest.mark.parametrize("change", WITHDRAWALS)
@with_embargo
def test_derived_data_is_hidden_with_its_datasets(portal, organization, change):
    datasets = create_labelled_datasets(portal, organization)
    portal.build_with_links(("water", "rivers"))
    labels = get_labels(portal, "buses")
    assert labels
    assert SECRET in str(get_labels(portal, "rivers"))
    assert get_exported_count(portal, "rivers") == 5
    assert "0.5" in portal.call_action("concept_show", name="rivers")["broader"][0]["reason"]

    for dataset in datasets:
        # Each addition restores the number of public datasets, and that of the tags.
        portal.create_dataset("rivers", "water", title="Replacement", notes="")
        withdraw_dataset(dataset, change)

    assert SECRET not in collect_public_output(portal)
    assert portal.call_action("concept_search", q=SECRET) == []
    assert portal.get_facet_tree(q=SECRET)["offers"] == {}
    assert get_labels(portal, "buses") == labels
    assert get_exported_count(portal, "rivers") == 2
    assert "0.5" not in portal.call_action("concept_show", name="rivers")["broader"][0]["reason"]


@pytest.mark.usefixtures("public_datasets")
def test_labels_return_when_dataset_is_public_again(portal, organization):
    dataset, *_ = create_labelled_datasets(portal, organization)
    portal.run_build()
    labels = get_labels(portal, "rivers")
    portal.create_dataset("rivers")
    assert get_labels(portal, "rivers") == labels != []
    for is_private, expected in ((True, []), (False, labels)):
        call_action("package_patch", id=dataset["id"], private=is_private)
        assert get_labels(portal, "rivers") == expected


@pytest.mark.usefixtures("public_datasets")
def test_build_without_dataset_keys_is_redacted_by_tag_counts(portal, organization, monkeypatch):
    datasets = create_labelled_datasets(portal, organization)
    portal.run_build()
    monkeypatch.setattr(Build, "dataset_keys", [])
    assert SECRET in str(get_labels(portal, "rivers"))
    for dataset in datasets:
        portal.create_dataset("rivers", "water", title="Replacement", notes="")
        withdraw_dataset(dataset, "private")
    assert SECRET not in collect_public_output(portal)
    assert get_labels(portal, "buses")


def test_hidden_concept_keeps_page_and_path_under_requested_name(portal):
    portal.load_datasets(["water"], ["rivers"], ["lakes"])
    dataset = portal.create_dataset("inland", SECRET)
    portal.build_with_links(("water", "inland"), ("inland", "rivers"), merges=[("inland", SECRET)])
    withdraw_dataset(dataset, "untag")
    concept = portal.call_action("concept_show", name="inland", include_datasets=True)
    assert (concept["count"], concept["tags"], len(concept["datasets"])) == (1, [], 1)
    (choice,) = portal.get_facet_tree(ext_tag_tree="inland")["choices"]
    assert [c["name"] for c in concept["path"] + choice["path"]] == ["water", "water"]
    assert [c["name"] for c in concept["narrower"] + choice["narrower"]["concepts"]] == [
        "rivers"
    ] * 2
    page = portal.get("/tag-hierarchy/concept", name="inland").body
    assert SECRET not in json.dumps([concept, choice]) + page


def test_hidden_layers_are_each_visited_once(portal, monkeypatch):
    layers = [["top"], *([f"l{depth}n{i}" for i in range(3)] for depth in range(14)), ["leaf"]]
    portal.load_datasets(["top"], ["leaf"])
    dataset = portal.create_dataset(*chain(*layers[1:-1]))
    portal.build_with_links(*(link for pair in pairwise(layers) for link in product(*pair)))
    withdraw_dataset(dataset, "deleted")
    hierarchy = snapshot.get_snapshot().hierarchy
    get_children = mock.Mock(wraps=hierarchy.get_children)
    monkeypatch.setattr(hierarchy, "get_children", get_children)
    narrower = portal.call_action("concept_show", name="top")["narrower"]
    assert [concept["name"] for concept in narrower] == ["leaf"]
    assert get_children.call_count < len(hierarchy.concepts) ** 2


@pytest.mark.ckan_config("ckan.cache_expires", 3600)
@pytest.mark.ckan_config("ckan.cache_enabled", True)
@pytest.mark.usefixtures("public_datasets")
def test_responses_that_bypass_render_are_not_publicly_cacheable(portal, admin):
    portal.run_build()
    requests = [
        ("/tag-hierarchy/export/json", None),
        ("/tag-hierarchy/export/skos", admin),
        ("/ckan-admin/tag-hierarchy/rules/export", admin),
        ("/api/3/action/taghierarchy_rule_export", admin),
        ("/api/3/action/taghierarchy_status", admin),
        ("/api/3/action/taghierarchy_export", None),
    ]
    for path, user in requests:
        assert portal.get(path, user).headers["Cache-Control"] == "private", path
    assert "public" in portal.get("/dataset/first").headers["Cache-Control"]


@pytest.mark.usefixtures("public_datasets")
def test_facet_counts_depend_on_user(portal, editor, organization):
    portal.create_dataset(SECRET, "rivers", private=True, owner_org=organization["id"])
    portal.build_with_links(("water", "rivers"))
    for user, expected in 2 * [(editor, {"water": 4, SECRET: 1}), (None, {"water": 3})]:
        top = portal.get_facet_tree(user, include_private=True)["top"]["concepts"]
        assert {c["name"]: c["count"] for c in top} == expected | {"lakes": 1}


@pytest.mark.usefixtures("public_datasets")
def test_store_keeps_two_builds(portal):
    for _ in range(4):
        portal.run_build()
    with begin_transaction() as db:
        assert db.exec_driver_sql("SELECT count(*) FROM taghierarchy_build").scalar() == 2


@pytest.mark.ckan_config("ckan.plugins", "taghierarchy login_to_search")
def test_public_actions_require_search_permission(portal, editor):
    for action in PUBLIC_ACTIONS:
        with pytest.raises(tk.NotAuthorized):
            portal.call_action(action.removeprefix("taghierarchy_"))
    assert portal.call_action("top_concepts", editor)["concepts"] == []
