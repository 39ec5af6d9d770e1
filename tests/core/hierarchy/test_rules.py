from itertools import pairwise

import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.patterns import filter_tags_by_pattern
from ckanext.taghierarchy.core.hierarchy.rules import Rule, check_acyclic


def test_check_acyclic_reports_the_cycle():
    rules = [Rule("link", "A", "B"), Rule("merge", "B", "C"), Rule("link", "C", "A")]
    with pytest.raises(InputError, match="C → A → B = C"):
        check_acyclic(rules)
    check_acyclic([*rules, Rule("block", "a", "b")])


def test_check_acyclic_abbreviates_a_long_cycle():
    rules = [Rule("link", str(a), str(b)) for a, b in pairwise([*range(5000), 0])]
    with pytest.raises(InputError, match=r": 4999 → 0 → 1 .{,200} → … → 4999$"):
        check_acyclic(rules)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (("fuse", "a", "b"), "not a kind"),
        (("link", "a", " "), "missing"),
        (("link", "a", "Ａ"), "same tag"),
        (("exclude", "a", "b"), "takes one name"),
        (("exclude_pattern", "("), "not a regular expression"),
        (("exclude_pattern", r"(\d{10000}){10000}"), "too large"),
        (("exclude_pattern", "(?x)(a{1 000}) # x\n {10000}"), "too large"),
        (("exclude_pattern", "(" * 40 + "a" + ")+" * 40), "too large"),
        (("group", "x" * 501), "500 characters"),
    ],
)
def test_validate_refuses_malformed_rule(rule, cause):
    with pytest.raises(InputError, match=cause):
        Rule(*rule).validate()


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"^\d{13}$|^\d{12}$|^\d{10}$|^\d{8}$|^\d{4}$", {"２０２０"}),
        (r"^[\p{Han}(]+$", {"防災"}),
        (r"^(?!bus)[a-z]+$", {"Taxi"}),
    ],
)
def test_pattern_matches_stored_or_folded_tag(pattern, expected):
    assert filter_tags_by_pattern(pattern, ["２０２０", "防災", "Taxi", "bus"]) == expected
