"""Changing a dataset's free tags through CKAN's own actions."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import sqlalchemy as sa
from ckan import model
from ckan.lib import search
from ckan.lib.plugins import lookup_package_plugin
from ckan.plugins import toolkit as tk
from ckan.types import Context

from ..core.errors import InputError
from ..core.messages import N_

_SOLR_COMMIT_OPTION = "ckan.search.solr_commit"


def make_tag_validator(dataset_type: str | None = None) -> Callable[[str], bool]:
    """Return a test of whether `package_update` stores a tag unchanged."""
    schema = lookup_package_plugin(dataset_type).update_package_schema().get("tags")

    @cache
    def is_stored(tag: str) -> bool:
        if not isinstance(schema, dict):
            return False
        context: Context = {"model": model, "session": model.Session}
        data, errors = tk.navl_validate({"name": tag}, schema, context)
        return not errors and data.get("name") == tag

    return is_stored


class LockedDataset:
    """A dataset that no one else can update until CKAN's current transaction ends."""

    def __init__(self, package_id: str, user_id: str) -> None:
        """Raise `ObjectNotFound` or `NotAuthorized` unless `user_id` may update the dataset."""
        user = model.User.get(user_id)
        if not user or not user.is_active:
            raise tk.NotAuthorized
        self._context: Context = {"user": user.name, "auth_user_obj": user}
        # An object that this session loaded before the lock may be outdated.
        query = model.Session.query(model.Package).filter_by(id=package_id, state="active")
        if not query.populate_existing().with_for_update().first():
            raise tk.ObjectNotFound
        tk.check_access("package_update", self._context.copy(), {"id": package_id})
        context: Context = {**self._context, "for_update": True, "use_cache": False}
        self._fields = tk.get_action("package_show")(context, {"id": package_id})
        self.type: str = self._fields["type"]
        self.tags = read_free_tags(package_id)

    def update_tags(self, tags: Collection[str]) -> None:
        """Save the dataset with the free `tags`, and commit CKAN's transaction."""
        retained = [tag for tag in self._fields.get("tags", ()) if tag.get("vocabulary_id")]
        fields: dict[str, Any] = self._fields | {"tags": [*retained, *({"name": t} for t in tags)]}
        del fields["metadata_modified"]
        context: Any = {**self._context, "original_package": self._fields, "return_id_only": True}
        tk.get_action("package_update")(context, fields)


def read_free_tags(package_id: str) -> list[str]:
    assignment, tag = model.package_tag_table.c, model.tag_table.c
    query = sa.select(tag.name).where(assignment.tag_id == tag.id, tag.vocabulary_id.is_(None))
    query = query.where(assignment.package_id == package_id, assignment.state == "active")
    return list(model.Session.execute(query).scalars())


def describe_update_error(error: Exception) -> Exception:
    """Return an `InputError` for a failure of CKAN's actions, or else `error`."""
    if isinstance(error, tk.NotAuthorized):
        return InputError(N_("The user may not edit this dataset."))
    if isinstance(error, tk.ObjectNotFound):
        return InputError(N_("The dataset has been deleted."))
    if isinstance(error, search.SearchIndexError):
        # Its text may hold Solr's password.
        return InputError(N_("The search server did not index the dataset."))
    if isinstance(error, tk.ValidationError):
        cause = "; ".join(f"{field}: {text}" for field, text in error.error_summary.items())
        return InputError(N_("The dataset is not valid. {cause}"), cause=cause)
    return error


@contextmanager
def defer_solr_commits() -> Iterator[None]:
    """Commit the block's index updates at its end. This affects all threads of the process."""
    is_enabled = tk.config[_SOLR_COMMIT_OPTION]
    tk.config[_SOLR_COMMIT_OPTION] = False
    try:
        yield
    finally:
        tk.config[_SOLR_COMMIT_OPTION] = is_enabled
        if is_enabled:
            search.commit()
