"""The hooks of `package_search`: add the filters before it, and the facet after it."""

from itertools import dropwhile
from typing import Any

from ckan.lib.search import SearchQueryError
from ckan.plugins import toolkit as tk
from flask import has_request_context

from .. import config
from ..adapters.solr import CountQuery, SolrSearch
from ..errors import log_exceptions
from ..snapshot import Snapshot, get_snapshot
from . import parameters
from .facet import Facet
from .filters import BRANCH_FIELD, CONCEPT_FIELD, FILTER_FIELDS, get_concept_filter
from .index_reader import IndexReader
from .levels import TOP_TAG_LIMIT
from .mentions import (
    MAX_MENTION_WORDS,
    MENTION_FIELD,
    get_mention_text,
    make_mention_clause,
    split_terms,
)
from .offers import find_next_steps, find_offers, is_plain_query
from .types import TreeDict
from .visibility import HierarchyView

#: The key in `extras` that passes the applied filters between the hooks, if the facet is requested.
_APPLIED_FILTERS = "taghierarchy_applied"
#: The key in the WSGI environment of the snapshot that all hooks of a search page use.
_PAGE_SNAPSHOT = "taghierarchy.snapshot"
_ACCESS_FILTER_PREFIXES = ("+site_id:", "+permission_labels:")
_PLUGIN_FIELDS = (*FILTER_FIELDS, MENTION_FIELD)

#: The field, name and Solr clause of a concept filter. `extras` holds only plain data.
_AppliedFilter = tuple[str, str, str]


def add_facet_titles(titles: dict[str, str]) -> dict[str, str]:
    """Insert the facet first if there are topics, or else before CKAN's Tags facet."""
    if not config.is_facet_enabled():
        return titles
    snapshot = get_snapshot()
    if has_request_context():
        tk.request.environ[_PAGE_SNAPSHOT] = snapshot
    names, has_topics = list(titles), bool(snapshot.hierarchy.topics)
    following_names = names if has_topics else list(dropwhile(lambda name: name != "tags", names))
    titles[BRANCH_FIELD] = tk._("Topics") if has_topics else tk._("Tag hierarchy")
    # The page renders a template per title, so these are added only to label an active filter.
    arguments = tk.request.args if has_request_context() else {}
    if CONCEPT_FIELD in arguments:
        titles[CONCEPT_FIELD] = tk._("Only the tag")
    if MENTION_FIELD in arguments:
        titles[MENTION_FIELD] = tk._("Mentions")
    for name in following_names:
        titles[name] = titles.pop(name)
    return titles


def before_search(params: dict[str, Any]) -> dict[str, Any]:
    """Translate the plugin's filters into Solr clauses."""
    extras = params.get("extras")
    if not isinstance(extras, dict):
        return params
    extras.pop(_APPLIED_FILTERS, None)
    applied = _pop_concept_filters(params)
    clauses = [*(clause for _, _, clause in applied), *_pop_mention_clauses(params)]
    _expand_inline_filters(params)
    if clauses:
        existing = params.get("fq_list") or []
        params["fq_list"] = [*([existing] if isinstance(existing, str) else existing), *clauses]
    facet_fields = params.get("facet.field") or ()
    if any(field in facet_fields for field in _PLUGIN_FIELDS):
        params["facet.field"] = [field for field in facet_fields if field not in _PLUGIN_FIELDS]
    if BRANCH_FIELD in facet_fields:
        params["extras"] = {**extras, _APPLIED_FILTERS: applied}
    return params


def after_search(results: dict[str, Any], params: dict[str, Any]) -> dict[str, Any]:
    """Add the facet to `results`, if it was requested."""
    extras = params.get("extras")
    # An aborted search never gets its permission filters, so nothing may be counted for it.
    if isinstance(extras, dict) and _APPLIED_FILTERS in extras and not params.get("abort_search"):
        with log_exceptions("count the facet"):
            _add_facets(results, params, extras[_APPLIED_FILTERS])
    return results


def _get_search_snapshot() -> Snapshot:
    """Return the snapshot of the page's facet titles, which saves a query, or else the current."""
    environ = tk.request.environ if has_request_context() else {}
    return environ.get(_PAGE_SNAPSHOT) or get_snapshot()


def _pop_concept_filters(params: dict[str, Any]) -> list[_AppliedFilter]:
    pairs = [(f, name) for f in FILTER_FIELDS for name in parameters.pop_filter_values(params, f)]
    parameters.check_filter_count(len(pairs))
    if not pairs:
        return []
    snapshot = _get_search_snapshot()
    return [(*pair, get_concept_filter(snapshot, *pair).tag_set.clause) for pair in pairs]


