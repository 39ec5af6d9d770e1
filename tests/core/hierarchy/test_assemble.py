"""The load step: rules, thresholds and reduction."""

import gc
import random
import weakref

import networkx as nx
import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import Build
from ckanext.taghierarchy.core.hierarchy.concepts import Concept
from ckanext.taghierarchy.core.hierarchy.rules import Rule, check_acyclic, get_effective_rules
from tests.core.builds import assemble_with_rules, get_link_names, make_test_build


def get_link_pairs(build, *rules, **options):
    hierarchy = assemble_with_rules(build, *rules, **options)
    return {a.name + b.name for a, b in hierarchy.get_links()}


def get_tags_by_name(build, *rules, **options):
    hierarchy = assemble_with_rules(build, *rules, **options)
    return {concept.name: set(concept.tags) for concept in hierarchy.concepts}


CHAIN = make_test_build("abcd", ["ab", "bc", "ac", ("c", "d", 0.3)])


def test_concept_is_named_after_most_used_tag_and_counts_each_dataset_once():
    build = make_test_build(
        [[" 防災"], [" 防災", "防災"], [" 防災", "bosai"]], merges=[("防災", "bosai")]
    )
    (concept,) = assemble_hierarchy(build).concepts
    assert (concept.name, concept.tags, concept.dataset_count) == (
        "防災",
        (" 防災", "防災", "bosai"),
        3,
    )


def test_links_below_min_confidence_are_pending():
    assert get_link_pairs(CHAIN) == {"ab", "bc"}
    assert [link[:2] for link in assemble_hierarchy(CHAIN).pending_links] == [("c", "d")]
    assert get_link_pairs(CHAIN, min_confidence=0.2) == {"ab", "bc", "cd"}


def test_min_confidence_1_makes_all_learned_links_pending():
    assert get_link_pairs(make_test_build("ab", [("a", "b", 1.0)]), min_confidence=1) == set()
    assert get_link_pairs(CHAIN, ("link", "a", "b"), min_confidence=1) == {"ab"}


@pytest.mark.parametrize("kind", ["link", "block"])
def test_rule_removes_pending_link(kind):
    assert assemble_hierarchy(CHAIN, [Rule(kind, "C", "Ｄ")]).pending_links == []


def test_block_rule_restores_the_implied_link():
    assert get_link_pairs(CHAIN, ("block", "b", "c")) == {"ab", "ac"}


def test_link_rule_reverses_learned_link():
    assert get_link_pairs(CHAIN, ("link", "b", "a")) == {"ba", "ac"}


def test_later_rule_overrides_earlier_through_any_spelling():
    build = make_test_build(["a", "a", "x", "b"], merges=["ax"])
    assert get_link_pairs(build, ("link", "a", "b"), ("block", "x", "b")) == set()
    assert get_link_pairs(build, ("block", "x", "b"), ("link", "a", "b")) == {"ab"}


def test_merge_and_separate_rules_override_learned_merges():
    build = make_test_build(["a", "a", "b", "c"], merges=["ab", "bc"])
    assert get_tags_by_name(build) == {"a": set("abc")}
    assert get_tags_by_name(build, ("separate", "a", "c")) == {"a": set("ab"), "c": {"c"}}
    assert get_tags_by_name(build, ("separate", "a", "c"), ("merge", "c", "a")) == {"a": set("abc")}


def test_link_rule_prevents_learned_merge():
    assert get_link_pairs(make_test_build("ab", merges=["ab"]), ("link", "a", "b")) == {"ab"}


@pytest.mark.parametrize("rule", [("exclude", "B"), ("exclude_pattern", "^b$")])
def test_paths_through_excluded_tag_are_kept_and_can_be_blocked(rule):
    build = make_test_build("abc", ["ab", "bc"])
    assert get_link_pairs(build, rule) == {"ac"}
    assert get_link_pairs(build, rule, ("block", "a", "c")) == set()


def test_rules_on_absent_tags_apply_when_the_tags_appear():
    rules = [("link", "a", "x"), ("link", "x", "b")]
    assert get_link_pairs(make_test_build("ab"), *rules) == {"ab"}
    assert get_link_pairs(make_test_build("abx"), *rules) == {"ax", "xb"}


def test_grouping_is_a_concept_without_tags():
    rules = [("group", "G"), ("link", "g", "a"), ("link", "G", "b")]
    assert get_link_pairs(make_test_build("ab"), *rules) == {"Ga", "Gb"}
    assert get_tags_by_name(make_test_build("ab"), *rules)["G"] == set()


