"""Check whether the site's dataset form saves a tag unchanged."""

from collections.abc import Callable
from functools import lru_cache

from ckan import model
from ckan.lib.plugins import lookup_package_plugin, plugin_validate
from ckan.plugins import toolkit as tk
from ckan.types import Context, Schema

from ..snapshot import CacheRegion, Snapshot

#: Returns whether the form accepts a stored tag, once stripped, without splitting or rewriting it.
TagValidator = Callable[[str], bool]

MAX_CACHED_TAGS = 50_000

_VALIDATORS = CacheRegion[tuple[object, str], TagValidator](max_size=32)


def get_tag_validator(snapshot: Snapshot, context: Context, dataset_type: str) -> TagValidator:
    """Return the validator for the `tag_string` field of the form of `dataset_type`."""
    plugin = lookup_package_plugin(dataset_type)
    if dataset_type not in getattr(plugin, "package_types", list)():
        dataset_type = "dataset"

    def load_validator() -> TagValidator:
        schema = plugin.create_package_schema()
        # ckanext-scheming adds its fields to the schema only while it validates.
        plugin_validate(plugin, {**context}, {"type": dataset_type}, schema, "package_create")
        return _make_validator({"tag_string": schema.get("tag_string", [])})

    return snapshot.cache.get_or_compute(_VALIDATORS, (plugin, dataset_type), load_validator)


def _make_validator(schema: Schema) -> TagValidator:
    @lru_cache(maxsize=MAX_CACHED_TAGS)
    def is_valid_tag(tag: str) -> bool:
        context = {"model": model, "session": model.Session}
        data, errors = tk.navl_validate({"tag_string": tag.strip()}, schema, context)
        return not errors and [saved["name"] for saved in data.get("tags", ())] == [tag.strip()]

    return is_valid_tag
