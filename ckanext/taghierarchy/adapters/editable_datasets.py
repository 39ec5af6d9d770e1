"""Active datasets, private ones included, and their organizations and groups."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa
from ckan import model
from sqlalchemy.engine import Connection
from sqlalchemy.sql.expression import ColumnElement

from ..core.corpus.dataset import Dataset
from . import compat, public_datasets
from .solr import make_any_of_clause
from .solr_client import run_select

#: Extras that mark a harvested dataset, for harvesters that store them.
HARVEST_EXTRAS = ("harvest_object_id", "harvest_source_id")

_HARVEST_OBJECT = sa.table("harvest_object", sa.column("package_id"), sa.column("current"))
_package, _group = model.package_table.c, model.group_table.c


class DatasetRecord(NamedTuple):
    #: Its groups are titles.
    dataset: Dataset
    type: str
    modified: datetime
    is_harvested: bool

    @property
    def version(self) -> tuple[datetime, str, bool]:
        """A value that changes whenever the dataset's entry in the backlog may."""
        return self.modified, self.dataset.organization, self.is_harvested


class Organization(NamedTuple):
    id: str
    name: str
    title: str


def count_by_organization(db: Connection) -> dict[str, int]:
    """Return the number of datasets by organization id, which is "" for those without one."""
    organization_id = sa.func.coalesce(_package.owner_org, sa.literal_column("''"))
    query = sa.select(organization_id, sa.func.count()).group_by(organization_id)
    rows = db.execute(query.where(public_datasets.make_active_condition()))
    return dict(map(tuple, rows))


def read_records(db: Connection, after_id: str, limit: int) -> list[DatasetRecord]:
    """Return the first `limit` datasets whose id sorts after `after_id`, in that order."""
    columns = _package.id, _package.type, _package.metadata_modified, _is_harvested(db)
    query = sa.select(*columns).where(public_datasets.make_active_condition())
    query = query.where(_package.id > after_id).order_by(_package.id).limit(limit)
    # The modification time is read first, so that a concurrent edit makes the record outdated.
    details = {package_id: fields for package_id, *fields in db.execute(query)}
    datasets = public_datasets.read_matching_datasets(db, _package.id.in_(list(details)))
    by_id = {dataset.key: dataset for dataset in replace_group_ids(db, datasets)}
    return [DatasetRecord(by_id[key], *fields) for key, fields in details.items() if key in by_id]


def replace_group_ids(db: Connection, datasets: list[Dataset]) -> list[Dataset]:
    """Return `datasets` with the title of each group in place of its id."""
    groups = read_organizations(db, {group for dataset in datasets for group in dataset.groups})
    return [
        replace(d, groups=tuple(groups[g].title if g in groups else g for g in d.groups))
        for d in datasets
    ]


def read_organizations(db: Connection, ids: Collection[str]) -> dict[str, Organization]:
    """Return the organizations or groups that have `ids`."""
    query = sa.select(_group.id, _group.name, _group.title).where(_group.id.in_(list(ids)))
    return {key: Organization(key, name, title or name) for key, name, title in db.execute(query)}


def find_harvested_ids(db: Connection, ids: Collection[str]) -> set[str]:
    query = sa.select(_package.id).where(_package.id.in_(list(ids)), _is_harvested(db))
    return set(db.execute(query).scalars())


def fetch_public_titles(ids: Collection[str]) -> dict[str, str]:
    """Return the title of each of `ids` that the search index shows to anonymous visitors now."""
    filters = [*public_datasets.get_public_filters(), make_any_of_clause("id", ids)]
    reply = run_select({"fq": filters, "fl": "id,title", "rows": len(ids)}, is_bulk=True)
    return {document["id"]: document.get("title", "") for document in reply["response"]["docs"]}


def _is_harvested(db: Connection) -> "ColumnElement[bool]":
    """Return a condition on the enclosing query's `package` row."""
    conditions: list[Any] = [
        compat.select_package_extra(key).is_not(None) for key in HARVEST_EXTRAS
    ]
    if sa.inspect(db).has_table(_HARVEST_OBJECT.name):
        columns = _HARVEST_OBJECT.c
        conditions.append(sa.exists().where(columns.package_id == _package.id, columns.current))
    return sa.or_(*conditions)
