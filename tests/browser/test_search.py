"""The facet and the explore pages in a browser."""

from urllib.parse import parse_qs, urlparse

import pytest
from playwright.sync_api import expect

from devtools.site import Site

FACET = "#taghierarchy-facet"


def get_filter_names(page):
    return parse_qs(urlparse(page.url).query).get("tag_tree", [])


def get_option(page, name):
    return page.locator(f'{FACET} .taghierarchy-option:has(.taghierarchy-name:text-is("{name}"))')


def open_first_branch(page):
    """Return the name and count of its first narrower concept."""
    page.locator(f"{FACET} .taghierarchy-toggle").first.press("Enter")
    child = page.locator(
        f"{FACET} .taghierarchy-tree .taghierarchy-tree .taghierarchy-option"
    ).first
    return child.locator(".taghierarchy-name").inner_text(), child.locator(".badge").inner_text()


def expect_results(page, count):
    expect(page.locator(".search-form :is(h1, h2)")).to_contain_text(str(count))


def test_keyboard_expands_branch_without_page_load(site, open_page, find_axe_violations):
    page = open_page(site, "/dataset/")
    page.evaluate("window.isSamePage = true")
    name, count = open_first_branch(page)
    expect(page.locator(f"{FACET} :focus")).to_have_attribute("aria-expanded", "true")
    assert (page.evaluate("window.isSamePage"), find_axe_violations(page)) == (True, [])

    get_option(page, name).first.press("Enter")
    expect(page.locator(".filtered.pill")).to_have_text(name)
    expect_results(page, count)
    assert find_axe_violations(page) == []
    page.goto("/dataset/")
    page.locator(f"{FACET} [aria-expanded=false]").first.press("Space")
    expect(page.locator(f"{FACET} [aria-expanded=true]")).to_have_count(1)


def test_filter_survives_search_sort_pagination_and_back(services, site, open_page):
    with Site(services, shares=site, config={"ckan.datasets_per_page": 2}) as paginated_site:
        # On Back, CKAN 2.12's htmx runs every script again, and CKAN's own ones throw.
        page = open_page(paginated_site, "/dataset/?tag_tree=発電", errors_from="taghierarchy")
        steps = [
            (
                "q=",
                lambda: (
                    page.fill(".search-form [name=q]", "name:*"),
                    page.keyboard.press("Enter"),
                ),
            ),
            ("title_string", lambda: page.select_option("#field-order-by", "title_string asc")),
            ("page=2", lambda: page.locator(".pagination a", has_text="2").click()),
        ]
        for url_part, step in steps:
            step()
            page.wait_for_url(lambda url, url_part=url_part: url_part in url)
            page.wait_for_load_state("networkidle")
            assert get_filter_names(page) == ["発電"]
        page.go_back()
        page.wait_for_url(lambda url: "page=2" not in url)
        assert get_filter_names(page) == ["発電"]
        page.locator(".filtered.pill .remove").click()
        expect(page.locator(".filtered.pill")).to_have_count(0)
        assert get_filter_names(page) == []
        name, count = open_first_branch(page)
        get_option(page, name).first.click()
        expect_results(page, count)


def test_back_restores_results_and_open_branches(site, open_page):
    page = open_page(site, "/dataset/", errors_from="taghierarchy")
    open_branches = page.locator(f"{FACET} [aria-expanded=true]")
    name, count = open_first_branch(page)
    get_option(page, name).first.click()
    expect(page.locator(".filtered.pill")).to_have_text(name)
    page.go_back()
    expect(page.locator(".dataset-item").first).to_be_visible()
    expect(open_branches).to_have_count(1)

    page.select_option("#field-order-by", "title_string asc")
    page.wait_for_url(lambda url: "title_string" in url)
    page.wait_for_load_state("networkidle")
    expect(open_branches).to_have_count(1)
    get_option(page, name).first.click()
    expect_results(page, count)
    page.go_back()
    expect(page.locator(".dataset-item").first).to_be_visible()
    expect(open_branches).to_have_count(1)


