from ckanext.taghierarchy.core.hierarchy.diff import diff_hierarchies
from tests.core.builds import assemble_with_rules, make_test_build


def test_diff_lists_every_kind_of_change():
    build = make_test_build("abcdefgh", ["ab"], ["gh"])
    rules = [
        ("block", "a", "b"),
        ("link", "b", "a"),
        ("merge", "c", "d"),
        ("separate", "g", "h"),
        ("name", "e", "Echo"),
        ("exclude", "f"),
        ("group", "Top"),
    ]
    changes = diff_hierarchies(assemble_with_rules(build), assemble_with_rules(build, *rules))
    assert {kind: summary["examples"] for kind, summary in changes.items()} == {
        "tags_added": [],
        "tags_removed": [],
        "links_added": ["b → a"],
        "links_removed": ["a → b"],
        "merges": ["c = d"],
        "separations": ["g ≠ h"],
        "renames": ["e ⇒ Echo"],
        "exclusions": ["f"],
        "inclusions": [],
        "groupings_removed": [],
        "groupings": ["Top"],
    }
