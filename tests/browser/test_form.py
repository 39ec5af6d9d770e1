"""The dataset form, from a title to a saved tag."""

import json
import re
from urllib.parse import parse_qs, urlencode

import pytest
from playwright.sync_api import expect

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from devtools.site import Site
from tests.served import count_datasets, create_dataset, wait_until_current

SEARCH_INPUT = (
    ":is(.select2-container:has(~ [name=tag_string]), [name=tag_string] ~ .select2-container)"
)
SEARCH_INPUT += " :is(.select2-input, .select2-search__field)"
COMPLETIONS = ".select2-results .select2-result-label, .select2-results__option"


def get_entered_tags(page):
    return [t.strip() for t in page.input_value("[name=tag_string]").split(",") if t.strip()]


def locate_suggestion(page, tag, group=None):
    scope = f"[data-group={group}] " if group else ""
    return page.locator(f'.taghierarchy-suggestions {scope}[data-add="{tag}"]')


def enter_tag(page, tag):
    page.locator(SEARCH_INPUT).press_sequentially(tag)
    page.keyboard.press(",")
    expect(page.locator("[name=tag_string]")).to_have_value(re.compile(tag))


def save_form(page):
    with page.expect_navigation():
        page.locator("#dataset-edit .btn-primary[name=save]").click()


def test_saved_tags_reach_hierarchy_and_search(site, open_page):
    create_dataset(site, "tidal", "発電", title="潮流の実験")
    page = open_page(site, "/dataset/edit/tidal", admin=True)
    enter_tag(page, "潮力発電")
    save_form(page)
    assert wait_until_current(site)["build"]["changes"]["tags_added"]["count"] == 1

    create_dataset(site, "second", "潮力発電", title="Second")
    page.goto("/dataset/edit/second")
    locate_suggestion(page, "発電", "broader").click()
    save_form(page)
    saved = site.call("package_show", id="second")["tags"]
    assert {tag["name"] for tag in saved} == {"発電", "潮力発電"}

    page.goto("/dataset/?tag_tree=発電")
    expect(page.locator(".dataset-item")).to_have_count(min(20, count_datasets(site, "発電")))
    page.locator("#taghierarchy-facet .taghierarchy-option", has_text="潮力発電").click()
    expect(page.locator(".dataset-item")).to_have_count(2)


def test_suggestions_update_with_title_and_work_by_keyboard(site, open_page, find_axe_violations):
    page = open_page(site, "/ja/dataset/new", admin=True)
    page.fill("#field-title", "風力発電の導入状況")
    button = locate_suggestion(page, "風力発電", "text")
    expect(button).to_contain_text("タイトル")
    assert (get_entered_tags(page), find_axe_violations(page)) == ([], [])

    button.press("Enter")
    expect(page.locator(".taghierarchy-suggestions [role=status]")).to_contain_text("風力発電")
    expect(button).to_have_count(0)
    expect(page.locator(".taghierarchy-suggestions :focus")).to_have_count(1)

    page.locator('[data-group=broader] [data-focus="発電"]').press("Enter")
    locate_suggestion(page, "太陽光発電", "narrower").wait_for()
    assert (get_entered_tags(page), find_axe_violations(page)) == (["風力発電"], [])
    page.locator("[data-key=back]").press("Enter")
    expect(locate_suggestion(page, "発電", "broader")).to_be_visible()


def test_suggestions_work_after_validation_error(site, open_page):
    page = open_page(site, "/dataset/new", admin=True)
    enter_tag(page, "風力発電")
    locate_suggestion(page, "発電", "broader").wait_for()
    save_form(page)
    expect(page.locator(".error-explanation")).to_be_visible()
    locate_suggestion(page, "発電", "broader").click()
    assert set(get_entered_tags(page)) == {"風力発電", "発電"}


def test_autocomplete_lists_exact_match_first_with_count(site, open_page):
    page = open_page(site, "/dataset/new", admin=True)
    page.locator(SEARCH_INPUT).press_sequentially("発電")
    (first_completion, *_) = site.call("taghierarchy_tag_autocomplete", q="発電")
    expect(page.locator(COMPLETIONS).first).to_have_text(f"発電 {first_completion['count']}")
    page.keyboard.press("Enter")
    expect(page.locator("[name=tag_string]")).to_have_value("発電")


