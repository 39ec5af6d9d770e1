"""The facet, its counts, and the offers for a typed query."""

import random
from unittest import mock

import pytest
from ckan.lib.search import SearchError
from ckan.tests import factories
from ckan.tests.helpers import call_action

from ckanext.taghierarchy import errors, snapshot
from ckanext.taghierarchy.adapters import solr
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.query import index_reader
from tests.site.pages import get_counts_by_name, get_facet_headings, get_result_count

ENERGY_LINKS = [
    ("エネルギー", "発電"),
    ("発電", "風力発電"),
    ("発電", "太陽光発電"),
    ("風", "風力発電"),
]


@pytest.fixture
def energy_site(portal):
    portal.load_datasets(
        Dataset(title="Hokkaido", tags=("風力発電", "北海道")),
        *(["エネルギー", "energy"], ["エネルギー", "発電"], ["発電"], ["太陽光発電"], ["風"]),
    )
    portal.build_with_links(*ENERGY_LINKS, merges=[("エネルギー", "energy")])


def iter_options(tree):
    """Yield every option of the facet that has a count."""

    def iter_level(level):
        for concept in level["concepts"]:
            yield concept
            yield from iter_level(concept.get("narrower", {"concepts": []}))

    yield from iter_level(tree["top"])
    for choice in tree["choices"]:
        yield from [*choice["path"], *choice["also_under"], *iter_level(choice["narrower"])]
        yield from filter(None, [choice["counterpart"]])
    for offers in tree["offers"].values():
        yield from offers
    yield from (tree["next_steps"] or {}).get("concepts", [])


@pytest.mark.parametrize(("is_member", "min_pruned_tags"), [(False, 0), (True, 3000)])
def test_facet_counts_equal_brute_force(
    portal, editor, organization, monkeypatch, is_member, min_pruned_tags
):
    monkeypatch.setattr(index_reader, "MIN_PRUNED_TAG_COUNT", min_pruned_tags)
    rng = random.Random(4)
    tags_by_dataset = {
        name: {t[:100] for t in d.tags} for name, d in portal.load_catalogue().items()
    }
    portal.run_build()
    hierarchy = snapshot.get_snapshot().hierarchy
    parents = [concept for concept in hierarchy.concepts if hierarchy.get_children(concept)]
    for parent in parents[:8]:
        tags = [
            t
            for t in [*hierarchy.get_branch_tags(parent)[-2:], "members only"]
            if t.replace(" ", "").isalnum()
        ]
        private = portal.create_dataset(*tags, private=True, owner_org=organization["id"])
        if is_member:
            tags_by_dataset[private["name"]] = set(tags)
    user = editor if is_member else None

    def find_filtered_datasets(field, name):
        concept = hierarchy.find_concept(name)
        tags = (
            (hierarchy.get_branch_tags(concept) if field == "tag_tree" else concept.tags)
            if concept
            else [name]
        )
        return {dataset for dataset, own in tags_by_dataset.items() if not own.isdisjoint(tags)}

    def find_matching_datasets(query):
        search = {"q": query, "fl": "name", "rows": 1000, "include_private": True}
        pages = (
            portal.call_action("package_search", user, start=s, **search)
            for s in range(0, len(tags_by_dataset), 1000)
        )
        return {result["name"] for page in pages for result in page["results"]}

    checked_count = 0
    for _ in range(25):
        filters = [
            (rng.choice(["tag_tree", "tag_tree", "tag_tree_only"]), concept.name)
            for concept in rng.sample(parents[:30], rng.choice([0, 1, 1, 2]))
        ]
        query = rng.choice(
            ["", "", rng.choice(parents).name.split(":")[0], "平成 調査", "city water"]
        )
        tree = portal.get_facet_tree(
            user,
            q=query,
            include_private=True,
            ext_tag_tree_open=[concept.name for concept in parents[:12]],
            ext_tag_tree_page=rng.choice([0, 0, 1]),
            **{
                f"ext_{f}": [n for g, n in filters if g == f] for f in ("tag_tree", "tag_tree_only")
            },
        )
        results = {
            q: find_matching_datasets(q)
            for q in {option.get("q", query) for option in iter_options(tree)}
        }
        for option in iter_options(tree):
            kept = [(field, name) for field, name in filters if name not in option["replaces"]]
            clicked = [*kept, (option.get("field", "tag_tree"), option["name"])]
            expected = results[option.get("q", query)].intersection(
                *(find_filtered_datasets(*c) for c in clicked)
            )
            assert option["count"] == len(expected), (query, filters, option)
            checked_count += 1
    assert checked_count > 100


