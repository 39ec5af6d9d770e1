"""Which rules an import or a restore adds to a site's, and at which positions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from heapq import merge
from operator import itemgetter

from ..hierarchy.rules import Rule, get_effective_rules
from .backup import RuleRecord

#: An index into the site's records, and the record to insert before it.
Insertion = tuple[int, RuleRecord]


def plan_import(stored: Sequence[RuleRecord], imported: Iterable[RuleRecord]) -> list[Insertion]:
    """Append each of `imported` whose decision is not already in effect in `stored`."""
    effective_rules = _index_effective_rules([record.rule for record in stored])
    return [
        (len(stored), record)
        for record in imported
        if not _is_same_decision(record.rule, effective_rules.get(record.rule.conflict_key))
    ]


def plan_restore(stored: Sequence[RuleRecord], backup: Sequence[RuleRecord]) -> list[Insertion]:
    """Return the insertions that make `backup` a subsequence of `stored`.

    Stored records keep their relative order, so deleting the inserted ones undoes the restore
    exactly. Records match on their rule and creation time, or on the rule if there is no time.
    """
    indices_by_key: dict[tuple[Rule, datetime | None], list[int]] = defaultdict(list)
    for index, record in enumerate(stored):
        for created in {record.created, None}:
            indices_by_key[record.rule, created].append(index)

    insertions: list[Insertion] = []
    unmatched: list[RuleRecord] = []
    next_index = 0
    for record in backup:
        indices = indices_by_key[record.rule, record.created]
        position = bisect_left(indices, next_index)
        if position == len(indices):
            unmatched.append(record)
        else:
            insertions += [(indices[position], missing) for missing in unmatched]
            unmatched, next_index = [], indices[position] + 1
    return insertions + [(len(stored), missing) for missing in unmatched]


def apply_insertions(
    records: Iterable[RuleRecord], insertions: Iterable[Insertion]
) -> list[RuleRecord]:
    """Return `records` with `insertions`, which are sorted by index."""
    return [record for _, record in merge(insertions, enumerate(records), key=itemgetter(0))]


def find_overrides(old_rules: Sequence[Rule], new_rules: Sequence[Rule]) -> list[tuple[Rule, Rule]]:
    """Return (new, old) for each decision in `old_rules` that `new_rules` change, oldest first."""
    previous = _index_effective_rules(old_rules)
    return [
        (rule, previous[key])
        for key, rule in reversed(_index_effective_rules(new_rules).items())
        if key in previous and not _is_same_decision(rule, previous[key])
    ]


def _index_effective_rules(rules: Sequence[Rule]) -> dict[tuple[str, ...], Rule]:
    return {rule.conflict_key: rule for rule in get_effective_rules(rules)}


def _is_same_decision(rule: Rule, other: Rule | None) -> bool:
    """Compare `rule` with `other`, which has the same conflict key."""
    if other is None or rule.kind != other.kind:
        return False
    return rule.kind != "name" or rule.object == other.object
