"""The public pages for exploring the hierarchy."""

from typing import Any

from ckan.plugins import toolkit as tk
from flask import Blueprint, Response

from .. import config
from ..logic.schema import MAX_LIMIT, MAX_SEARCH_OFFSET
from .base import call_action_or_abort, get_request_values, make_download_response

#: The number of matches on a page, and of top concepts below the themes.
MATCH_PAGE_SIZE, OVERVIEW_CONCEPT_COUNT = 30, 20

blueprint = Blueprint("taghierarchy", __name__, url_prefix="/tag-hierarchy")


@blueprint.before_request
def require_public_page() -> None:
    if not config.is_public_page_enabled() and not tk.h.check_access("taghierarchy_tree_list"):
        tk.abort(404)


@blueprint.route("", endpoint="index", strict_slashes=False)
def render_index() -> str:
    values = get_request_values("q", "theme", "offset")
    page = _get_search_page(values) if "q" in values else _get_overview_page(values)
    return tk.render("taghierarchy/explore/index.html", {**values, **page})


# The name is a query parameter, since a path cannot hold a tag such as ".." or "a//b".
@blueprint.route("/concept", endpoint="concept")
def render_concept() -> str:
    values = get_request_values("name", "offset")
    concept = call_action_or_abort("concept_show", include_datasets=True, **values)
    return tk.render("taghierarchy/explore/concept.html", {"concept": concept})


@blueprint.route("/branch", endpoint="branch")
def render_branch() -> str:
    """Return the list items of one level of the tree, for assets/explore.js."""
    concept = call_action_or_abort("concept_show", **get_request_values("name", "offset"))
    return tk.render("taghierarchy/explore/branch.html", {"concept": concept})


@blueprint.route("/export/<format>", endpoint="export")
def download_export(format: str) -> Response:
    return make_download_response(call_action_or_abort("export", format=format))


def _get_search_page(values: dict[str, str]) -> dict[str, Any]:
    """Return a page of matches or, if there is none, the themes to browse instead."""
    matches = call_action_or_abort("concept_search", limit=MATCH_PAGE_SIZE + 1, **values)
    next_offset = int(values.get("offset", 0)) + MATCH_PAGE_SIZE
    has_more = len(matches) > MATCH_PAGE_SIZE
    return {
        "matches": matches[:MATCH_PAGE_SIZE],
        "has_more": has_more,
        "next_offset": next_offset if has_more and next_offset <= MAX_SEARCH_OFFSET else None,
        "themes": [] if matches else call_action_or_abort("theme_list"),
    }


def _get_overview_page(values: dict[str, str]) -> dict[str, Any]:
    if values:
        return {"themes": [], "top": call_action_or_abort("top_concepts", **values)}
    themes = call_action_or_abort("theme_list")
    limit = OVERVIEW_CONCEPT_COUNT + sum(bool(theme["topic"]) for theme in themes)
    arguments = {"limit": min(limit, MAX_LIMIT)} if themes else {}
    return {"themes": themes, "top": call_action_or_abort("top_concepts", **arguments)}
