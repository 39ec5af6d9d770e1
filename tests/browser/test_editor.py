"""The tree editor, and the verdicts and samples of the review list."""

from playwright.sync_api import expect

ADMIN_PATH = "/ckan-admin/tag-hierarchy"
#: Tall enough for a drag without scrolling.
VIEWPORT = {"width": 1280, "height": 1800}


def list_parents(site, name):
    return site.call("taghierarchy_tree_list", q=name)["concepts"][0]["parents"]


def test_editor_moves_by_drag_and_keyboard_and_undoes(site, open_page, find_axe_violations):
    original_parents = list_parents(site, "避難所")
    page = open_page(site, f"{ADMIN_PATH}/tree?q=避難所", admin=True, viewport=VIEWPORT)
    entries = page.locator("#taghierarchy-history li")
    match = page.locator("[data-pane=list] .taghierarchy-row").first
    grouping = page.locator("[data-pane=tree] .taghierarchy-row", has_text="<b>Shelter</b>")

    def wait_for_entries(count):
        expect(entries).to_have_count(count)
        expect(page.locator("#taghierarchy-editor[aria-busy]")).to_have_count(0)

    page.fill("[name=target]", "<b>Shelter</b>")
    page.get_by_role("button", name="New grouping").click()
    wait_for_entries(1)
    grouping.scroll_into_view_if_needed()
    match.drag_to(grouping)
    wait_for_entries(2)
    assert list_parents(site, "避難所") == ["<b>Shelter</b>"]
    grouping.locator("input").press("u")
    wait_for_entries(1)
    assert list_parents(site, "避難所") == original_parents

    match.locator("input").press("Space")
    grouping.locator("input").press("m")
    wait_for_entries(2)
    page.keyboard.press("ArrowRight")
    expect(grouping.locator("+ ul")).to_contain_text("避難所")
    assert find_axe_violations(page) == []
    for count in (1, 0):
        entries.first.get_by_role("button").click()
        wait_for_entries(count)
    assert list_parents(site, "避難所") == original_parents


def test_review_shows_samples_and_reverses_link(site, open_page):
    items = site.call("taghierarchy_review_list")["items"]
    index = [item["accept"] for item in items].index("link")
    page = open_page(site, f"{ADMIN_PATH}/review", admin=True)
    row = page.locator(".taghierarchy-review li").nth(index)
    row.press("v")
    expect(row).to_have_attribute("data-verdict", "v")
    expect(row.locator(".taghierarchy-samples a").first).to_be_visible()
    (rule,) = site.call("taghierarchy_rule_list")["rules"]
    assert (rule["kind"], rule["subject"]) == ("link", items[index]["object"])
    site.call("taghierarchy_rule_delete", id=rule["id"])