def test_second_toggle_before_response_opens_both_branches(site, open_page):
    page = open_page(site, "/dataset/")
    toggles = page.locator(f"{FACET} .taghierarchy-toggle")
    toggles.evaluate_all("toggles => [0, 0, 1].forEach(index => toggles[index].click())")
    expect(page.locator(f"{FACET} [aria-expanded=true]")).to_have_count(2)


def test_facet_works_without_javascript(site, open_page):
    page = open_page(site, "/dataset/", java_script_enabled=False)
    name, count = open_first_branch(page)
    get_option(page, name).first.click()
    expect_results(page, count)
    page.goto("/tag-hierarchy")
    expect(page.locator(".taghierarchy-toggle").first).to_be_hidden()


def test_pages_fit_phone_viewport(site, open_page):
    page = open_page(site, "/ja/dataset/?q=発電", viewport={"width": 360, "height": 740})
    expect(page.locator(".taghierarchy-offers")).to_contain_text("風力発電")
    page.locator(".show-filters").click()
    name, count = open_first_branch(page)
    selectors = ".nav-facet a", f"{FACET} .taghierarchy-option", f"{FACET} .taghierarchy-toggle"
    stock_height, *heights = (page.locator(s).first.bounding_box()["height"] for s in selectors)
    assert min(heights) >= stock_height - 1
    get_option(page, name).first.click()
    expect_results(page, count)
    for path in ("/dataset/?tag_tree=発電", "/tag-hierarchy", "/tag-hierarchy/concept?name=発電"):
        page.goto(path)
        assert page.locator(":is(.taghierarchy, .taghierarchy-diagram):visible").evaluate_all(
            "all => all.length && all.every(box => box.scrollWidth <= box.clientWidth)"
        ), path


def test_links_keep_root_path_and_locale(services, site, open_page):
    with Site(services, shares=site, config={"ckan.root_path": "/data/{{LANG}}"}) as nested_site:
        page = open_page(nested_site, "/about")
        # As a proxy would, remove the root path from each request.
        page.route("**/data/**", lambda r: r.continue_(url=r.request.url.replace("/data/", "/", 1)))
        page.goto("/data/ja/dataset/")
        expect(page.locator(f"{FACET} .module-footer")).to_contain_text("タグ")
        name, count = open_first_branch(page)
        get_option(page, name).first.click()
        expect_results(page, count)
        assert urlparse(page.url).path == "/data/ja/dataset/"
        page.locator(f"{FACET} .module-footer a").click()
        page.locator(".taghierarchy-toggle").first.click()
        page.locator(".taghierarchy-tree .taghierarchy-tree a").first.click()
        assert urlparse(page.url).path == "/data/ja/tag-hierarchy/concept"


@pytest.mark.parametrize(("locale", "name"), [("", "wind power"), ("/ja", "風力発電")])
def test_explore_pages_lead_to_dataset(site, open_page, find_axe_violations, locale, name):
    page = open_page(site, f"{locale}/tag-hierarchy")
    assert page.locator(".taghierarchy-themes section").count() > 1
    page.locator(".taghierarchy-toggle").first.press("Enter")
    expect(page.locator(".taghierarchy-tree ul a").first).to_be_visible()
    assert find_axe_violations(page) == []

    page.goto(f"{locale}/tag-hierarchy?q=e")
    items = page.locator("#taghierarchy-top > li")
    initial_count = items.count()
    page.locator("#taghierarchy-top [data-more]").click()
    expect(items.nth(initial_count)).to_be_visible()

    page.fill("#taghierarchy-q", "発電")
    page.keyboard.press("Enter")
    page.locator(f'.taghierarchy-tree a:text-is("{name}")').first.click()
    expect(page.locator(".taghierarchy h1")).to_have_text(name)
    assert find_axe_violations(page) == []
    page.locator(".taghierarchy-diagram a").first.click()
    expect(page.locator(".taghierarchy-diagram")).to_contain_text(name)
    page.locator('.taghierarchy-explore li a[href*="/dataset/"]').first.click()
    expect(page.locator(".taghierarchy-places")).to_be_visible()
    assert find_axe_violations(page) == []