def test_pagination_reaches_every_result_tag(portal):
    common = [f"common{i}" for i in range(149)]
    portal.load_datasets(common, common, ["rare"], ["lone"])
    portal.build_with_links(("common7", "rare"))
    portal.load_datasets(["newer"])
    first = portal.get_facet_tree()["top"]
    assert (len(first["concepts"]), first["has_more"]) == (10, True)
    pages = [portal.get_facet_tree(ext_tag_tree_page=page)["top"] for page in (1, 2, 3, 4)]
    assert [page["has_more"] for page in pages] == [True, True, True, False]
    assert {c["name"] for page in pages for c in page["concepts"]} == {*common, "lone", "newer"}
    (choice,) = portal.get_facet_tree(ext_tag_tree="common7")["choices"]
    assert get_counts_by_name(choice["narrower"]["concepts"]) == {"rare": 1}


def test_top_level_lists_boilerplate_last(portal):
    portal.load_datasets(["open data", "water"], ["open data"])
    portal.build_with_links(boilerplate=["open data"])
    assert list(get_counts_by_name(portal.get_facet_tree()["top"]["concepts"])) == [
        "water",
        "open data",
    ]


@pytest.mark.usefixtures("energy_site")
class TestEnergySite:
    def test_level_omits_empty_branches(self, portal):
        top = portal.get_facet_tree(
            fq='tags:"太陽光発電"', ext_tag_tree_open=["エネルギー", "発電"]
        )["top"]
        (energy,) = top["concepts"]
        (generation,) = energy["narrower"]["concepts"]
        assert get_counts_by_name(generation["narrower"]["concepts"]) == {"太陽光発電": 1}

    def test_choice_lists_path_and_other_parents(self, portal):
        (choice,) = portal.get_facet_tree(ext_tag_tree="風力発電")["choices"]
        assert get_counts_by_name(choice["path"]) == {"エネルギー": 5, "発電": 4}
        assert get_counts_by_name(choice["also_under"]) == {"風": 2}

    def test_option_replaces_related_filter_and_keeps_others(self, portal):
        page = portal.get_page(tag_tree="発電", page=1, sort="name asc")
        links = {a.span.text: a["href"] for a in page.select("a.taghierarchy-option")}
        assert links["energy"].count("tag_tree=") == links["風力発電"].count("tag_tree=") == 1
        both = portal.get_page("/dataset/" + links["北海道"])
        assert [pill.text.strip() for pill in both.select(".filtered.pill")] == ["発電", "北海道"]
        assert "sort=name" in links["北海道"]
        assert "page=" not in links["北海道"]

    def test_guidance_lists_included_tags_and_links_to_concept_filter(self, portal):
        note = portal.get_page(tag_tree="発電").select_one(".taghierarchy-includes")
        assert "includes 発電, 太陽光発電, 風力発電." in note.text
        alone = portal.get_page("/dataset/" + note.a["href"])
        assert get_result_count(alone) == int(note.a.span.text) == 2
        assert "Only the tag" in alone.select_one(".filter-list").text

    def test_display_name_follows_locale(self, portal):
        for path, name in {"/dataset/": "energy", "/ja/dataset/": "エネルギー"}.items():
            assert portal.get_page(path).select_one(".taghierarchy-name").text == name

    def test_query_without_results_gets_offers(self, portal):
        offers = portal.get_facet_tree(q="ＥＮＥＲＧＹ")["offers"]
        assert (get_counts_by_name(offers["matching"]), get_counts_by_name(offers["narrower"])) == (
            {"エネルギー": 5},
            {"発電": 4},
        )
        page = portal.get_page(q="hokkaidoの発電")
        assert get_result_count(page) == 0
        offer = page.select_one('.taghierarchy-offers a[href*="tag_tree="]')
        assert offer["href"].startswith("?q=hokkaido&tag_tree=")
        assert get_result_count(portal.get_page("/dataset/" + offer["href"])) == 1

    def test_other_tags_list_only_concepts_that_narrow_results(self, portal):
        top = portal.get_facet_tree(ext_tag_tree="発電")["top"]["concepts"]
        assert get_counts_by_name(top) == {"北海道": 1, "風": 1}
        assert portal.get_facet_tree(ext_tag_tree="風力発電")["top"]["concepts"] == []

    def test_other_tags_include_siblings_of_filter(self, portal):
        portal.load_datasets(["風力発電", "太陽光発電"])
        top = portal.get_facet_tree(ext_tag_tree="風力発電")["top"]["concepts"]
        assert get_counts_by_name(top) == {"北海道": 1, "太陽光発電": 1}

    def test_cached_counts_follow_index_changes(self, portal):
        def get_count():
            return get_counts_by_name(portal.get_facet_tree()["top"]["concepts"])["エネルギー"]

        assert get_count() == 5
        dataset = portal.create_dataset("発電")
        assert get_count() == 6
        call_action("package_patch", id=dataset["id"], tags=[])
        assert get_count() == 5
        call_action("package_patch", id=dataset["id"], tags=[{"name": "energy"}])
        assert get_count() == 6
        call_action("dataset_purge", id=dataset["id"])
        assert get_count() == 5

    def test_repeated_search_only_fetches_index_version(self, portal, monkeypatch):
        expected = portal.get_facet_tree(q="energy", ext_tag_tree_page=1)
        run_select = mock.Mock(wraps=solr.run_select)
        monkeypatch.setattr(solr, "run_select", run_select)
        assert portal.get_facet_tree(q="energy", ext_tag_tree_page=1) == expected
        assert run_select.call_count == 1

    def test_filter_links_are_nofollow(self, portal):
        links = portal.get_page(tag_tree="発電", q="風").select('.taghierarchy a[href^="?"]')
        assert {" ".join(link["rel"]) for link in links} == {"nofollow"}

    def test_dataset_page_shows_tag_paths(self, portal):
        name = portal.call_action("package_search", fq='tags:"エネルギー" tags:"発電"')["results"][
            0
        ]["name"]
        (place,) = portal.get_page(f"/dataset/{name}").select(".taghierarchy-places li")
        assert [a.text for a in place.select("a")] == ["energy", "発電", "太陽光発電", "風力発電"]
        assert get_result_count(portal.get_page(place.a["href"])) == 5

    def test_facet_replaces_tags_facet(self, portal):
        assert get_facet_headings(portal.get_page())[2:4] == ["Tag hierarchy", "Formats"]

    @pytest.mark.ckan_config("ckanext.taghierarchy.keep_tags_facet", True)
    def test_keep_tags_facet_shows_both_facets(self, portal):
        assert get_facet_headings(portal.get_page())[2:4] == ["Tag hierarchy", "Tags"]

    @pytest.mark.ckan_config("ckanext.taghierarchy.facet", False)
    def test_filter_works_with_facet_disabled(self, portal):
        assert get_facet_headings(portal.get_page())[2] == "Tags"
        assert get_result_count(portal.get_page(tag_tree="発電")) == 4

    def test_solr_error_falls_back_to_stock_page(self, portal, monkeypatch):
        logged_operations = []
        monkeypatch.setattr(errors.log, "exception", lambda _, name: logged_operations.append(name))
        monkeypatch.setattr(solr, "_make_group_facet", lambda queries: {"type": "?"})
        with pytest.raises(SearchError, match="HTTP 400"):
            solr.SolrSearch().fetch_counts([solr.CountQuery("*:*")])
        page = portal.get_page(tag_tree="発電")
        assert (get_result_count(page), page.select(".taghierarchy")) == (4, [])
        assert logged_operations == ["count the facet"]

    @pytest.mark.ckan_config("ckan.plugins", "taghierarchy abort_search")
    def test_aborted_search_has_no_facet(self, portal):
        reply = portal.call_action("package_search", **{"facet.field": ["tag_tree"]})
        assert reply["search_facets"] == {}


