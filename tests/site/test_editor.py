"""The editor's actions, the effect of each change, and the curator's role."""

import json

import pytest
from ckan.plugins import toolkit as tk
from ckan.tests import factories

from ckanext.taghierarchy.logic.action import ADMIN_ACTIONS, CURATOR_ACTIONS

ADMIN_PATH = "/ckan-admin/tag-hierarchy"


@pytest.fixture(autouse=True)
def dataset_names(portal, clean_site):
    names = portal.load_datasets(["a"], ["b"], ["c"], ["000"], ["secret"])
    portal.build_with_links(("a", "b"), ("a", "c", 0.4), ("a", "secret", 0.4))
    return names


@pytest.fixture
def curator(editor, organization, ckan_config, monkeypatch):
    monkeypatch.setitem(ckan_config, "ckanext.taghierarchy.curators", organization["name"])
    return editor


def test_edit_is_one_history_entry_and_is_undone_as_one(portal, admin):
    move = {"operation": "move", "concepts": ["b"], "target": "c"}
    reply = portal.call_as_admin("edit", **move)
    assert reply["effect"] == "New links: 1 (c → b). Links gone: 1 (a → b)."
    with pytest.raises(tk.ValidationError, match="already that way"):
        portal.call_as_admin("edit", **move)
    (entry,) = portal.call_as_admin("history_list")["entries"]
    assert (entry["author"], entry["rule_count"]) == (admin["name"], 2)
    assert [c["name"] for c in portal.call_as_admin("tree_list", parent="c")["concepts"]] == ["b"]
    portal.call_as_admin("rule_delete", **entry["undo"])
    assert (portal.count_results("a"), portal.count_results("c")) == (2, 1)


@pytest.mark.ckan_config("WTF_CSRF_ENABLED", False)
def test_rule_create_reports_effect_or_cause(portal, admin):
    assert "waits for it" in portal.create_rule("link", "a", "absent")["effect"]
    assert "later builds" in portal.create_rule("link", "a", "b")["effect"]
    portal.create_rule("link", "b", "c")
    assert "not direct" in portal.create_rule("block", "a", "c")["effect"]
    assert portal.create_rule("merge", "a", "b")["changes"]["merges"]["count"] == 1
    with pytest.raises(tk.ValidationError, match="already names the concept"):
        portal.create_rule("group", "C")

    form, headers = {"kind": "exclude_pattern", "subject": "^c"}, {"Authorization": admin["token"]}
    page = portal.app.post(f"{ADMIN_PATH}/rules", data=form, headers=headers).body
    assert ("Excluded tags: 1 (c)" in page, portal.count_results("c")) == (True, 1)
    portal.app.post(f"{ADMIN_PATH}/rules", data={**form, "confirmed": "1"}, headers=headers)
    assert portal.call_as_admin("rule_list")["rules"][0]["kind"] == "exclude_pattern"


def test_rule_import_creates_missing_parents_on_request(portal):
    file = {"content": "broader,narrower\nTransport,c\n", "filename": "links.csv"}
    preview = portal.call_as_admin("rule_import", preview=True, **file)
    assert preview["missing_parents"]["examples"] == ["Transport"]
    reply = portal.call_as_admin("rule_import", create_parents=True, **file)
    assert (reply["missing_parents"]["count"], portal.count_results("Transport")) == (0, 1)


@pytest.mark.ckan_config("WTF_CSRF_ENABLED", False)
def test_curator_may_use_only_curator_actions_and_routes(portal, curator, organization, admin):
    member = factories.User()
    membership = {"id": organization["id"], "username": member["name"], "role": "member"}
    tk.get_action("organization_member_create")({"user": admin["name"]}, membership)
    for action in ADMIN_ACTIONS:
        for user in (curator, member):
            if user is curator and action in CURATOR_ACTIONS:
                assert tk.check_access(action, {"user": user["name"]})
            else:
                with pytest.raises(tk.NotAuthorized):
                    portal.call_action(action.removeprefix("taghierarchy_"), user)
    client, headers = portal.app.test_client(), {"Authorization": curator["token"]}
    for route in portal.app.flask_app.url_map.iter_rules():
        if route.endpoint.startswith("taghierarchy_admin."):
            is_restricted = route.rule.endswith(("/rebuild", "/exchange", "/export"))
            for method in route.methods & {"GET", "POST"}:
                reply = client.open(f"{route.rule}?name=a", method=method, headers=headers)
                assert reply.status_code in ((403,) if is_restricted else (200, 302)), route


def test_curator_sees_no_tag_that_became_private(portal, curator, dataset_names):
    portal.create_rule("link", "b", "secret")
    portal.create_rule("link", "secret", "c")
    owner = factories.Organization()["id"]
    portal.call_as_admin("package_patch", id=dataset_names[-1], private=True, owner_org=owner)
    assert "secret" in json.dumps(portal.call_as_admin("history_list"))
    with pytest.raises(tk.ValidationError, match="cycle") as error:
        portal.call_action("rule_create", curator, kind="link", subject="c", object="b")
    review = portal.call_action("review_list", curator)
    assert [junk["tag"] for junk in review["junk"]] == ["000"]
    replies = [
        review,
        error.value.error_dict,
        portal.call_action("tree_list", curator, parent="b"),
        portal.call_action("tree_list", curator, q="sec"),
        portal.call_action(
            "rule_create", curator, kind="exclude_pattern", subject=".", preview=True
        ),
        portal.call_action("edit", curator, operation="move", concepts="c", target="a"),
        portal.call_action("rule_list", curator),
        portal.call_action("history_list", curator),
    ]
    assert "secret" not in json.dumps(replies)
