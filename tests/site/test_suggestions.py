from itertools import chain
from string import ascii_lowercase

import pytest
from ckan.plugins import toolkit as tk
from ckan.tests import factories

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.topic import Topic

INVALID_TAGS = ["子育て・教育", "cave, vuote", "legge 190/2012", "水"]


def get_tags(suggestions):
    return [suggestion["tag"] for suggestion in suggestions]


def get_completions(portal, q, **data):
    return [(c["name"], c["count"]) for c in portal.call_action("tag_autocomplete", q=q, **data)]


def test_suggest_returns_counts_and_reasons_for_title(portal):
    datasets = portal.load_catalogue().values()
    portal.run_build()
    suggestion = next(
        suggestion
        for suggestion in portal.call_action("suggest", title="市内の風力発電の導入状況")["text"]
        if suggestion["tag"] == "風力発電"
    )
    assert suggestion["count"] == sum("風力発電" in dataset.tags for dataset in datasets)
    assert "title or description" in suggestion["reason"]


def test_suggest_lists_neighbors_of_entered_tags_or_focus(portal):
    portal.load_datasets(["top"], ["middle"], ["low"], ["lowest"])
    portal.build_with_links(("top", "middle"), ("middle", "low"), ("low", "lowest"))
    reply = portal.call_action("suggest", tags="Middle")
    assert (get_tags(reply["broader"]), get_tags(reply["narrower"])) == (["top"], ["low"])
    assert reply["broader"][0]["reason"] == "Broader than Middle"
    focused = portal.call_action("suggest", tags="middle", focus="low")
    assert (focused["focus"]["tag"], get_tags(focused["narrower"])) == ("low", ["lowest"])


def test_suggest_lists_neighbors_in_script_of_entered_tag(portal):
    portal.load_datasets(["災害", "disaster"], ["災害"], ["地震", "earthquake"])
    portal.build_with_links(("災害", "地震"), merges=[("災害", "disaster"), ("地震", "earthquake")])
    assert get_tags(portal.call_action("suggest", tags="earthquake")["broader"]) == ["disaster"]
    assert get_tags(portal.call_action("suggest", tags="地震")["broader"]) == ["災害"]


@pytest.mark.ckan_config("ckan.plugins", "taghierarchy reports")
def test_suggest_and_autocomplete_omit_tags_that_form_rejects(portal):
    portal.load_datasets(
        *(Dataset(title=f"Top {i}", tags=("top", " spaced\n", *INVALID_TAGS)) for i in range(5))
    )
    portal.load_datasets(["beyond"])
    portal.build_with_links(*(("top", tag) for tag in ["spaced", *INVALID_TAGS]), ("水", "beyond"))
    stock = portal.call_action("suggest", tags="top", title="Top")
    assert set(get_tags(stock["narrower"])) == {"spaced", "beyond"}
    assert set(get_tags(stock["ranked"])).isdisjoint(INVALID_TAGS)
    assert get_completions(portal, "水") == []
    lenient = portal.call_action("suggest", tags="top", type="report")
    assert set(get_tags(lenient["narrower"])) == {"spaced", *INVALID_TAGS} - {"cave, vuote"}
    assert get_completions(portal, "水", type="report") == [("水", 5)]


def test_suggest_excludes_edited_dataset_from_evidence(portal):
    portal.load_catalogue()
    dataset = portal.create_dataset("marsupial", title="Quokka sightings", notes="Wombat burrows")
    portal.run_build()
    draft = {"title": dataset["title"], "notes": dataset["notes"]}
    assert "marsupial" in get_tags(portal.call_action("suggest", **draft)["ranked"])
    assert "marsupial" not in get_tags(
        portal.call_action("suggest", id=dataset["name"], **draft)["ranked"]
    )


def test_autocomplete_ranks_by_use_in_usual_spelling(portal):
    portal.load_datasets(
        *3 * [["省エネルギー", "Flora"]], *2 * [["分散型エネルギー資源"]], ["エネルギー", "FLORA"]
    )
    portal.build_with_links()
    assert get_completions(portal, "ｴﾈﾙｷﾞｰ") == get_completions(portal, "えねるぎー")
    assert get_completions(portal, "エネルギー") == [
        ("エネルギー", 1),
        ("省エネルギー", 3),
        ("分散型エネルギー資源", 2),
    ]
    assert get_completions(portal, "FLORA") == [("Flora", 3)]
    portal.create_rule("exclude", "flora")
    assert get_completions(portal, "FLORA") == []


def test_suggest_pages_through_every_visible_narrower_tag(portal):
    children = [f"school {letter}" for letter in ascii_lowercase]
    portal.load_datasets(["school"], ["annex"], *([child] for child in children))
    hidden = portal.create_dataset("hidden", owner_org=factories.Organization()["id"])
    portal.build_with_links(*(("school", c) for c in [*children, "hidden"]), ("hidden", "annex"))
    portal.call_as_admin("package_patch", id=hidden["id"], private=True)
    pages, offset = [], 0
    while offset is not None:
        reply = portal.call_action("suggest", tags="school", offset=offset)
        pages.append(get_tags(reply["narrower"]))
        offset = reply["next_offset"]
    assert [len(page) for page in pages] == [8, 8, 8, 3]
    assert sorted(chain(*pages)) == ["annex", *children]


