"""Edits, from their rules to the assembled hierarchy."""

import random
from contextlib import suppress

import pytest

from ckanext.taghierarchy.core.editing.checks import check_concepts_acyclic
from ckanext.taghierarchy.core.editing.planner import OPERATIONS, Edit, EditPlanner
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.diff import diff_hierarchies
from ckanext.taghierarchy.core.hierarchy.rules import Rule, check_acyclic
from ckanext.taghierarchy.core.io.backup import RuleRecord, read_backup, write_backup
from ckanext.taghierarchy.core.io.planning import apply_insertions, plan_restore
from tests.core.builds import HEALTH, TRANSPORT, get_link_names, make_test_build

BUILD = make_test_build(
    [["taxi", "fares"], ["taxi", "cab stands"], ["taxis"], ["bus"], ["clinic"], ["city"]],
    [
        *((TRANSPORT.key, tag) for tag in ("taxi", "fares", "bus", "cab stands")),
        ("taxi", "cab stands"),
        (HEALTH.key, "clinic"),
    ],
    [("taxi", "taxis")],
    [TRANSPORT, HEALTH],
)


def plan_edit(rules, edit):
    hierarchy = assemble_hierarchy(BUILD, rules)
    new_rules = EditPlanner(hierarchy, rules).plan_edit(edit)
    check_concepts_acyclic(hierarchy, rules, new_rules)
    check_acyclic([*rules, *new_rules])
    return new_rules


def apply_edits(*edits):
    rules = []
    for edit in edits:
        rules += plan_edit(rules, Edit(*edit))
    return assemble_hierarchy(BUILD, rules)


def get_branch(hierarchy, name):
    return set(hierarchy.get_branch_tags(hierarchy.find_concept(name)))


def describe_hierarchy(hierarchy):
    return {(c.name, c.tags) for c in hierarchy.concepts}, get_link_names(hierarchy)


def test_move_takes_whole_branch_despite_redundant_links():
    hierarchy = apply_edits(("move", ["taxi"], "Health"))
    assert get_branch(hierarchy, "Transport") == {"bus", "fares"}
    assert get_branch(hierarchy, "Health") == {"clinic", "taxi", "taxis", "cab stands"}


def test_move_includes_related_concepts_unless_a_rule_placed_them():
    move = ("move", ["taxi"], "Health", True)
    assert get_branch(apply_edits(move), "Transport") == {"bus"}
    assert get_branch(apply_edits(("move", ["fares"], "bus"), move), "Transport") == {
        "bus",
        "fares",
    }


def test_renamed_grouping_accepts_later_edits():
    hierarchy = apply_edits(
        ("group", [], "Clean powr"),
        ("rename", ["Clean powr"], "Clean power"),
        ("move", ["city"], "Clean power"),
        ("rename", ["Clean power"], "Power"),
    )
    assert ("Power", "city") in get_link_names(hierarchy)


def test_exclude_removes_every_spelling():
    assert apply_edits(("exclude", ["taxi"])).excluded_tags == {"taxi", "taxis"}


def test_merge_overrides_link_rule_and_keeps_target_name():
    hierarchy = apply_edits(("add_parent", ["bus"], "city"), ("merge", ["bus"], "city"))
    assert hierarchy.find_concept("bus").name == "city"


def test_split_separates_tag():
    assert apply_edits(("split", ["taxi"], "taxis")).find_concept("taxi").tags == ("taxi",)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("move", ["taxi"], "cab stands"), "its own branch"),
        (("move", ["taxi"], "Transport"), "already that way"),
        (("move", ["taxi"], "absent"), "No concept is named “absent”"),
        (("move", [], "taxi"), "Select a concept"),
        (("group", [], "Taxis"), "already names the concept “taxi”"),
        (("rename", ["taxi"], "bus"), "another concept"),
        (("split", ["bus"], "bus"), "one of its tags"),
    ],
)
def test_refused_edit_names_cause(edit, cause):
    with pytest.raises(InputError, match=cause):
        apply_edits(edit)


def test_cycle_through_another_spelling_is_refused():
    rules = [Rule("link", "taxis", "city")]
    hierarchy = assemble_hierarchy(BUILD, rules)
    with pytest.raises(InputError, match="cycle"):
        check_concepts_acyclic(hierarchy, rules, [Rule("link", "city", "taxi")])


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_take_effect_survive_restore_and_are_undone(seed):
    rng, records = random.Random(seed), []
    original = hierarchy = assemble_hierarchy(BUILD)
    states = {}
    for index in range(15):
        names = [concept.name for concept in hierarchy.concepts]
        operation = rng.choice(list(OPERATIONS))
        is_new_name = operation in ("rename", "group")
        target = f"name {index}" if is_new_name else rng.choice([*names, *BUILD.tags])
        selected = rng.sample(names, min(len(names), rng.choice((1, 1, 2))))
        edit = Edit(operation, selected, target, rng.random() < 0.5)
        with suppress(InputError):
            new_rules = plan_edit([record.rule for record in records], edit)
            states[str(index)] = describe_hierarchy(hierarchy)
            records += [RuleRecord(rule, batch=str(index)) for rule in new_rules]
            before, hierarchy = hierarchy, assemble_hierarchy(BUILD, [r.rule for r in records])
            assert any(s["count"] for s in diff_hierarchies(before, hierarchy).values()), edit
            if operation == "move":
                for concept in map(hierarchy.find_concept, selected):
                    assert [*hierarchy.get_parents(concept)] == [hierarchy.find_concept(target)]

    restored = apply_insertions([], plan_restore([], read_backup(write_backup(records))))
    copy = assemble_hierarchy(BUILD, [record.rule for record in restored])
    assert describe_hierarchy(copy) == describe_hierarchy(hierarchy)
    for batch, expected in reversed(states.items()):
        restored = [record for record in restored if record.batch != batch]
        copy = assemble_hierarchy(BUILD, [record.rule for record in restored])
        assert describe_hierarchy(copy) == expected
    assert describe_hierarchy(copy) == describe_hierarchy(original)