@pytest.mark.ckan_config("ckan.plugins", "taghierarchy reports")
def test_facet_filters_group_organization_and_custom_type_pages(portal, organization):
    group = factories.Group()
    portal.create_dataset("top", "leaf")
    portal.create_dataset("leaf", type="report")
    portal.create_dataset("leaf", owner_org=organization["id"])
    portal.create_dataset("leaf", groups=[{"id": group["id"]}])
    portal.build_with_links(("top", "leaf"))
    for path in ("/report/", f"/group/{group['name']}", f"/organization/{organization['name']}"):
        link = portal.get_page(path).select_one("a.taghierarchy-option")
        assert link.text.split() == ["top", "1"]
        page = portal.get_page(path + link["href"])
        assert (get_result_count(page), page.select_one(".filtered.pill").text.strip()) == (
            1,
            "top",
        )


@pytest.mark.parametrize("tag_sets", [[], [[], []]])
def test_site_without_tags_renders_no_plugin_markup(portal, tag_sets):
    portal.load_datasets(*tag_sets)
    portal.run_build()
    assert not portal.get_page().select(".taghierarchy")
    assert "no tags to show" in portal.get_page("/tag-hierarchy").text
    assert "too_few_tags" in [
        problem["code"] for problem in portal.call_as_admin("status")["problems"]
    ]
