"""Topics in the assembled hierarchy."""

import pytest

from tests.core.builds import (
    HEALTH,
    TRANSPORT,
    assemble_with_rules,
    get_link_names,
    make_test_build,
    make_topic_build,
)

BUILD = make_topic_build()
LEARNED_LINKS = {("Transport", "taxi"), ("Transport", "bus"), ("Health", "clinic")}


def test_topics_and_groupings_precede_larger_roots():
    hierarchy = assemble_with_rules(BUILD, ("group", "Leisure"))
    assert [root.name for root in hierarchy.roots] == ["Transport", "Health", "Leisure", "city"]
    assert get_link_names(hierarchy) == LEARNED_LINKS
    assert [link[:2] for link in hierarchy.pending_links] == [(HEALTH.key, "city")]


def test_themes_are_the_topics():
    themes = assemble_with_rules(BUILD).themes
    assert {name: [c.name for c in members] for name, members in themes.items()} == {
        "Transport": ["taxi", "bus"],
        "Health": ["clinic"],
    }


@pytest.mark.parametrize("name", ["transport", "topic:transport", "交通", "Transportation"])
def test_topic_is_addressed_by_id_name_or_tag(name):
    assert assemble_with_rules(BUILD).find_concept(name).topic is TRANSPORT
    blocked = assemble_with_rules(BUILD, ("block", name, "taxi"))
    assert get_link_names(blocked) == LEARNED_LINKS - {("Transport", "taxi")}


def test_topic_name_follows_locale_until_a_rule_renames_it():
    topic = assemble_with_rules(BUILD).find_concept("transport")
    assert [topic.get_local_name(locale) for locale in ("ja_JP", "fi")] == ["交通", "Transport"]
    assert TRANSPORT.get_description("fi") == "Roads and transit"
    renamed = assemble_with_rules(BUILD, ("name", "topic:transport", "Mobility"))
    assert renamed.find_concept("transport").get_local_name("ja") == "Mobility"


def test_topic_outlives_its_hidden_tag():
    hierarchy = assemble_with_rules(BUILD, hidden={"transportation"})
    assert hierarchy.find_concept("transport").tags == ()
    assert hierarchy.find_concept("transportation") is None
    assert get_link_names(hierarchy) == LEARNED_LINKS


def test_excluded_topic_releases_its_children():
    hierarchy = assemble_with_rules(BUILD, ("exclude", "topic:health"))
    assert hierarchy.find_concept("health") is None
    assert hierarchy.find_concept("clinic") in hierarchy.roots


def test_grouping_named_like_a_topic_joins_it():
    hierarchy = assemble_with_rules(BUILD, ("group", "health"), ("link", "health", "city"))
    assert get_link_names(hierarchy) == LEARNED_LINKS | {("Health", "city")}


def test_tag_that_spells_a_topic_name_joins_it_unless_separated():
    build = make_test_build([["health"]], topics=[HEALTH])
    assert [(c.name, c.tags) for c in assemble_with_rules(build).concepts] == [
        ("Health", ("health",))
    ]
    separated = assemble_with_rules(build, ("separate", "topic:health", "health"))
    assert [concept.name for concept in separated.concepts] == ["health", "topic:health"]


def test_only_rules_nest_or_merge_topics():
    links, merges = ["ab"], [(TRANSPORT.key, "a"), (HEALTH.key, "b"), "ab"]
    build = make_test_build("ab", links, merges, [TRANSPORT, HEALTH])
    assert len(assemble_with_rules(build).roots) == 2
    nested = assemble_with_rules(build, ("link", "transport", "health"))
    assert get_link_names(nested) == {("Transport", "Health")}
    assert len(assemble_with_rules(build, ("merge", "transport", "health")).topics) == 1
