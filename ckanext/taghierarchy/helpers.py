"""Template helpers."""

import unicodedata
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import urlencode

from ckan.plugins import toolkit as tk

from . import config
from .core.suggest import MAX_TEXT_LENGTH
from .errors import log_exceptions
from .logic.types.browse import TagPlaceDict, ThemeDict
from .query.filters import BRANCH_FIELD, FILTER_FIELDS
from .query.mentions import MENTION_FIELD
from .query.parameters import OPEN_PARAMETER, PAGE_PARAMETER, PARENT_PARAMETER
from .query.types import TreeDict
from .snapshot import get_snapshot

#: A dataset's page locates only its first tags.
MAX_DATASET_TAGS = 200

_Arguments = list[tuple[str, str]]


def get_options() -> dict[str, Any]:
    return {
        "keep_tags_facet": config.is_tags_facet_enabled(),
        "public_page": config.is_public_page_enabled(),
        "home_page": config.is_home_page_enabled(),
        "menu_entry": config.is_menu_entry_enabled(),
        "max_text_length": MAX_TEXT_LENGTH,
    }


def has_topics() -> bool:
    return bool(get_snapshot().hierarchy.topics)


def get_tree(search_facets: Any) -> TreeDict | None:
    """Return the facet's tree from the `search_facets` of a search, if it has one."""
    return _get_facet(search_facets, BRANCH_FIELD).get("tree")


def get_mention_offer(search_facets: Any) -> dict[str, Any] | None:
    """Return the substring search that a search offers, as an option for `get_choice_url`."""
    items = _get_facet(search_facets, MENTION_FIELD).get("items")
    return {**items[0], "field": MENTION_FIELD, "q": "", "replaces": []} if items else None


def get_choice_url(option: Mapping[str, Any]) -> str:
    """Return the URL of this search with `option` selected, and the filters it replaces removed."""
    removed_keys = {"page", OPEN_PARAMETER, PAGE_PARAMETER, PARENT_PARAMETER} | ({"q"} & {*option})
    kept = [
        (key, value)
        for key, value in _get_arguments_without(removed_keys)
        if not (key.removeprefix("ext_") in FILTER_FIELDS and value in option["replaces"])
    ]
    name = option.get("reference") or option.get("name")
    added = [("q", option.get("q")), (option.get("field", BRANCH_FIELD), name)]
    return _make_relative_url([*kept, *((key, value) for key, value in added if value)])


def get_toggle_url(name: str, is_open: bool) -> str:
    """Return the URL of this page with the branch `name` closed if it `is_open`, or else opened."""
    kept = [pair for pair in _get_arguments_without(()) if pair != (OPEN_PARAMETER, name)]
    return _make_relative_url(kept if is_open else [*kept, (OPEN_PARAMETER, name)])


def get_level_url(under: str, page: int) -> str:
    """Return the URL of this page with the level `under` a concept at `page`, or short at 0."""
    added = [(PAGE_PARAMETER, str(page)), *([(PARENT_PARAMETER, under)] if under else [])]
    kept = _get_arguments_without({PAGE_PARAMETER, PARENT_PARAMETER})
    return _make_relative_url([*kept, *(added if page else [])])


def get_tag_places(package: dict[str, Any]) -> list[TagPlaceDict]:
    """Return the reply of `taghierarchy_tag_places` for a dataset, or nothing on any error."""
    tags = [tag["name"] for tag in package.get("tags") or () if not tag.get("vocabulary_id")]
    if tags and config.is_facet_enabled():
        with log_exceptions("locate a dataset's tags"):
            return tk.get_action("taghierarchy_tag_places")({}, {"tags": tags[:MAX_DATASET_TAGS]})
    return []


def get_topics(concept_limit: int = 4) -> list[ThemeDict]:
    """Return the topics with `concept_limit` children each, or nothing on any error."""
    if has_topics() and tk.h.check_access("taghierarchy_theme_list"):
        with log_exceptions("list the topics"):
            return tk.get_action("taghierarchy_theme_list")({}, {"limit": concept_limit})
    return []


def get_label_words(labels: list[str]) -> list[str]:
    """Return the distinct words of `labels`.

    >>> get_label_words(["taxi+trip", "trip+fare"])
    ['taxi', 'trip', 'fare']
    """
    return list(dict.fromkeys(word for label in labels for word in label.split("+")))


def truncate_to_columns(text: str, columns: int) -> str:
    """Truncate `text` with an ellipsis. An East Asian character takes two of the `columns`."""
    width = 0
    for index, character in enumerate(text):
        width += 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if width > columns:
            return text[: index - 1] + "…"
    return text


def _get_facet(search_facets: Any, field: str) -> dict[str, Any]:
    # On CKAN 2.11, ckanext-hierarchy's organization page does not pass the facets to its snippets.
    return (search_facets or tk.g.get("taghierarchy_facets", {})).get(field, {})


def _get_arguments_without(keys: Collection[str]) -> _Arguments:
    return [pair for pair in tk.request.args.items(multi=True) if pair[0] not in keys]


def _make_relative_url(arguments: _Arguments) -> str:
    """Return only a query string, which is valid on any search page, root path and locale."""
    return f"?{urlencode(arguments)}"


HELPERS = {
    "taghierarchy_options": get_options,
    "taghierarchy_has_suggestions": config.is_suggestions_enabled,
    "taghierarchy_has_topics": has_topics,
    "taghierarchy_tree": get_tree,
    "taghierarchy_mention_offer": get_mention_offer,
    "taghierarchy_choice_url": get_choice_url,
    "taghierarchy_toggle_url": get_toggle_url,
    "taghierarchy_level_url": get_level_url,
    "taghierarchy_tag_places": get_tag_places,
    "taghierarchy_topics": get_topics,
    "taghierarchy_label_words": get_label_words,
    "taghierarchy_shorten": truncate_to_columns,
}
