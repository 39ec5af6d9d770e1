"""Topics in the facet, on pages and in the API."""

import json
from dataclasses import replace

import pytest
from ckan.plugins import toolkit as tk
from ckan.tests.helpers import call_action

from ckanext.taghierarchy.core.learning import auto
from tests.core.builds import make_topic_build
from tests.site.pages import get_counts_by_name, get_facet_headings, get_result_count

pytestmark = pytest.mark.ckan_config("ckanext.taghierarchy.topics", "none")


@pytest.fixture(autouse=True)
def topic_dataset(portal, monkeypatch):
    """Build Transport (transportation, taxi, bus) and Health (clinic), beside the tag city."""
    portal.load_datasets(["taxi"], ["taxi", "bus"], ["clinic"], *[["city"]] * 9)
    dataset = portal.create_dataset("transportation")
    relations = make_topic_build().relations
    monkeypatch.setattr(auto, "learn_relations", lambda *args, **kwargs: replace(relations))
    portal.run_build()
    return dataset


def get_texts(page, selector):
    return [" ".join(element.text.split()) for element in page.select(selector)]


def test_facet_lists_topics_first_and_links_by_id(portal):
    page = portal.get_page()
    assert get_facet_headings(page)[0] == "Topics"
    assert get_texts(page, ".taghierarchy-option") == ["Transport 3", "Health 1", "city 9"]
    page = portal.get_page("/ja/dataset/")
    assert get_texts(page, ".taghierarchy-name") == ["交通", "健康", "city"]
    assert page.select_one(".taghierarchy-option")["href"] == "?tag_tree=transport"
    page = portal.get_page(tag_tree="transport")
    assert (get_result_count(page), get_texts(page, ".filtered.pill")) == (3, ["Transport"])
    names = "Transport", "交通", "topic:transport", "transportation"
    assert {portal.count_results(name) for name in names} == {3}


def test_theme_actions_return_topics(portal):
    transport, health = portal.call_action("theme_list", limit=1)
    expected = {"topic": "transport", "description": "Roads and transit", "count": 3}
    assert transport.items() >= expected.items()
    assert (get_counts_by_name(transport["concepts"]), transport["has_more"]) == ({"taxi": 2}, True)
    assert (health["name"], health["has_more"]) == ("Health", False)
    for name in ("transport", "Transport", "交通"):
        concepts = portal.call_action("top_concepts", theme=name)["concepts"]
        assert get_counts_by_name(concepts) == {"taxi": 2, "bus": 1}
    with pytest.raises(tk.ObjectNotFound):
        portal.call_action("top_concepts", theme="taxi")
    top = portal.call_action("top_concepts")["concepts"]
    assert [concept["topic"] for concept in top] == ["transport", "health", None]
    (match,) = portal.call_action("concept_search", q="健康")
    assert (match["topic"], match["match"]) == ("health", "exact")


def test_explore_and_dataset_pages_lead_with_topics(portal):
    page = portal.get_page("/tag-hierarchy")
    card = page.select_one(".taghierarchy-themes section")
    assert get_texts(card, "a, p") == [
        "Transport",
        "Roads and transit",
        "taxi",
        "bus",
        "3 datasets",
    ]
    assert get_texts(page, "#taghierarchy-top a") == ["city"]
    page = portal.get_page("/ja/tag-hierarchy/concept", name="transport")
    assert get_texts(page, ".taghierarchy h1, .taghierarchy-description") == [
        "交通",
        "道路と公共交通",
    ]
    (dataset,) = portal.call_action("package_search", fq="tags:clinic")["results"]
    page = portal.get_page(f"/dataset/{dataset['name']}")
    assert get_texts(page, ".taghierarchy-places :is(h2, a)") == ["Topics", "Health", "clinic"]
    assert not portal.get_page("/").select('.taghierarchy, a[href="/tag-hierarchy"]')


@pytest.mark.ckan_config("ckanext.taghierarchy.home_page", True)
@pytest.mark.ckan_config("ckanext.taghierarchy.menu_entry", True)
def test_options_add_home_page_cards_and_menu_entry(portal):
    page = portal.get_page("/")
    assert get_texts(page, 'header a[href="/tag-hierarchy"]') == ["Topics"]
    links = page.select(".taghierarchy-home h3 a")
    assert [get_result_count(portal.get_page(link["href"])) for link in links] == [3, 1]


def test_topic_with_hidden_tag_is_shown_without_it(portal, topic_dataset):
    portal.create_rule("name", "topic:transport", "transportation")
    call_action("package_delete", id=topic_dataset["id"])
    concept = portal.call_action("concept_show", name="transport", include_datasets=True)
    assert (concept["name"], concept["count"], concept["tags"]) == ("Transport", 2, [])
    actions = "theme_list", "top_concepts", "export"
    replies = [concept, portal.get_facet_tree(ext_tag_tree="transport"), portal.get_facet_tree()]
    replies += [portal.call_action(action) for action in actions]
    replies.append(portal.call_action("concept_search", q="transp"))
    assert "transportation" not in json.dumps(replies) + portal.get("/tag-hierarchy").body


def test_topic_without_public_datasets_is_not_listed(portal):
    (dataset,) = portal.call_action("package_search", fq="tags:clinic")["results"]
    call_action("package_delete", id=dataset["id"])
    replies = [portal.call_action("theme_list"), portal.call_action("top_concepts")]
    assert "Health" not in json.dumps([*replies, portal.get_facet_tree()])