def _pop_mention_clauses(params: dict[str, Any]) -> list[str]:
    texts = parameters.pop_filter_values(params, MENTION_FIELD)
    if sum(len(split_terms(text)) or 1 for text in texts) > 2 * MAX_MENTION_WORDS:
        raise SearchQueryError(f"{MENTION_FIELD} takes {2 * MAX_MENTION_WORDS} words at most")
    return [make_mention_clause(text) for text in texts]


def _expand_inline_filters(params: dict[str, Any]) -> None:
    def make_clause(field: str, name: str) -> str:
        return get_concept_filter(_get_search_snapshot(), field, name).tag_set.clause

    def expand_value(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(expand_value, value)]
        is_text = isinstance(value, str)
        return parameters.expand_inline_filters(value, make_clause) if is_text else value

    params.update(
        {key: expand_value(params[key]) for key in ("q", "fq", "fq_list") & params.keys()}
    )


def _add_facets(
    results: dict[str, Any], params: dict[str, Any], applied: list[_AppliedFilter]
) -> None:
    snapshot = _get_search_snapshot()
    search = SolrSearch.from_params(params, results["count"])
    query = params["q"] if params.get("defType") and is_plain_query(params["q"]) else ""
    reader, facets = IndexReader(snapshot), results["search_facets"]
    if snapshot.hierarchy.concepts:
        top_tags = _get_top_tags(results, params) or reader.get_tag_counts(search, TOP_TAG_LIMIT)
        view = _make_view(snapshot, reader, search, applied, top_tags)
        facet = Facet(view, search, top_tags, parameters.parse_expansion(params["extras"]))
        choices, top, offers = facet.get_choices(), facet.get_top_level(), find_offers(view, query)
        next_steps = find_next_steps(view, results["count"], bool(query), bool(offers))
        _add_tree(
            results, {"choices": choices, "top": top, "offers": offers, "next_steps": next_steps}
        )
    if text := get_mention_text(query):
        count_query = CountQuery(make_mention_clause(text))
        count = reader.get_counts(search.with_query(""), [count_query])[count_query]
        if count > results["count"]:
            item = {"name": text, "display_name": text, "count": count}
            facets[MENTION_FIELD] = {"title": MENTION_FIELD, "items": [item]}
    if has_request_context():
        tk.g.taghierarchy_facets = facets


def _make_view(
    snapshot: Snapshot,
    reader: IndexReader,
    search: SolrSearch,
    applied: list[_AppliedFilter],
    top_tags: dict[str, int],
) -> HierarchyView:
    unfiltered = search.without_filters(clause for _, _, clause in applied)
    access_filters = [f for f in unfiltered.filters if f.startswith(_ACCESS_FILTER_PREFIXES)]
    filters = [get_concept_filter(snapshot, field, name) for field, name, _ in applied]
    return HierarchyView(
        snapshot, ("+state:active", *access_filters), unfiltered, filters, top_tags, reader
    )


def _add_tree(results: dict[str, Any], tree: TreeDict) -> None:
    """Add `tree` to `results`, and its top level and active filters in CKAN's facet format."""
    top = tree["top"]["concepts"]
    items: dict[str, list[dict[str, Any]]] = {CONCEPT_FIELD: []}
    items[BRANCH_FIELD] = [
        {"name": node["name"], "display_name": node["display_name"], "count": node["count"]}
        for node in top
    ]
    for choice in tree["choices"]:
        item = {"name": choice["value"], "display_name": choice["display_name"]}
        items[choice["field"]].append(item | {"count": results["count"]})
    results["facets"][BRANCH_FIELD] = {node["name"]: node["count"] for node in top}
    facets = results["search_facets"]
    facets[BRANCH_FIELD] = {"title": BRANCH_FIELD, "items": items[BRANCH_FIELD], "tree": tree}
    if items[CONCEPT_FIELD]:
        facets[CONCEPT_FIELD] = {"title": CONCEPT_FIELD, "items": items[CONCEPT_FIELD]}


def _get_top_tags(results: dict[str, Any], params: dict[str, Any]) -> dict[str, int]:
    """Return CKAN's own Tags facet, if it was requested with the default limit and minimum."""
    is_default = int(params["facet.limit"]) == TOP_TAG_LIMIT and int(params["facet.mincount"]) == 1
    is_requested = "tags" in (params.get("facet.field") or ())
    return results["facets"].get("tags", {}) if is_default and is_requested else {}
