"""Matches for typed text, substring search, and next steps for a search with few results."""

import pytest
from ckan.lib.search import SearchQueryError

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.io import writers
from tests.site.pages import get_counts_by_name, get_result_count


def test_matches_are_ordered_by_kind_and_have_reasons(portal):
    portal.load_datasets(["taxi"], ["taxi fares"], ["taxi fares"], ["playgrounds"])
    portal.build_with_links()
    cases = {
        "taxi": [("taxi", "exact"), ("taxi fares", "partial")],
        "taxis": [("taxi", "inflection"), ("taxi fares", "partial")],
        "playgruonds": [("playgrounds", "typo")],
    }
    for query, expected in cases.items():
        offers = portal.get_facet_tree(q=query)["offers"]["matching"]
        for matches in (offers, portal.call_action("concept_search", q=query)):
            assert [(match["name"], match["match"]) for match in matches] == expected
    reason = "“playgrounds” is spelled like “playgruonds”"
    assert reason in portal.get_page("/tag-hierarchy", q="playgruonds").text
    assert portal.get_page(q="playgruonds").select_one(".taghierarchy-chip")["title"] == reason


def test_search_without_results_offers_next_steps(portal):
    portal.load_datasets(["taxi"], ["taxi"], Dataset(title="Oaks", tags=("trees",)))
    portal.build_with_links()

    def follow_chips(**query):
        links = portal.get_page(**query).select(".taghierarchy-offers a")
        return [get_result_count(portal.get_page("/dataset/" + link["href"])) for link in links]

    assert follow_chips(q="qqzzx") == [2, 1, 3]
    assert follow_chips(q="taxi qqzzx") == [2]
    assert follow_chips(res_format="XYZ") == [3]
    steps = portal.get_facet_tree(q="oaks", ext_tag_tree="taxi")["next_steps"]
    assert steps["unfiltered_count"] == 1
    assert portal.get_facet_tree()["next_steps"] is None
    page = portal.get_page("/tag-hierarchy", q="qqzzx")
    assert page.select_one(".taghierarchy-next-steps a")["href"] == "/dataset/?q=qqzzx"


def test_unspaced_query_offers_substring_search(portal, organization):
    portal.load_datasets(
        Dataset(title="火山", tags=("防災",)),
        Dataset(title="活火山の観測記録", tags=("防災", "観測")),
        Dataset(title="報告", notes="海底火山でCO2濃度を観測した"),
        Dataset(title="山火事", tags=("防災",)),
    )
    portal.create_dataset(title="秘密の火山調査", private=True, owner_org=organization["id"])
    assert portal.get_page(q="火山").select_one(".taghierarchy-mention .badge").text == "3"
    portal.build_with_links()
    for query, stock_count, count in (
        ("火山の観測", 0, 2),
        ("CO2濃度 火山", 0, 1),
        ("山火事", 1, 0),
        ("火山", 1, 3),
    ):
        page = portal.get_page(q=query)
        link = page.select_one(".taghierarchy-mention a")
        assert get_result_count(page) == stock_count
        assert int(link.select_one(".badge").text if link else 0) == count
    page = portal.get_page("/dataset/" + link["href"])
    assert (get_result_count(page), page.select_one(".filtered.pill").text.strip()) == (3, "火山")
    top = portal.get_facet_tree(ext_tag_tree_text="火山")["top"]
    assert get_counts_by_name(top["concepts"]) == {"防災": 2, "観測": 1}
    for text, count in {"co2濃度": 1, '*"\\': 0, "OR 火山": 0}.items():
        assert portal.call_action("package_search", ext_tag_tree_text=text)["count"] == count
    with pytest.raises(SearchQueryError, match="words at most"):
        portal.call_action("package_search", ext_tag_tree_text=" ".join("abcdefghijklm"))


def test_explore_search_is_paginated(portal):
    tags = [f"zone {i}" for i in range(65)]
    portal.load_datasets([*tags, " spaced"], ["spaced", "spaced\n"])
    portal.build_with_links()
    names, url = [], "/tag-hierarchy?q=zone"
    while url:
        page = portal.get_page(url)
        names += (link.text for link in page.select(".taghierarchy-row a"))
        url = (page.select_one("[data-more]") or {}).get("href")
    assert sorted(names) == sorted(tags)
    spellings = portal.call_action("concept_show", name="spaced")["spellings"]
    assert spellings == [{"name": "spaced", "count": 2}]


def test_invalid_offset_is_bad_request(portal):
    portal.load_datasets(["taxi"])
    portal.build_with_links()
    for path in ("?", "?q=taxi&", "/concept?name=taxi&", "/branch?name=taxi&"):
        for offset in ("x", "-1", "1.5", "9" * 5000):
            assert "offset" in portal.get(f"/tag-hierarchy{path}offset={offset}", status=400).body


def test_export_is_cached_per_locale(portal, monkeypatch):
    portal.load_datasets(["taxi"])
    portal.build_with_links()
    paths = "/tag-hierarchy/export/html", "/ja/tag-hierarchy/export/html"
    bodies = [portal.get(path).body for path in paths]
    assert bodies[0] != bodies[1]
    monkeypatch.delattr(writers, "export_hierarchy")
    assert [portal.get(path).body for path in paths] == bodies