@pytest.mark.parametrize("key_code", [229, 13])
def test_enter_in_input_method_neither_adds_tag_nor_submits(site, open_page, key_code):
    page = open_page(site, "/dataset/new", admin=True)
    page.locator(SEARCH_INPUT).click()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send(
        "Input.imeSetComposition", {"text": "はつでん", "selectionStart": 4, "selectionEnd": 4}
    )
    expect(page.locator(COMPLETIONS).first).to_contain_text("はつでん")
    enter = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": key_code}
    keyboard.send("Input.dispatchKeyEvent", enter)
    keyboard.send("Input.insertText", {"text": "発電"})
    expect(page.locator(SEARCH_INPUT)).to_have_value("発電")
    assert get_entered_tags(page) == []
    expect(page.locator(".error-explanation")).to_have_count(0)


def test_stale_suggestion_response_is_ignored(site, open_page):
    page = open_page(site, "/dataset/new", admin=True)
    page.wait_for_load_state("networkidle")
    pending = []
    page.route("**/suggestions", lambda route: pending.append((route, route.fetch())))
    for number, title in enumerate(("避難所の一覧", "風力発電の導入状況"), 1):
        page.fill("#field-title", title)
        while len(pending) < number:
            page.wait_for_timeout(50)
    (first, stale_response), (second, fresh_response) = pending
    assert 'data-add="避難所"' in stale_response.text()
    second.fulfill(response=fresh_response)
    locate_suggestion(page, "風力発電").wait_for()
    first.fulfill(response=stale_response)
    page.wait_for_timeout(300)
    expect(locate_suggestion(page, "避難所")).to_have_count(0)


def type_text(page, text):
    """Type `text` in the tag field, and wait until the dropdown shows its completions."""
    page.locator(SEARCH_INPUT).click()
    with page.expect_response(f"**/taghierarchy_tag_autocomplete?{urlencode({'q': text})}&*"):
        page.keyboard.type(text)
    page.wait_for_timeout(200)


def assert_private_tag_is_not_completed(page):
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    type_text(page, "sc")
    expect(page.locator(COMPLETIONS)).to_have_text(["sc Add as typed"])
    page.keyboard.press("Enter")
    assert get_entered_tags(page) == ["sc"]
    assert not [url for url in requested_urls if "/util/tag/autocomplete" in url]


def create_private_dataset(site):
    organization = site.call("organization_create", name="private-owner")
    create_dataset(site, "restricted", "scandal", private=True, owner_org=organization["id"])


def test_autocomplete_omits_private_tags_before_first_build(services, open_page):
    with Site(services) as site:
        create_private_dataset(site)
        assert_private_tag_is_not_completed(open_page(site, "/dataset/new", admin=True))


@pytest.fixture(scope="module")
def school_site(services):
    """A site with 40 tags under school, two names for doe, and two organizations."""
    children = [f"school {number}" for number in range(40)]
    tag_sets = [["doe"], ["doe"], ["department of education"], ["school"], ["library"]]
    datasets = [Dataset(title="Data", tags=(*tags,)) for tags in tag_sets + [[c] for c in children]]
    datasets += [Dataset(title=t, tags=("hotline",), organization="Calls") for t in ("Up", "Down")]
    with Site(services, config={"ckanext.taghierarchy.embedding_model": "none"}) as site:
        site.load(datasets)
        create_private_dataset(site)
        site.ckan("taghierarchy", "rebuild", "--now")
        rules = [("merge", "doe", "department of education")]
        for kind, subject, object in rules + [("link", "school", child) for child in children]:
            site.call("taghierarchy_rule_create", kind=kind, subject=subject, object=object)
        yield site


@pytest.fixture
def form(school_site, open_page):
    return open_page(school_site, "/dataset/new", admin=True)


def test_solr_outage_shows_errors_and_no_private_tags(services, form):
    with services.solr.stopped():
        assert_private_tag_is_not_completed(form)
        expect(form.locator("[data-error=completions]")).to_be_visible()
        enter_tag(form, "school")
        expect(form.locator("[data-error=suggestions]")).to_be_visible()
    form.get_by_role("button", name="Try again").click()
    expect(form.locator("[data-group=narrower]")).to_be_visible()
    expect(form.locator("[data-error=suggestions]")).to_be_hidden()


