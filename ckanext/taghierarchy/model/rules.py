"""Curators' rules. A rule with a higher id overrides one with a lower id."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY
from sqlalchemy.engine import Connection

from ..adapters.database import begin_transaction
from ..core.errors import InputError
from ..core.hierarchy.rules import MAX_RULES, Rule, check_acyclic
from ..core.io.backup import RuleRecord
from ..core.io.planning import Insertion, apply_insertions
from ..core.messages import N_
from . import state
from .tables import rule_table

#: Seconds to wait for another curator's transaction, which may be a large import.
WRITE_LOCK_TIMEOUT = 30

_INSERTED_COLUMNS = ("kind", "subject", "object", "author", "created", "batch")
#: A restored rule belongs to two batches: the restore, and the import that the backup names.
#: The `batch` column then holds both names, joined by this control character.
_BATCH_SEPARATOR = "\x1f"


class StoredRule(NamedTuple):
    id: int
    record: RuleRecord
    #: The name of the restore that added the rule.
    restore: str | None

    @property
    def batches(self) -> list[str]:
        """The names by which the rule is listed and undone together with others."""
        return list(filter(None, dict.fromkeys((self.restore, self.record.batch))))


def list_rules(db: Connection) -> list[Rule]:
    """Return all rules, oldest first."""
    columns = rule_table.c
    query = sa.select(columns.kind, columns.subject, columns.object).order_by(columns.id)
    return [Rule(*row) for row in db.execute(query)]


def list_stored_rules(db: Connection) -> list[StoredRule]:
    """Return all rules with their ids and provenance, oldest first."""
    return list(map(_parse_row, db.execute(sa.select(rule_table).order_by(rule_table.c.id))))


def get_latest_rule(db: Connection) -> StoredRule | None:
    """Return the rule with the highest id."""
    row = db.execute(sa.select(rule_table).order_by(rule_table.c.id.desc()).limit(1)).first()
    return _parse_row(row) if row else None


@contextmanager
def lock_rules() -> Iterator[Connection]:
    """Begin a transaction that excludes other writers, so that no two form a cycle together."""
    with begin_transaction(lock_timeout=WRITE_LOCK_TIMEOUT) as db:
        db.execute(sa.text(f"LOCK {rule_table.name} IN EXCLUSIVE MODE"))
        yield db


def append_rule(db: Connection, record: RuleRecord) -> StoredRule:
    """Store `record` after all other rules. `db` comes from `lock_rules`."""
    return append_rules(db, [record])[0]


def append_rules(db: Connection, records: Sequence[RuleRecord]) -> list[StoredRule]:
    """Store `records` in order, after all other rules. `db` comes from `lock_rules`."""
    rows = db.execute(_make_insert(records).returning(*rule_table.c)).all()
    _publish_change(db)
    return list(map(_parse_row, rows))


def insert_rules(
    db: Connection,
    stored: Sequence[StoredRule],
    insertions: Sequence[Insertion],
    restore: str | None = None,
) -> None:
    """Store each record of `insertions` before its index in `stored`, the current rules.

    The rules that follow an inserted one get new ids, so a stale id never refers to another rule.
    `restore` names the batch that undoes the insertions, in addition to each record's own.
    """
    first_index = insertions[0][0]
    if first_index < len(stored):
        db.execute(rule_table.delete().where(rule_table.c.id >= stored[first_index].id))
    records = apply_insertions(
        [_join_batches(rule.record, rule.restore) for rule in stored[first_index:]],
        [(index - first_index, _join_batches(record, restore)) for index, record in insertions],
    )
    db.execute(_make_insert(records))
    _publish_change(db)


def delete_rules(rule_id: int | None, batch: str | None) -> int:
    """Delete the rules of `batch` if it is given, or else rule `rule_id`. Return the row count."""
    batches = sa.func.string_to_array(rule_table.c.batch, _BATCH_SEPARATOR)
    condition = sa.literal(batch) == sa.any_(batches) if batch else rule_table.c.id == rule_id
    with lock_rules() as db:
        if row_count := db.execute(rule_table.delete().where(condition)).rowcount:
            _publish_change(db)
        return row_count


def validate_rules(rules: Sequence[Rule]) -> None:
    """Raise `InputError` if `rules` exceed `MAX_RULES` or form a cycle."""
    if len(rules) > MAX_RULES:
        raise InputError(N_("A site can have {limit} rules at most"), limit=MAX_RULES)
    check_acyclic(rules)


def _publish_change(db: Connection) -> None:
    """Validate the changed rules, and make every process reload them after the commit."""
    validate_rules(list_rules(db))
    state.update_revision(db)


def _make_insert(records: Sequence[RuleRecord]) -> Any:
    """Build one statement that inserts `records` with ascending ids."""
    values = [
        (*rule, author, created and created.isoformat(), batch)
        for rule, author, created, batch in records
    ]
    arrays = (sa.cast(list(column), ARRAY(sa.Text)) for column in zip(*values, strict=True))
    unnested = sa.func.unnest(*arrays).table_valued(*_INSERTED_COLUMNS, with_ordinality="index")
    rows = unnested.render_derived()
    created = sa.func.coalesce(sa.cast(rows.c.created, rule_table.c.created.type), sa.func.now())
    query = sa.select(
        *(created if name == "created" else rows.c[name] for name in _INSERTED_COLUMNS)
    )
    return rule_table.insert().from_select(_INSERTED_COLUMNS, query.order_by(rows.c["index"]))


def _join_batches(record: RuleRecord, restore: str | None) -> RuleRecord:
    if not restore:
        return record
    return record._replace(batch=f"{restore}{_BATCH_SEPARATOR}{record.batch or ''}")


def _parse_row(row: Any) -> StoredRule:
    restore, _, batch = (row.batch or "").rpartition(_BATCH_SEPARATOR)
    rule = Rule(row.kind, row.subject, row.object)
    return StoredRule(
        row.id, RuleRecord(rule, row.author, row.created, batch or None), restore or None
    )