def test_name_rule_adds_an_address_but_never_takes_another_concepts():
    hierarchy = assemble_hierarchy(
        make_test_build("ab"), [Rule("name", "a", "Alpha"), Rule("name", "b", "a")]
    )
    assert [concept.name for concept in hierarchy.concepts] == ["Alpha", "b"]
    assert hierarchy.find_concept("ALPHA") is hierarchy.find_concept("a")


def test_name_rule_does_not_reveal_hidden_tag():
    build = make_test_build(["s", "s", "t"], merges=["st"])
    assert get_tags_by_name(build, ("name", "t", "s"), hidden={"s"}) == {"t": {"t"}}


@pytest.mark.parametrize("seed", range(150))
def test_random_rules_give_reduced_acyclic_graph_that_satisfies_them(seed):
    rng = random.Random(seed)
    tags = "abcdefghij"

    def make_pairs(count):
        return [(*rng.sample(tags, 2), rng.random()) for _ in range(count)]

    build = Build.from_bytes(make_test_build(tags, make_pairs(20), make_pairs(3)).to_bytes())
    rules = []
    for a, b, _ in make_pairs(8):
        rule = Rule(rng.choice(["link", "link", "merge", "separate"]), a, b)
        try:
            check_acyclic([*rules, rule])
        except InputError:
            continue
        rules.append(rule)

    hierarchy = assemble_hierarchy(build, rules)
    graph = nx.DiGraph(hierarchy.get_links())
    assert set(nx.transitive_reduction(graph).edges) == set(graph.edges)
    assert sorted(tag for concept in hierarchy.concepts for tag in concept.tags) == list(tags)
    assert all(
        size == len(set(hierarchy.get_branch_tags(c))) for c, size in hierarchy.branch_sizes.items()
    )
    assert hierarchy.depth == nx.dag_longest_path_length(graph)
    for age, rule in enumerate(get_effective_rules(rules)):
        first, second = hierarchy.find_concept(rule.subject), hierarchy.find_concept(rule.object)
        if rule.kind == "link":
            assert first in hierarchy.get_ancestors(second)
        elif age == 0:
            assert (first is second) == (rule.kind == "merge")


def test_renamed_grouping_keeps_its_links_and_every_former_name():
    rules = [("group", "Powr"), ("link", "Powr", "a"), ("name", "Powr", "Power")]
    hierarchy = assemble_with_rules(CHAIN, *rules, ("name", "Powr", "Energy"))
    grouping = hierarchy.find_concept("Energy")
    assert ("Energy", "a") in get_link_names(hierarchy)
    assert hierarchy.find_concept("power") is hierarchy.find_concept("powr") is grouping
    assert grouping.reference == "Powr"


def test_exclude_rule_removes_only_an_earlier_grouping():
    assert "G" not in get_tags_by_name(CHAIN, ("group", "G"), ("exclude", "g"))
    assert get_tags_by_name(CHAIN, ("exclude", "a"), ("group", "A"))["A"] == set()


def test_slow_pattern_is_skipped_and_reported_while_other_rules_apply():
    tag, pattern = "grundwassermessstellenverzeichnis", r"^([a-z]|\w)+\d$"
    rules = [("exclude_pattern", pattern), ("exclude_pattern", "^b$")]
    hierarchy = assemble_with_rules(make_test_build([[tag], ["b"]]), *rules)
    assert [concept.name for concept in hierarchy.concepts] == [tag]
    ((rule, error),) = hierarchy.skipped_rules
    assert rule.subject == pattern
    assert f"too slow on the tag “{tag}”" in str(error)


def make_hub_rules(size):
    return [r for i in range(size) for r in (("link", f"p{i}", "hub"), ("link", "hub", f"c{i}"))]


def test_hub_of_absent_tags_links_only_the_tags_that_exist():
    hierarchy = assemble_with_rules(make_test_build([["p1"], ["c2"]]), *make_hub_rules(2500))
    assert get_link_names(hierarchy) == {("p1", "c2")}
    assert hierarchy.skipped_rules == []


def test_absent_hub_with_too_many_paths_is_reported():
    build = make_test_build([[f"p{i}", f"c{i}"] for i in range(600)])
    hierarchy = assemble_with_rules(build, *make_hub_rules(600))
    assert hierarchy.get_links() == []
    assert "Too many paths lead through “hub”" in str(hierarchy.skipped_rules[0].error)


def test_hierarchy_is_freed_without_the_garbage_collector():
    gc.collect()
    gc.disable()
    try:
        hierarchy = assemble_with_rules(CHAIN, ("link", "c", "d"))
        assert hierarchy.get_ancestors(hierarchy.find_concept("d"))
        concept_ids, reference = set(map(id, hierarchy.concepts)), weakref.ref(hierarchy)
        del hierarchy
        assert reference() is None
        assert not [o for o in gc.get_objects() if type(o) is Concept and id(o) in concept_ids]
    finally:
        gc.enable()