def build_with_topics(portal):
    """Build Transport, which has a tag, and Health, which has none."""
    portal.load_datasets(["transportation"], ["transit"], ["subway"], ["bicycle"], ["flu"], ["gp"])
    portal.load_datasets(*3 * [["mobility", "bicycle"]])
    transport, health = Topic("transport", "Transport"), Topic("health", "Health", {"ja": "健康"})
    links = [(transport.key, "transit"), ("transit", "subway"), (transport.key, "bicycle")]
    links += [(health.key, "flu"), (health.key, "gp")]
    merges = [(transport.key, "transportation"), (transport.key, "mobility")]
    portal.build_with_links(*links, merges=merges, topics=[transport, health])


def test_suggest_offers_tag_of_topic_at_any_depth(portal):
    build_with_topics(portal)
    reply = portal.call_action("suggest", tags="subway,bicycle")
    assert [(s["tag"], s["reason"]) for s in reply["broader"]] == [
        ("transit", "Broader than subway"),
        ("transportation", "Broader than subway, bicycle"),
    ]
    assert reply["topics"] == []
    assert "mobility" in get_tags(reply["ranked"])
    assert "mobility" not in get_tags(reply["related"])
    assert get_completions(portal, "transportation") == [("transportation", 1)]
    assert "transportation" in get_tags(portal.call_action("suggest", tags="subway")["broader"])
    entered = portal.call_action("suggest", tags="bicycle,transportation")
    assert (entered["broader"], entered["topics"]) == ([], [])


def test_topic_without_tag_can_be_focused_but_not_added(portal):
    build_with_topics(portal)
    reply = portal.call_action("suggest", tags="flu")
    [topic] = reply["topics"]
    assert (reply["broader"], topic["name"], topic["tag"]) == ([], "Health", None)
    focused = portal.call_action("suggest", tags="flu", focus=topic["reference"])
    assert focused["focus"] == topic
    assert [(s["tag"], s["reason"]) for s in focused["narrower"]] == [
        ("gp", "Narrower than Health")
    ]
    assert get_completions(portal, "Health") == []


def test_suggest_with_only_id_reads_dataset_that_caller_may_see(portal, editor, organization):
    portal.load_catalogue()
    portal.run_build()
    fields = {"title": "風力発電の導入状況", "notes": "風車", "owner_org": organization["id"]}
    dataset = portal.create_dataset("太陽光発電", private=True, **fields)
    expected = portal.call_action("suggest", tags="太陽光発電", **fields)
    assert "風力発電" in get_tags(expected["ranked"])
    assert portal.call_action("suggest", editor, id=dataset["name"]) == expected
    assert portal.call_action("suggest", editor, id=dataset["name"], tags="")["broader"] == []
    with pytest.raises(tk.NotAuthorized):
        portal.call_action("suggest", id=dataset["name"])
    with pytest.raises(tk.ObjectNotFound):
        portal.call_action("suggest", id="missing")


def test_related_group_omits_tag_used_once(portal):
    portal.load_datasets(["ferry", "pier", "oneoff"], ["ferry", "pier"], ["park"])
    portal.build_with_links()
    reply = portal.call_action("suggest", tags="ferry")
    assert "oneoff" in get_tags(reply["ranked"])
    assert get_tags(reply["related"]) == ["pier"]


@pytest.mark.parametrize(
    ("q", "expected"),
    [
        ("doe", ("doe", "exact", "")),
        ("department", ("doe", "partial", "Also named “department of education”")),
        ("libraries", ("library", "inflection", "")),
        ("librery", ("library", "typo", "“library” is spelled like “librery”")),
    ],
)
def test_autocomplete_explains_match(portal, q, expected):
    portal.load_datasets(["doe"], ["doe"], ["department of education"], ["library"], ["library"])
    portal.build_with_links(merges=[("doe", "department of education")])
    [found] = portal.call_action("tag_autocomplete", q=q)
    assert (found["name"], found["match"], found["reason"]) == expected


def test_autocomplete_omits_rare_typo_of_common_tag(portal):
    portal.load_datasets(*(["brooklyn", tag] for tag in ("park", "pier", "zoo")), ["brookly"])
    portal.build_with_links()
    assert get_completions(portal, "brookl") == [("brooklyn", 3)]


def test_autocomplete_ignores_names_and_words_of_datasets_made_private(portal, organization):
    portal.load_catalogue()
    portal.load_datasets(["audits"], ["audits"])
    datasets = [
        portal.create_dataset(
            "audits", "probe", title=f"Zorblax {word}", notes=word, owner_org=organization["id"]
        )
        for word in ("ledger", "invoices", "payroll", "contracts")
    ]
    portal.build_with_links(merges=[("audits", "probe")])
    assert get_completions(portal, "zorblax") == get_completions(portal, "probe") == [("audits", 6)]
    for dataset in datasets:
        portal.call_as_admin("package_patch", id=dataset["id"], private=True)
    assert get_completions(portal, "zorblax") == get_completions(portal, "probe") == []
    assert get_completions(portal, "audits") == [("audits", 2)]


def test_replies_are_empty_before_first_build(portal):
    assert not any(portal.call_action("suggest", tags="water", title="Water").values())
    assert get_completions(portal, "water") == []


@pytest.mark.parametrize(
    ("draft", "message"),
    [
        ({"tags": ["x"] * 1001}, "1000 tags at most"),
        ({"notes": "x" * 100_001}, "100000 characters at most"),
        ({"tags": [{"name": "x"}]}, "objects"),
        ({"tags": 5}, "list of tag names"),
        ({"title": ["x"]}, "text"),
        ({"id": "\0"}, "text"),
        ({"limit": 51}, "50 at most"),
    ],
)
def test_suggest_rejects_invalid_draft(portal, draft, message):
    with pytest.raises(tk.ValidationError, match=message):
        portal.call_action("suggest", **draft)
