"""Concepts to offer for a typed query, and next steps for a search with few results."""

from collections.abc import Iterator
from itertools import chain, islice

from ..adapters.solr import CountQuery
from ..core.hierarchy.concepts import Concept
from ..core.hierarchy.lookup import MATCH_KINDS
from .levels import get_sorted_children
from .matching import ConceptMatch, filter_visible_matches, make_visibility_queries, resolve_matches
from .types import NextStepsDict, OptionDict
from .visibility import HierarchyView, VisibleConcept

MAX_QUERY_LENGTH = 300
#: Each distinct remainder of the query takes a Solr request.
MAX_REMAINDERS = 3
#: Per remainder.
MAX_CHECKED_MATCHES = 20
#: Per relation: the concepts that are counted, and the largest of them that are offered.
COUNTED_OFFER_COUNT, LISTED_OFFER_COUNT = 10, 6
RELATIONS = ("matching", "narrower", "broader")
#: A typed query with no more results than this gets next steps.
FEW_RESULT_COUNT = 3
NEXT_STEP_CONCEPT_COUNT = 8


def is_plain_query(query: str) -> bool:
    """Return whether `query` is short text. CKAN treats a query with a colon as Solr syntax."""
    return len(query) <= MAX_QUERY_LENGTH and ":" not in query and "\0" not in query


def find_offers(view: HierarchyView, query: str) -> dict[str, list[OptionDict]]:
    """Return the concepts that match words of `query`, and their neighbors, by relation.

    Selecting an offer replaces the matched words with a filter, so it is counted in that search.
    If the remaining words match none of its datasets, they are dropped too.
    """
    matches = view.snapshot.stored.lookup.match_query(query) if query else []
    matches_by_remainder: dict[str, list[ConceptMatch]] = {}
    for item in resolve_matches(view.hierarchy, matches):
        matches_by_remainder.setdefault(item.match.rest, []).append(item)
    offers = _collect_offers(view, matches_by_remainder)
    if not offers and any(matches_by_remainder):
        return _collect_offers(view, {"": list(chain(*matches_by_remainder.values()))})
    return offers


def find_next_steps(
    view: HierarchyView, result_count: int, has_query: bool, has_offers: bool
) -> NextStepsDict | None:
    """Return alternatives to a search with few results, or None if it has enough."""
    if not view.search or result_count > (FEW_RESULT_COUNT if has_query else 0):
        return None
    count = view.get_count(CountQuery("*:*")) if view.filters and has_query else 0
    return {
        "unfiltered_count": count if count > result_count else 0,
        "concepts": [] if has_offers else _find_top_options(view),
    }


def _find_top_options(view: HierarchyView) -> list[OptionDict]:
    """Return the largest top concepts, each replacing the query and all concept filters."""
    assert view.search
    unfiltered = view.with_search(view.search.with_query(""), ())
    roots = unfiltered.get_visible_concepts(view.hierarchy.roots[:NEXT_STEP_CONCEPT_COUNT])
    replaced_names = [active.name for active in view.filters]
    return [
        {**unfiltered.to_dict(root), "replaces": replaced_names, "q": ""}
        for root in sorted(roots, key=lambda root: -root.count)
        if root.count and not root.concept.is_boilerplate
    ]


def _collect_offers(
    view: HierarchyView, matches_by_remainder: dict[str, list[ConceptMatch]]
) -> dict[str, list[OptionDict]]:
    assert view.search
    offers: dict[str, list[OptionDict]] = {relation: [] for relation in RELATIONS}
    seen = {active.concept for active in view.filters}
    for remainder, items in islice(matches_by_remainder.items(), MAX_REMAINDERS):
        remainder_view = view.with_search(view.search.with_query(remainder), view.filters)
        for relation, visible, item in _iter_related(remainder_view, items[:MAX_CHECKED_MATCHES]):
            if visible.count and visible.concept not in seen:
                seen.add(visible.concept)
                option = view.to_option(visible)
                offers[relation].append(option)
                option["q"] = remainder
                if item:
                    option["match"], option["match_reason"] = item.match.kind, item.format_reason()
    return {
        relation: sorted(options, key=_get_offer_sort_key)[:LISTED_OFFER_COUNT]
        for relation, options in offers.items()
        if options
    }


def _iter_related(
    view: HierarchyView, items: list[ConceptMatch]
) -> Iterator[tuple[str, VisibleConcept, ConceptMatch | None]]:
    """Yield the relation of each concept to offer for `items`, the concept, and its match."""
    queries = (query for item in items for query in make_visibility_queries(view, item))
    concepts = chain((item.concept for item in items), *_get_neighbors(view, items).values())
    view.get_visible_concepts(concepts, prefetch_queries=queries)
    # The neighbors of a hidden match would reveal it.
    items = filter_visible_matches(view, items)
    neighbors = _get_neighbors(view, items)
    neighbor_set = set(chain(*neighbors.values()))
    for item in items:
        is_listed_here = item.match.is_exact or item.concept not in neighbor_set
        if is_listed_here and (visible := view.get_visible_concept(item.concept)):
            yield "matching", visible, item
    for relation, related in neighbors.items():
        yield from ((relation, visible, None) for visible in view.get_visible_concepts(related))


def _get_neighbors(view: HierarchyView, items: list[ConceptMatch]) -> dict[str, list[Concept]]:
    """Return the children and the parents of the exact matches among `items`."""
    exact = [item.concept for item in items if item.match.is_exact]
    return {
        "narrower": [n for c in exact for n in get_sorted_children(view, c)[:COUNTED_OFFER_COUNT]],
        "broader": [parent for concept in exact for parent in view.hierarchy.get_parents(concept)],
    }


def _get_offer_sort_key(option: OptionDict) -> tuple[int, int]:
    """Sort by the kind of match, then by count. Inexact matches keep the lookup's order."""
    kind = option.get("match", "exact")
    is_ranked_by_count = kind in ("exact", "inflection", "partial")
    return MATCH_KINDS.index(kind), -option["count"] if is_ranked_by_count else 0
