"""The datasets that need tags, each with its proposals, as of the last scan."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from ckan import model
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.engine import Connection
from sqlalchemy.orm import Session
from sqlalchemy.sql.expression import ColumnElement, Select

from ..adapters.editable_datasets import DatasetRecord
from ..core.autotag.proposals import Proposal
from ..core.text.normalizer import fold_text
from .backlog_tables import backlog_table

#: The characters of a title by which entries are sorted.
SORT_KEY_LENGTH = 100

_entry, _package = backlog_table.c, model.package_table.c


class Scope(NamedTuple):
    """A filter on the entries. An empty field matches all."""

    organization_id: str = ""
    #: A proposed tag.
    tag: str = ""


class Counts(NamedTuple):
    #: The entries that are not harvested, and those among them that have a preselected tag.
    listed: int
    preselected: int
    harvested: int


class Entry(NamedTuple):
    id: str
    name: str
    title: str
    type: str
    private: bool
    organization_id: str
    proposals: list[Proposal]


def is_migrated(db: Connection) -> bool:
    """Return whether the migration that creates the backlog's tables has been run."""
    return sa.inspect(db).has_table(backlog_table.name)


def count_entries(db: Connection, scope: Scope) -> Counts:
    is_listed = ~_entry.is_harvested
    conditions = is_listed, is_listed & (_entry.preselected != []), _entry.is_harvested
    query = sa.select(*(sa.func.count().filter(condition) for condition in conditions))
    return Counts(*db.execute(query.where(*_make_conditions(scope))).one())


def list_entries(db: Connection, scope: Scope, limit: int, offset: int) -> list[Entry]:
    """Return a page, without the datasets that have changed since the scan."""
    page = _select_listed(scope, _entry.package_id).limit(limit).offset(offset)
    columns = _package.id, _package.name, _package.title, _package.type, _package.private
    query = _select_listed(Scope(), *columns, _entry.organization_id, _entry.proposals)
    rows = db.execute(query.where(_entry.package_id.in_(page), *_make_unchanged_conditions()))
    return [
        Entry._make([*row[:-1], [Proposal(**fields) for fields in row.proposals]]) for row in rows
    ]


def read_preselections(db: Connection, scope: Scope) -> dict[str, list[str]]:
    """Return the preselected tags by id, of the datasets that are unchanged since the scan."""
    query = _select_listed(scope, _entry.package_id, _entry.preselected)
    rows = db.execute(query.where(_entry.preselected != [], *_make_unchanged_conditions()))
    return dict(map(tuple, rows))


def count_by_tag(db: Connection, scope: Scope, limit: int) -> dict[str, int]:
    """Return the `limit` most often proposed tags, with their numbers of entries."""
    tags = _select_listed(scope, sa.func.unnest(_entry.tags).label("name")).order_by(None)
    return _count_values(db, tags.subquery().c.name, limit)


def count_by_organization(db: Connection, scope: Scope, limit: int | None) -> dict[str, int]:
    """Return the `limit` organization ids with the most entries, with their numbers."""
    organizations = _select_listed(scope, _entry.organization_id).order_by(None)
    return _count_values(db, organizations.subquery().c.organization_id, limit)


def count_harvested_by_organization(db: Connection) -> dict[str, int]:
    organizations = sa.select(_entry.organization_id).where(_entry.is_harvested)
    return _count_values(db, organizations.subquery().c.organization_id, None)


def read_current_versions(
    db: Connection, revision: str, package_ids: Collection[str]
) -> dict[str, tuple[datetime, str, bool]]:
    """Return the `DatasetRecord.version` of the entries that were computed at `revision`."""
    columns = _entry.package_id, _entry.modified, _entry.organization_id, _entry.is_harvested
    query = sa.select(*columns).where(_entry.revision == revision)
    rows = db.execute(query.where(_entry.package_id.in_(package_ids)))
    return {package_id: tuple(version) for package_id, *version in rows}


def store_entries(
    db: Connection, revision: str, entries: Sequence[tuple[DatasetRecord, list[Proposal]]]
) -> None:
    if not entries:
        return
    statement = insert(backlog_table)
    upsert = statement.on_conflict_do_update(
        index_elements=["package_id"], set_=dict(statement.excluded)
    )
    db.execute(upsert, [_make_row(*entry) | {"revision": revision} for entry in entries])


def delete_other_entries(
    db: Connection, after_id: str, last_id: str | None, retained_ids: Collection[str]
) -> None:
    """Delete the entries after `after_id` and up to `last_id`, other than `retained_ids`."""
    statement = backlog_table.delete().where(_entry.package_id > after_id)
    if last_id is not None:
        statement = statement.where(_entry.package_id <= last_id)
    db.execute(statement.where(_entry.package_id.not_in(retained_ids)))


def delete_entry(db: Session, package_id: str) -> None:
    db.execute(backlog_table.delete().where(_entry.package_id == package_id))


def _make_row(record: DatasetRecord, proposals: list[Proposal]) -> dict[str, Any]:
    preselected = [proposal.tag for proposal in proposals if proposal.is_preselected]
    rank = 0 if preselected else 1 if proposals else 2
    return {
        "package_id": record.dataset.key,
        "organization_id": record.dataset.organization,
        "modified": record.modified,
        "sort_key": f"{rank}{fold_text(record.dataset.title)[:SORT_KEY_LENGTH]}",
        "is_harvested": record.is_harvested,
        "tags": [proposal.tag for proposal in proposals],
        "preselected": preselected,
        "proposals": [proposal._asdict() for proposal in proposals],
    }


def _make_conditions(scope: Scope) -> "list[ColumnElement[bool]]":
    conditions = _entry.organization_id == scope.organization_id, _entry.tags.contains([scope.tag])
    return [condition for condition, value in zip(conditions, scope, strict=True) if value]


def _make_unchanged_conditions() -> "list[ColumnElement[bool]]":
    return [
        _package.id == _entry.package_id,
        _package.state == "active",
        _package.metadata_modified == _entry.modified,
        sa.func.coalesce(_package.owner_org, "") == _entry.organization_id,
    ]


def _select_listed(scope: Scope, *columns: Any) -> "Select[Any]":
    query = sa.select(*columns).where(~_entry.is_harvested, *_make_conditions(scope))
    return query.order_by(_entry.sort_key, _entry.package_id).correlate(None)


def _count_values(
    db: Connection, column: "ColumnElement[str]", limit: int | None
) -> dict[str, int]:
    count = sa.func.count()
    query = sa.select(column, count).group_by(column).order_by(count.desc(), column).limit(limit)
    return dict(map(tuple, db.execute(query)))
