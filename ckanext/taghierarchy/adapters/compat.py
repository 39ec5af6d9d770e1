"""Differences between CKAN 2.10, 2.11 and 2.12. For the form widget, see assets/tag-field.js."""

import sqlalchemy as sa
from ckan import model
from ckan.plugins import toolkit as tk
from sqlalchemy.sql import ColumnElement


def select_package_extra(key: str) -> "ColumnElement[str]":
    """Return an SQL expression for the extra `key` of the enclosing query's `package` row."""
    package = model.package_table
    if tk.check_ckan_version(min_version="2.12"):
        return package.c.extras[key].astext
    extra = package.metadata.tables["package_extra"].c
    return (
        sa.select(sa.func.min(extra.value))
        .where(extra.package_id == package.c.id, extra.key == key, extra.state == "active")
        .scalar_subquery()
    )