@pytest.mark.parametrize("gesture", ["double click", "held Enter"])
def test_repeated_activation_adds_one_tag(form, gesture):
    enter_tag(form, "school")
    button = form.locator("[data-group=narrower] [data-add]").first
    button.hover()
    button.focus()
    tag = button.get_attribute("data-add")
    for click_count in (1, 2):
        if gesture == "held Enter":
            form.keyboard.down("Enter")
        else:
            form.mouse.down(click_count=click_count)
            form.mouse.up(click_count=click_count)
        expect(locate_suggestion(form, tag)).to_have_count(0)
    assert sorted(get_entered_tags(form)) == ["school", tag]


@pytest.mark.parametrize(
    ("entered", "text", "expected"),
    [
        ("doe", "education", {"doe", "education"}),
        ("doe", "department of education", {"doe", "department of education"}),
        ("school", "school", {"school"}),
        ("doe", "Libraries", {"doe", "library"}),
        ("doe", "libr", {"doe", "libr"}),
    ],
)
def test_enter_adds_usual_spelling_or_else_typed_text(form, entered, text, expected):
    enter_tag(form, entered)
    type_text(form, text)
    form.keyboard.press("Enter")
    assert set(get_entered_tags(form)) == expected


def test_enter_before_response_adds_current_text(form):
    type_text(form, "library")
    form.route("**/taghierarchy_tag_autocomplete*", lambda route: None)
    form.keyboard.type(" loans")
    form.keyboard.press("Enter")
    assert get_entered_tags(form) == ["library loans"]


def test_autocomplete_names_matched_tag_and_allows_typed_text(form):
    type_text(form, "department of education")
    expect(form.locator(COMPLETIONS)).to_have_text(
        ["doe 2 Also named “department of education”", "department of education Add as typed"]
    )
    form.keyboard.press("ArrowDown")
    form.keyboard.press("Enter")
    assert get_entered_tags(form) == ["department of education"]


def test_show_more_reaches_every_narrower_tag(form, find_axe_violations):
    enter_tag(form, "school")
    for expected_count in (38, 40):
        form.get_by_role("button", name="Show more").press("Enter")
        expect(form.locator("[data-group=narrower] [data-add]")).to_have_count(expected_count)
        expect(form.locator("[data-add]:focus")).to_have_count(1)
    assert len(set(form.locator("[data-group=narrower] [data-add]").all_inner_texts())) == 40
    expect(form.locator("[data-offset]")).to_have_count(0)
    assert find_axe_violations(form) == []


def test_focus_resets_when_title_or_tags_change(form):
    enter_tag(form, "school")
    for change in (lambda: form.fill("#field-title", "Library"), lambda: enter_tag(form, "doe")):
        form.locator("[data-group=narrower] .taghierarchy-step").first.click()
        expect(form.locator(".taghierarchy-focus")).to_be_visible()
        change()
        expect(form.locator(".taghierarchy-focus")).to_have_count(0)


def test_organization_is_evidence_only_once_chosen(school_site, form):
    organization = school_site.call("organization_show", id="calls")["id"]

    def get_sent_organization(action):
        with form.expect_request("**/suggestions") as request:
            action()
        return parse_qs(request.value.post_data).get("owner_org")

    select = form.locator("[name=owner_org]")
    select.evaluate("(field, value) => { field.value = value }", organization)
    assert get_sent_organization(lambda: form.fill("#field-title", "Subway")) is None
    assert get_sent_organization(lambda: select.dispatch_event("change")) == [organization]
    path = f"/dataset/new?group={organization}"
    assert get_sent_organization(lambda: form.goto(path)) == [organization]


def test_suggestions_work_with_ckanext_scheming(services, open_page, tmp_path):
    fields = [
        {"field_name": "title", "preset": "title"},
        {"field_name": "name", "preset": "dataset_slug"},
        {"field_name": "tag_string", "preset": "tag_string_autocomplete"},
    ]
    schema = tmp_path / "schema.json"
    schema.write_text(
        json.dumps({"dataset_type": "dataset", "dataset_fields": fields, "resource_fields": []})
    )
    options = {"scheming.dataset_schemas": schema.as_uri()}
    with Site(services, plugins=["taghierarchy", "scheming_datasets"], config=options) as site:
        create_dataset(site, "first", "発電", title="First")
        create_dataset(site, "second", "風力発電", title="Second")
        site.call("taghierarchy_rule_create", kind="link", subject="発電", object="風力発電")
        site.ckan("taghierarchy", "rebuild", "--now")
        page = open_page(site, "/dataset/edit/first", admin=True)
        locate_suggestion(page, "風力発電", "narrower").click()
        save_form(page)
        assert site.call("package_show", id="first")["num_tags"] == 2
