"""Rules, review, import and export, and who may use them."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from ckan.cli.cli import ckan
from ckan.plugins import toolkit as tk

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.build import LearnedRelations
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.hierarchy.topic import Topic
from ckanext.taghierarchy.core.io.backup import RuleRecord
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.jobs import build, schedule
from ckanext.taghierarchy.logic.action import ADMIN_ACTIONS, PUBLIC_ACTIONS
from ckanext.taghierarchy.model import rules

THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:1> a skos:Concept; skos:prefLabel "A" .
<urn:2> a skos:Concept; skos:prefLabel "Absent"; skos:broader <urn:1>, <urn:nowhere> .
<urn:3> a skos:Concept; skos:prefLabel "C"; skos:broader <urn:2> ."""
MULTILINGUAL_THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
<urn:1> skos:prefLabel "a"@en ; skos:narrower [ skos:prefLabel "c"@en, "d"@de ] ."""
ARGUMENTS = {
    "concept_show": {"name": "a"},
    "edit": {"operation": "group", "target": "new"},
    "rule_create": {"kind": "group", "subject": "g"},
    "rule_import": {"content": THESAURUS, "filename": "t.ttl"},
}


@pytest.fixture(autouse=True)
def letter_hierarchy(portal, clean_site):
    portal.load_datasets(["a"], ["b"], ["c"], ["d"], ["d"])
    portal.build_with_links(("a", "b"), ("a", "c", 0.4), ("a", "d", 0.3), merges=[("b", "c", 0.45)])


def test_rule_create_applies_at_once_and_rule_delete_undoes_it(portal, admin):
    rule = portal.create_rule("link", "B", "A")
    assert (portal.count_results("a"), portal.count_results("b")) == (1, 2)
    assert (rule.pop("changes")["links_added"]["examples"], bool(rule.pop("effect"))) == (
        ["b → a"],
        True,
    )
    assert portal.call_as_admin("rule_list")["rules"] == [rule]
    assert (rule["author"], rule["text"]) == (admin["name"], "B is broader than A")
    portal.call_as_admin("rule_delete", id=rule["id"])
    assert portal.count_results("a") == 2


def test_rule_created_during_build_applies_once_its_tag_exists(portal):
    schedule.force_build()
    created_rules = []
    build.build_if_due(
        lambda *stage: (
            created_rules or created_rules.append(portal.create_rule("link", "c", "later"))
        )
    )
    assert created_rules[0]["absent"] == ["later"]
    portal.load_datasets(["later"])
    portal.run_build()
    assert portal.count_results("c") == 2


def test_facet_shows_groupings_names_and_exclusions(portal):
    for rule in [
        ("group", "Group"),
        ("name", "c", "Sea"),
        ("link", "Group", "Sea"),
        ("exclude", "d"),
    ]:
        portal.create_rule(*rule)
    top = portal.get_facet_tree(ext_tag_tree_open="Group")["top"]["concepts"]
    assert [(c["name"], c["count"]) for c in top] == [("a", 2), ("Group", 1)]
    assert top[1]["narrower"]["concepts"][0]["name"] == "Sea"
    assert portal.count_results("group") == portal.count_results("sea") == 1


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (("link", "d", "b"), "cycle: .*(b → c → d|c → d → b|d → b → c)"),
        (("name", "c", "D"), "another concept"),
        (("exclude_pattern", "["), "not a regular expression"),
        (("exclude_pattern", r"(\d{10000}){10000}"), "repeat counts .* are too large"),
        (("exclude", "a", "b"), "takes one name"),
    ],
)
def test_rule_create_error_names_cause_and_stores_nothing(portal, rule, cause):
    portal.create_rule("link", "b", "c")
    portal.create_rule("link", "c", "d")
    with pytest.raises(tk.ValidationError, match=cause):
        portal.create_rule(*rule)
    assert portal.call_as_admin("rule_list")["count"] == 2


def test_concurrent_rules_are_all_stored_unless_cyclic(portal):
    def add_link(pair):
        with suppress(InputError), rules.lock_rules() as db:
            return rules.append_rule(db, RuleRecord(Rule("link", *pair)))

    pairs = [pair for i in range(20) for pair in ((f"x{i}", f"y{i}"), (f"y{i}", f"x{i}"))]
    with ThreadPoolExecutor(4) as pool:
        added = list(filter(None, pool.map(add_link, pairs)))
    assert len(added) == portal.call_as_admin("rule_list")["count"] == 20


def test_review_list_is_sorted_by_dataset_count(portal):
    items = portal.call_as_admin("review_list")["items"]
    assert [(i["subject"], i["object"], i["accept"]) for i in items] == [
        ("a", "d", "link"),
        ("b", "c", "merge"),
        ("a", "c", "link"),
    ]
    for item, verdict in zip(items, ("accept", "reject", "reject"), strict=True):
        portal.create_rule(item[verdict], item["subject"], item["object"])
    assert (portal.call_as_admin("review_list")["count"], portal.count_results("a")) == (0, 4)


@pytest.mark.ckan_config("ckanext.taghierarchy.min_confidence", 1)
def test_review_list_has_every_link_at_min_confidence_1(portal):
    assert (portal.call_as_admin("review_list")["count"], portal.count_results("a")) == (4, 1)


def test_rule_import_is_previewed_applied_and_undone_as_batch(portal):
    preview = portal.call_as_admin("rule_import", **ARGUMENTS["rule_import"], preview=True)
    assert sorted(preview["matched"]["examples"]) == ["A", "C"]
    assert preview["changes"]["links_added"]["examples"] == ["a → c"]
    assert (preview["problems"]["count"], portal.count_results("a")) == (1, 2)
    batch = portal.call_as_admin("rule_import", **ARGUMENTS["rule_import"])["batch"]
    assert portal.count_results("a") == 3
    assert portal.call_as_admin("rule_delete", batch=batch) == {"deleted": 2}
    assert portal.count_results("a") == 2


@pytest.mark.ckan_config("ckanext.taghierarchy.topics", "none")
def test_rule_on_topic_stores_reference_and_shows_name(portal, monkeypatch):
    relations = LearnedRelations(topics=[Topic("public-safety", "Public safety")])
    monkeypatch.setattr(auto, "learn_relations", lambda *args, **kwargs: relations)
    portal.run_build()
    rule = portal.create_rule("link", "Public safety", "d")
    assert rule["subject"] == "topic:public-safety"
    assert rule["text"] == "Public safety is broader than d"


def test_rule_create_repeated_stores_rule_once(portal):
    assert portal.create_rule("link", "c", "d")["id"] == portal.create_rule("link", "c", "d")["id"]
    portal.create_rule("block", "c", "d")
    portal.create_rule("link", "c", "d")
    assert (portal.call_as_admin("rule_list")["count"], portal.count_results("c")) == (3, 3)


def test_slow_pattern_is_refused_by_create_and_restore(portal):
    pattern = r"^([a-z]|\w)+\d$"
    portal.create_rule("exclude_pattern", "placeholder")
    backup = json.loads(portal.call_as_admin("rule_export")["content"])
    backup["rules"][0]["subject"] = pattern
    portal.load_datasets(["hochwasserrisikomanagementplanungsgebiete"])
    portal.run_build()
    with pytest.raises(tk.ValidationError, match="too slow on the tag"):
        portal.create_rule("exclude_pattern", pattern)
    with pytest.raises(tk.ValidationError, match="too slow on the tag"):
        import_text(portal, json.dumps(backup), "rules.json")
    assert portal.call_as_admin("rule_list")["count"] == 1


def import_text(portal, content, filename, **options):
    return portal.call_as_admin("rule_import", content=content, filename=filename, **options)


def export_backup(portal):
    return portal.call_as_admin("rule_export")["content"]


def test_rule_import_repeated_adds_nothing(portal):
    first, second = (import_text(portal, THESAURUS, "t.ttl") for _ in range(2))
    assert (second["rules"], second["existing"], second["batch"]) == (0, 2, None)
    assert portal.call_as_admin("rule_list")["batches"] == [{"name": first["batch"], "count": 2}]


def test_rule_import_reports_conflicting_and_overriding_rows(portal):
    portal.create_rule("link", "c", "a")
    portal.create_rule("block", "b", "d")
    reply = import_text(portal, "broader,narrower\na,c\nb,d\n", "links.csv")
    (problem,) = reply["problems"]["examples"]
    assert problem.startswith("Line 2 was left out. The link from “a” to “c” would form a cycle")
    assert reply["overrides"]["examples"] == [
        "Line 3: “b is broader than d” overrides “b is not broader than d”"
    ]
    assert (reply["rules"], portal.count_results("b")) == (1, 3)


def test_rule_import_without_usable_rule_names_cause(portal):
    portal.create_rule("link", "c", "a")
    with pytest.raises(tk.ValidationError, match=r"no rule that can be used.*Line 2.*cycle"):
        import_text(portal, "broader,narrower\na,c\n", "links.csv")
    assert portal.call_as_admin("rule_list")["batches"] == []


def test_rule_import_merges_other_languages_only_on_request(portal):
    content = MULTILINGUAL_THESAURUS
    default = import_text(portal, content, "t.ttl", preview=True)
    assert (default["languages"], default["changes"]["merges"]["count"]) == (["en"], 0)
    merged = import_text(portal, content, "t.ttl", preview=True, language="all")
    assert merged["changes"]["merges"]["examples"] == ["d = c"]


def test_import_command_previews_merges_for_chosen_language(portal, cli, tmp_path):
    path = tmp_path / "thesaurus.ttl"
    path.write_text(MULTILINGUAL_THESAURUS)
    arguments = ["taghierarchy", "import", str(path), "--preview", "--language", "en,de"]
    assert "merges: d = c" in cli.invoke(ckan, arguments).output
    assert portal.call_as_admin("rule_list")["batches"] == []


def test_rule_import_lists_all_examples_on_request(portal):
    content = "broader,narrower\na,d\n" + "a,\n" * 40
    for all_examples, expected_count in ((False, 30), (True, 40)):
        reply = import_text(portal, content, "a.csv", preview=True, all_examples=all_examples)
        assert len(reply["problems"]["examples"]) == expected_count


def test_restore_is_lossless_idempotent_and_undone_as_batch(portal):
    rule = portal.create_rule("exclude_pattern", "^=1\\+")
    batch = import_text(portal, THESAURUS, "t.ttl")["batch"]
    backup = export_backup(portal)
    portal.call_as_admin("rule_delete", id=rule["id"])
    portal.call_as_admin("rule_delete", batch=batch)
    first, second = (import_text(portal, backup, "rules.json") for _ in range(2))
    assert export_backup(portal) == backup
    assert (first["rules"], second["rules"], second["batch"]) == (3, 0, None)
    assert portal.call_as_admin("rule_list", batch=first["batch"])["count"] == 3
    assert portal.call_as_admin("rule_delete", batch=batch) == {"deleted": 2}
    assert portal.call_as_admin("rule_delete", batch=first["batch"]) == {"deleted": 1}


@pytest.mark.parametrize(("deleted_index", "removed_links"), [(0, []), (1, ["c → d"])])
def test_restore_keeps_backup_order_and_reports_real_change(portal, deleted_index, removed_links):
    created = [portal.create_rule(kind, "c", "d") for kind in ("link", "block")]
    backup = export_backup(portal)
    portal.call_as_admin("rule_delete", id=created[deleted_index]["id"])
    before = export_backup(portal)
    reply = import_text(portal, backup, "rules.json")
    assert (portal.count_results("c"), export_backup(portal)) == (1, backup)
    assert (reply["rules"], reply["existing"], reply["changes"]["links_added"]["count"]) == (
        1,
        1,
        0,
    )
    assert reply["changes"]["links_removed"]["examples"] == removed_links
    portal.call_as_admin("rule_delete", batch=reply["batch"])
    assert export_backup(portal) == before


def test_restore_keeps_decision_made_after_backup(portal):
    first = portal.create_rule("link", "c", "d")
    portal.create_rule("group", "g")
    backup = export_backup(portal)
    portal.create_rule("block", "c", "d")
    portal.call_as_admin("rule_delete", id=first["id"])
    assert import_text(portal, backup, "rules.json")["rules"] == 1
    assert portal.count_results("c") == 1


def test_restore_stores_extreme_offset_and_refuses_extreme_year(portal):
    portal.create_rule("group", "g")
    backup = json.loads(export_backup(portal))
    backup["rules"][0]["created"] = "2026-04-01T09:30+23:59"
    assert import_text(portal, json.dumps(backup), "rules.json")["rules"] == 1
    backup["rules"][0]["created"] = "0001-01-01T00:00+09:00"
    with pytest.raises(tk.ValidationError, match="Rule 1 of the backup has no valid “created”"):
        import_text(portal, json.dumps(backup), "rules.json")


def test_action_authorization_for_each_role(portal, editor, organization):
    for action in (*PUBLIC_ACTIONS, *ADMIN_ACTIONS):
        name = action.removeprefix("taghierarchy_")
        data = ARGUMENTS.get(name, {})
        if name == "rule_delete":
            data = {"id": portal.create_rule("group", "x")["id"]}
        for user in (None, editor):
            if action in PUBLIC_ACTIONS:
                assert portal.call_action(name, user, **data) is not None
            else:
                with pytest.raises(tk.NotAuthorized):
                    portal.call_action(name, user, **data)
        assert portal.call_as_admin(name, **data) is not None
        assert tk.get_action("help_show")({"ignore_auth": True}, {"name": action})


@pytest.mark.ckan_config("WTF_CSRF_ENABLED", False)
def test_route_authorization_for_each_role(portal, editor, organization, admin):
    app = portal.app
    routes = [
        route
        for route in app.flask_app.url_map.iter_rules()
        if route.endpoint.startswith("taghierarchy") and "backlog" not in route.endpoint
    ]
    assert len(routes) == 18
    for route in routes:
        path = route.rule.replace("<format>", "csv") + "?name=a"
        for method in route.methods & {"GET", "POST"}:
            for user in (None, editor, admin):
                headers = {"Authorization": user["token"]} if user else {}
                reply = app.test_client().open(path, method=method, headers=headers)
                is_refused = reply.status_code == 403 or "/user/login" in (reply.location or "")
                assert is_refused == ("ckan-admin" in path and user is not admin), (path, method)
                assert reply.status_code in (200, 302, 403)


@pytest.mark.ckan_config("WTF_CSRF_ENABLED", False)
def test_import_form_reports_outcome_and_escapes_tags(portal, admin):
    def post_upload(**fields):
        file = io.BytesIO("broader,narrower\n<b>災害</b>,c\n".encode("cp932")), "links.csv"
        headers = {"Authorization": admin["token"]}
        path = "/ckan-admin/tag-hierarchy/exchange"
        return portal.app.post(path, data={"upload": file, **fields}, headers=headers).body

    assert "Nothing was imported" in post_upload()
    assert "Rules imported: 1" in post_upload(encoding="shift_jis")
    listing = portal.get_page("/ckan-admin/tag-hierarchy/rules", admin, q="災害")
    assert listing.select_one(".taghierarchy-rules th").text.split()[0] == "<b>災害</b>"


def test_export_is_attachment_with_resolvable_uris(portal):
    reply = portal.get("/tag-hierarchy/export/skos")
    assert reply.headers["Content-Disposition"] == "attachment; filename=tag-hierarchy.ttl"
    assert "<http://test.ckan.net/tag-hierarchy/concept?name=b>" in reply.body
    assert portal.get("/ja/tag-hierarchy/export/skos").body.count("test.ckan.net/ja") == 0
    assert len(json.loads(portal.get("/tag-hierarchy/export/json").body)["concepts"]) == 4
    portal.get("/tag-hierarchy/export/pdf", status=400)
    portal.get("/tag-hierarchy/concept", status=404, name="nothing")


@pytest.mark.ckan_config("ckanext.taghierarchy.public_page", False)
@pytest.mark.ckan_config("ckanext.taghierarchy.suggestions", False)
def test_public_page_and_suggestions_can_be_disabled(portal, admin):
    portal.get("/tag-hierarchy", status=404)
    assert portal.get_page("/tag-hierarchy", admin).select(".taghierarchy-explore")
    assert "tag-hierarchy" not in portal.get("/dataset/").body
    assert not portal.get_page("/dataset/new", admin).select(".taghierarchy")
