"""The public datasets: those that an anonymous visitor finds by searching."""

from typing import Any

import sqlalchemy as sa
from ckan import model, plugins
from ckan.lib.plugins import get_permission_labels
from ckan.plugins import toolkit as tk
from flask import has_request_context
from sqlalchemy.engine import Connection, Row
from sqlalchemy.sql.expression import ColumnElement, Select, Subquery

from .. import config
from ..core.corpus.dataset import NON_DATA_TYPES, TRANSLATED_FIELDS, Dataset, join_translations
from . import compat
from .database import begin_transaction
from .solr import make_any_of_clause

#: ORM objects loaded at a time to compute permission labels.
LABEL_BATCH_SIZE = 1000


def get_locale() -> str:
    """Return the locale of the current request, or else the site's default."""
    return (tk.h.lang() if has_request_context() else None) or tk.config["ckan.locale_default"]


def get_public_filters() -> tuple[str, ...]:
    """Return the Solr filter queries that match the public datasets."""
    types = config.get_dataset_types()
    return (
        make_any_of_clause("site_id", [tk.config["ckan.site_id"]]),
        "+state:active +capacity:public",
        make_any_of_clause("permission_labels", _get_anonymous_labels()),
        make_any_of_clause("dataset_type", types)
        if types
        else f"-{make_any_of_clause('dataset_type', NON_DATA_TYPES)}",
    )


def count_datasets(db: Connection) -> int:
    """Return an upper bound on the length of `read_datasets()`."""
    return db.execute(sa.select(sa.func.count()).where(_make_public_condition())).scalar_one()


def read_datasets() -> list[Dataset]:
    """Read the public datasets from the database, so that a build does not depend on Solr."""
    with begin_transaction(lock_timeout=0) as db:
        datasets = read_matching_datasets(db, _make_public_condition())
    if not any(plugins.PluginImplementations(plugins.IPermissionLabels)):
        return datasets
    public_ids = _find_ids_with_anonymous_label()
    return [dataset for dataset in datasets if dataset.key in public_ids]


def read_matching_datasets(db: Connection, condition: "ColumnElement[bool]") -> list[Dataset]:
    """Read the datasets whose `package` row satisfies `condition`, whether public or not."""
    query = _select_datasets().where(condition).execution_options(stream_results=True)
    return [_make_dataset(row) for row in db.execute(query)]


def make_active_condition() -> "ColumnElement[bool]":
    package, types = model.package_table.c, config.get_dataset_types()
    has_data_type = package.type.in_(types) if types else package.type.not_in(NON_DATA_TYPES)
    return sa.and_(package.state == "active", has_data_type)


def _make_public_condition() -> "ColumnElement[bool]":
    return sa.and_(make_active_condition(), ~model.package_table.c.private)


def _select_datasets() -> "Select[Any]":
    package, tags, groups = model.package_table, _select_free_tags(), _select_groups()
    return sa.select(
        *(package.c.id, package.c.owner_org, tags.c.names, groups.c.names),
        *(package.c.title, package.c.notes),
        *map(compat.select_package_extra, TRANSLATED_FIELDS.values()),
    ).select_from(
        package.outerjoin(tags, tags.c.package_id == package.c.id).outerjoin(
            groups, groups.c.table_id == package.c.id
        )
    )


def _select_free_tags() -> Subquery:
    assignment, tag = model.package_tag_table.c, model.tag_table.c
    return (
        sa.select(assignment.package_id, sa.func.array_agg(tag.name).label("names"))
        .where(assignment.tag_id == tag.id, assignment.state == "active")
        .where(tag.vocabulary_id.is_(None))
        .group_by(assignment.package_id)
        .subquery()
    )


def _select_groups() -> Subquery:
    """Select each dataset's groups: by title if the groups are the topics, or else by id."""
    member, group = model.member_table.c, model.group_table.c
    title = sa.func.coalesce(sa.func.nullif(sa.func.trim(group.title), ""), group.name)
    name = title if config.get_build_options().topics == "groups" else group.id
    return (
        sa.select(member.table_id, sa.func.array_agg(name).label("names"))
        .where(member.table_name == "package", member.state == "active")
        .where(member.group_id == group.id, group.state == "active", ~group.is_organization)
        .group_by(member.table_id)
        .subquery()
    )


def _make_dataset(row: "Row[Any]") -> Dataset:
    key, organization, tags, groups, title, notes, translated_titles, translated_notes = row
    return Dataset(
        key,
        join_translations(title, translated_titles),
        join_translations(notes, translated_notes),
        tuple(tags or ()),
        organization or "",
        tuple(groups or ()),
    )


def _get_anonymous_labels() -> list[str]:
    return get_permission_labels().get_user_dataset_labels(model.AnonymousUser())


def _find_ids_with_anonymous_label() -> set[str]:
    anonymous_labels = set(_get_anonymous_labels())
    get_labels = get_permission_labels().get_dataset_labels
    packages = model.Session.query(model.Package).filter_by(state="active", private=False)
    return {
        package.id
        for package in packages.yield_per(LABEL_BATCH_SIZE)
        if not anonymous_labels.isdisjoint(get_labels(package))
    }
