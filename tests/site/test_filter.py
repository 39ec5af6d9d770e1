"""Filtering by a branch, through the API and on pages."""

import random

import pytest
from ckan.lib.search import SearchQueryError

from ckanext.taghierarchy.core.text.normalizer import fold_text
from tests.site.pages import get_result_count

SPECIAL_TAGS = [
    *("子育て・教育", "cave, vuote", "legge 190/2012", "水", "人口（年齢別）", "全角\u3000空白"),
    *('a"b', "a\\b", "OR", "AND", "NOT", "*x", "*", "{!x}", "1:5000", "<b>x</b>", "=1+1", "${x}"),
    *("_query_:x", "/* x", "-x", "a&&b", "u0041", "\\u0041", "𠮷", 'x" tag_tree:"y', "+state:x"),
]


def test_branch_filter_counts_each_dataset_once(portal):
    portal.load_datasets(["parent"], ["child"], ["parent", "child"], ["other"])
    portal.build_with_links(("parent", "child"))
    assert portal.count_results("parent") == 3
    assert portal.get_facet_tree()["top"]["concepts"][0]["count"] == 3
    assert portal.call_action("package_search", ext_tag_tree_only="parent")["count"] == 2


def test_filter_by_any_spelling_matches_all_spellings(portal):
    pairs = [("flora", "Flora"), ("AED", "ＡＥＤ"), ("ゴミ", "ｺﾞﾐ"), (" geodata", "geodata\n")]
    pairs.append(("school", "schools"))
    portal.load_datasets(*([tag] for pair in pairs for tag in pair))
    portal.run_build()
    assert [c["count"] for c in portal.get_facet_tree()["top"]["concepts"]] == [2] * 5
    assert {portal.count_results(tag) for pair in pairs for tag in pair} == {2}
    assert portal.count_results("GEODATA") == 2


def test_special_characters_are_escaped_in_solr_html_and_urls(portal):
    portal.load_datasets(*([tag] for tag in SPECIAL_TAGS), ["top"], ["x"], ["y"], ["A"])
    portal.build_with_links(*(("top", fold_text(tag)) for tag in SPECIAL_TAGS))
    assert portal.count_results("top") == len(SPECIAL_TAGS) + 1
    page = portal.get_page(tag_tree="top", _tag_tree_under="top", _tag_tree_page=1)
    links = page.select(".taghierarchy-choice .taghierarchy-tree .taghierarchy-option")
    assert len(links) == len(SPECIAL_TAGS)
    assert not page.select(".taghierarchy b")
    for link in links:
        assert link.select_one(".taghierarchy-count").text == "1"
        assert get_result_count(portal.get_page("/dataset/" + link["href"])) == 1, link.text
    for tag in SPECIAL_TAGS:
        heading = portal.get_page("/tag-hierarchy/concept", name=tag).select_one(".taghierarchy h1")
        assert fold_text(heading.text) == fold_text(tag)


def test_filter_by_fuzzed_name_matches_exactly_its_datasets(portal):
    rng = random.Random(8)
    parts = [
        *"\\\"'{}!()[]^~*?:/+-&|$=,;#%<> \t\n\r\x1f\x7f\u2028\u3000",
        "OR",
        "AND",
        "u",
        "災",
        "😀",
        "_val_",
    ]
    tags = {"".join(rng.choices(parts, k=rng.randint(1, 8))) for _ in range(300)}
    stored = sorted(tag for tag in tags if tag.strip())[::2]
    portal.load_datasets(*([tag] for tag in stored))
    assert {tag: portal.count_results(tag) for tag in tags} == {
        tag: int(tag in stored) for tag in tags
    }
    for tag in sorted(tags)[::10]:
        assert get_result_count(portal.get_page(tag_tree=tag)) == (tag in stored), repr(tag)


def test_filter_exceeds_solr_clause_limit(portal):
    sizes = {"a": 1500, "b": 600, "c": 600}
    children = {top: [f"{top}{i}" for i in range(size)] for top, size in sizes.items()}
    portal.load_datasets(
        *([tag] for tag in children["a"]), *zip(children["b"][:400], children["c"], strict=False)
    )
    portal.load_datasets(list(sizes), children["b"], children["c"])
    portal.build_with_links(*((top, tag) for top, tags in children.items() for tag in tags))
    assert (portal.count_results("a"), portal.count_results("b", "c")) == (1501, 401)
    top = portal.get_facet_tree(ext_tag_tree="b", ext_tag_tree_page=1)["top"]
    counts = {concept["name"]: concept["count"] for concept in top["concepts"]}
    assert counts == {"a": 1, "c": 401}


@pytest.mark.parametrize("is_built", [False, True])
def test_filter_by_unknown_name_matches_that_tag(portal, is_built):
    portal.load_datasets(["top", "leaf"], ["top"], ["lone"])
    if is_built:
        portal.build_with_links(("top", "leaf"))
    portal.load_datasets(["newer"])
    for name, count in {"leaf": 1, "lone": 1, "newer": 1, "gone": 0, " ": 0, "\0": 0}.items():
        assert (
            portal.count_results(name) == get_result_count(portal.get_page(tag_tree=name)) == count
        )


def test_filter_follows_pending_link_only_after_approval(portal):
    portal.load_datasets(["top"], ["leaf"])
    portal.build_with_links(("top", "leaf", 0.4))
    assert portal.count_results("top") == 1
    portal.create_rule("link", "top", "leaf")
    assert portal.count_results("top") == 2


def test_search_without_plugin_parameters_is_unchanged(portal):
    portal.load_datasets(["防災"], ["避難所"], ["water"])
    portal.build_with_links(("防災", "避難所"))
    assert portal.call_action("package_search", fq='tags:"防災"')["count"] == 1
    assert get_result_count(portal.get_page(q='"water')) == 1
    assert set(portal.call_action("package_search")) == {
        "count",
        "facets",
        "results",
        "sort",
        "search_facets",
    }
    assert portal.count_results("防災", fq_list='tags:"避難所"') == 1


@pytest.mark.parametrize("value", [[str(i) for i in range(21)], "x" * 1001, {"a": 1}, [["a"]]])
def test_filter_beyond_limits_is_rejected(portal, value):
    with pytest.raises(SearchQueryError, match="at most"):
        portal.call_action("package_search", ext_tag_tree=value)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tag_tree:taxi", 3),
        ("tag_tree_only:taxi", 1),
        ('tag_tree:"yellow cab"', 2),
        (r"tag_tree:yellow\ cab", 2),
        ("+tag_tree:taxi -tags:bus", 2),
        ("(tag_tree_only:taxi OR tag_tree:bus)", 3),
        ("*:* -tag_tree:taxi", 2),
        ('tags:"tag_tree:taxi"', 1),
        ("tag_tree:unknown", 0),
    ],
)
def test_filter_in_solr_syntax_is_expanded(portal, query, expected):
    portal.load_datasets(
        ["taxi"], ["yellow cab"], ["yellow cab", "bus"], ["bus"], ["tag_tree:taxi"]
    )
    portal.build_with_links(("taxi", "yellow cab"))
    for data in ({"fq": query}, {"fq_list": [query]}, {"q": query}):
        assert portal.call_action("package_search", **data)["count"] == expected, data


@pytest.mark.parametrize("query", ["tag_tree:(a OR b)", "tag_tree:tax*", "tag_tree:[a TO b]"])
def test_filter_in_solr_syntax_rejects_other_than_one_name(portal, query):
    with pytest.raises(SearchQueryError, match="takes one name"):
        portal.call_action("package_search", fq=query)
