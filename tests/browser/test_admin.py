"""The sysadmin's tab."""

import pytest
from playwright.sync_api import expect

from tests.served import count_datasets, get_status, wait_until_current

ADMIN_PATH = "/ckan-admin/tag-hierarchy"


@pytest.fixture(autouse=True)
def delete_rules_afterwards(site):
    yield
    listing = site.call("taghierarchy_rule_list")
    for rule in listing["rules"]:
        site.call("taghierarchy_rule_delete", id=rule["id"])
    for batch in listing["batches"]:
        site.call("taghierarchy_rule_delete", batch=batch["name"])


def list_rule_kinds(site):
    return [rule["kind"] for rule in site.call("taghierarchy_rule_list")["rules"]]


def test_rebuild_button_produces_new_build(site, open_page):
    before = wait_until_current(site)["build"]["id"]
    page = open_page(site, "/ckan-admin/", admin=True)
    page.get_by_role("link", name="Tag hierarchy").click()
    page.get_by_role("button", name="Rebuild now").click()
    expect(page.locator("#taghierarchy-status")).to_contain_text("up to date", timeout=60_000)
    assert get_status(site)["build"]["id"] != before


def test_review_keys_save_and_undo_verdicts(site, open_page):
    first, second, *_ = site.call("taghierarchy_review_list")["items"]
    page = open_page(site, f"{ADMIN_PATH}/review", admin=True)
    undo_buttons = page.locator("[data-undo]:visible")
    for key, reviewed_count in (("a", 1), ("r", 2), ("u", 1)):
        page.keyboard.press(key)
        expect(undo_buttons).to_have_count(reviewed_count)
        assert list_rule_kinds(site) == [second["reject"], first["accept"]][-reviewed_count:]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("aru", [(0, "accept")]), ("aruu", []), ("aur", [(0, "reject")]), ("akaj", [(0, "accept")])],
)
def test_review_keys_do_not_depend_on_reply_timing(site, open_page, keys, expected):
    items = site.call("taghierarchy_review_list")["items"]
    page = open_page(site, f"{ADMIN_PATH}/review", admin=True)
    page.keyboard.press(keys[0])
    expect(page.locator("[data-undo]:visible")).to_have_count(1)
    delayed_routes = []
    page.route(f"**{ADMIN_PATH}/rules**", lambda route: delayed_routes.append(route))
    for key in keys[1:]:
        page.keyboard.press(key)
    while page.locator(".taghierarchy-review[aria-busy]").count():
        if delayed_routes:
            delayed_routes.pop().continue_()
    rules = site.call("taghierarchy_rule_list")["rules"]
    assert [(rule["kind"], rule["object"]) for rule in rules] == [
        (items[index][verdict], items[index]["object"]) for index, verdict in expected
    ]
    expect(page.locator("[data-undo]:visible")).to_have_count(len(expected))


def test_concept_page_rule_applies_and_can_be_undone(site, open_page):
    before = count_datasets(site, "発電")
    page = open_page(site, "/ja/tag-hierarchy/concept?name=風力発電", admin=True)
    page.get_by_label("下位に加える概念").fill("避難所")
    page.keyboard.press("Enter")
    expect(page.locator(".taghierarchy-diagram")).to_contain_text("避難所")
    assert count_datasets(site, "発電") > before

    page.goto(f"{ADMIN_PATH}/rules")
    page.fill("#taghierarchy-subject", "避難所")
    page.fill("#taghierarchy-object", "風力発電")
    page.keyboard.press("Enter")
    expect(page.locator(".flash-messages")).to_contain_text("cycle")
    expect(page.locator("#taghierarchy-subject")).to_have_value("避難所")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".flash-messages")).to_contain_text("1 rule undone")
    assert count_datasets(site, "発電") == before


def test_import_form_previews_before_importing(site, open_page, find_axe_violations):
    before = count_datasets(site, "発電")
    page = open_page(site, f"{ADMIN_PATH}/exchange", admin=True)
    content = "Broader;Narrower\r\n発電;避難所\r\n".encode("cp932")
    page.set_input_files(
        "[name=upload]", {"name": "a.csv", "mimeType": "text/csv", "buffer": content}
    )
    outcome = page.locator("#taghierarchy-outcome")
    page.get_by_role("button", name="Preview").click()
    expect(outcome).to_contain_text("encoding")
    page.select_option("[name=encoding]", "shift_jis")
    page.get_by_role("button", name="Preview").click()
    expect(outcome).to_contain_text("2 of their 2 names")
    assert (count_datasets(site, "発電"), find_axe_violations(page)) == (before, [])
    page.get_by_role("button", name="Import", exact=True).click()
    expect(outcome).to_contain_text("Rules imported: 1")
    assert count_datasets(site, "発電") > before


def test_post_without_csrf_token_is_refused(site, open_page):
    page = open_page(site, ADMIN_PATH, admin=True)
    rule = {"kind": "group", "subject": "forged"}
    for path in ("rebuild", "rules", "rules/delete", "exchange"):
        assert page.request.post(f"{ADMIN_PATH}/{path}", form=rule).status == 400
    assert page.request.post("/api/3/action/taghierarchy_rule_create", form=rule).status == 400
    assert list_rule_kinds(site) == []


@pytest.mark.parametrize("locale", ["", "/ja"])
def test_admin_pages_have_no_axe_violations(site, open_page, find_axe_violations, locale):
    site.call("taghierarchy_rule_create", kind="link", subject="発電", object="absent")
    page = open_page(site, "/", admin=True)
    pages = [ADMIN_PATH + name for name in ("", "/review", "/rules", "/exchange")]
    for path in (*pages, "/tag-hierarchy/concept?name=発電"):
        page.goto(locale + path)
        assert find_axe_violations(page) == [], path


def test_import_preview_lists_every_change_for_chosen_language(site, open_page):
    page = open_page(site, f"{ADMIN_PATH}/exchange", admin=True)
    content = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        <urn:1> skos:prefLabel "発電"@ja ; skos:narrower <urn:2> .
        <urn:2> skos:prefLabel "風力発電"@ja, "避難所"@de ."""
    content += "".join(f"<urn:1> skos:narrower <urn:absent{index}> ." for index in range(40))
    file = {"name": "a.ttl", "mimeType": "text/turtle", "buffer": content.encode()}
    page.set_input_files("[name=upload]", file)
    outcome = page.locator("#taghierarchy-outcome")
    page.get_by_role("button", name="Preview").click()
    expect(outcome).to_contain_text("Label languages in the file: de, ja. Used: ja.")
    expect(outcome).not_to_contain_text("Merged concepts")
    expect(outcome.get_by_role("list", name="Problems").get_by_role("listitem")).to_have_count(40)
    page.select_option("[name=language]", "all")
    page.get_by_role("button", name="Preview").click()
    expect(outcome).to_contain_text("Merged concepts: 1")
