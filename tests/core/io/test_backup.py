"""The backup format, and the plans for a restore and an import."""

import json
import random
from datetime import datetime, timezone

import pytest

from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.io import files
from ckanext.taghierarchy.core.io.backup import RuleRecord, read_backup, write_backup
from ckanext.taghierarchy.core.io.planning import (
    apply_insertions,
    find_overrides,
    plan_import,
    plan_restore,
)

CREATED = datetime(2026, 4, 1, 9, 30, tzinfo=timezone.utc)
LINK = RuleRecord(Rule("link", " 災害", "=1+1"), "admin", CREATED)
BLOCK = RuleRecord(Rule("block", " 災害", "=1+1"), "admin", CREATED, "thesaurus.ttl")
PATTERN = RuleRecord(Rule("exclude_pattern", r"^\d+$"))


def make_backup(**second_rule_fields):
    document = json.loads(write_backup([LINK, LINK]))
    document["rules"][1] |= second_rule_fields
    return json.dumps(document)


def test_backup_round_trip_keeps_records_and_order():
    assert read_backup(write_backup([LINK, BLOCK, PATTERN])) == [LINK, BLOCK, PATTERN]


@pytest.mark.parametrize(
    "created", ["2026-04-01T09:30:00", "2026-04-01T09:30:00Z", "2026-04-01 18:30+09:00"]
)
def test_backup_time_is_converted_to_utc(created):
    assert read_backup(make_backup(created=created))[1].created == CREATED


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"subject": 1}, "Rule 2 of the backup has no valid “subject”"),
        ({"author": "a\0"}, "no valid “author”"),
        ({"batch": "b" * 3000}, "no valid “batch”"),
        ({"kind": "rename"}, "not a kind of rule"),
        *(
            ({"created": created}, "Rule 2 of the backup has no valid “created”")
            for created in ("yesterday", "", 5, "0001-01-01T00:00+23:00", "9999-12-31T23:59-12:00")
        ),
    ],
)
def test_backup_with_invalid_entry_is_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        read_backup(make_backup(**fields))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n,", "not valid JSON. Check line 2"),
        ('{"concepts": []}', "not a backup"),
        (make_backup().replace('"version": 1', '"version": 2'), "newer version"),
    ],
)
def test_other_json_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_backup(text)


def test_backup_over_rule_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_RULES", 1)
    with pytest.raises(InputError, match="more than 1 rules"):
        read_backup(make_backup())


def test_plan_restore_inserts_missing_rule_before_its_successor():
    assert plan_restore([PATTERN, BLOCK], [LINK, BLOCK]) == [(1, LINK)]


def test_plan_restore_matches_record_without_time_by_rule():
    assert plan_restore([PATTERN._replace(created=CREATED)], [PATTERN]) == []


@pytest.mark.parametrize("seed", range(50))
def test_plan_restore_gives_backup_order_and_is_idempotent(seed):
    rng = random.Random(seed)
    records = [RuleRecord(Rule("exclude", name), created=CREATED) for name in "abcde"]
    stored, backup = (rng.choices(records, k=rng.randrange(8)) for _ in range(2))
    restored = apply_insertions(stored, plan_restore(stored, backup))
    for sequence in (stored, backup):
        remaining = iter(restored)
        assert all(record in remaining for record in sequence)
    assert plan_restore(restored, backup) == []


def test_plan_import_skips_only_rules_in_effect():
    assert plan_import([LINK], [LINK, PATTERN]) == [(1, PATTERN)]
    assert plan_import([LINK, BLOCK], [LINK]) == [(2, LINK)]


def test_find_overrides_lists_changed_decisions():
    old = [BLOCK.rule, Rule("name", "a", "Ash"), PATTERN.rule]
    added = [LINK.rule, Rule("name", "A", "Alder"), PATTERN.rule]
    assert find_overrides(old, old + added) == [(added[0], old[0]), (added[1], old[1])]
