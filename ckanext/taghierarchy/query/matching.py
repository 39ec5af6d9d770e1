"""Resolve the lookup's matches to concepts, and drop those that the user may not see."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ckan.plugins import toolkit as tk

from ..adapters.solr import CountQuery, TagSet
from ..core.hierarchy.concepts import Concept, Hierarchy
from ..core.hierarchy.lookup import Match, MatchKind
from ..core.messages import N_
from ..core.text.normalizer import fold_text
from .mentions import make_word_clause
from .visibility import HierarchyView

#: A search checks matches in batches, and stops after this many if too few are visible.
MIN_BATCH_SIZE, MAX_SEARCHED_MATCHES = 50, 5000

_REASON_TEMPLATES: dict[MatchKind, str] = {
    "exact": N_("Named “{name}”"),
    "inflection": N_("“{name}” is a form of “{phrase}”"),
    "partial": N_("“{name}” matches part of the text"),
    "typo": N_("“{name}” is spelled like “{phrase}”"),
    "meaning": N_("Similar in meaning to “{phrase}”"),
    "dataset_word": N_("Its datasets often mention “{phrase}”"),
}


class ConceptMatch(NamedTuple):
    concept: Concept
    match: Match

    def format_reason(self) -> str:
        """Return why the concept matched, in the user's language."""
        template = tk._(_REASON_TEMPLATES[self.match.kind])
        return template.format(name=self.match.name.strip(), phrase=self.match.phrase)


def resolve_matches(hierarchy: Hierarchy, matches: Iterable[Match]) -> list[ConceptMatch]:
    """Return the concept of each match whose name is a tag in `hierarchy` or a topic's name."""
    resolved = ((_find_named_concept(hierarchy, match.name), match) for match in matches)
    return [ConceptMatch(concept, match) for concept, match in resolved if concept]


def make_visibility_queries(view: HierarchyView, item: ConceptMatch) -> list[CountQuery]:
    """Return the queries that must all have results for the user to see `item`.

    The matched tag must be visible. A word that is known only from datasets must be in a visible
    dataset of the concept.
    """
    name = item.match.name
    if item.match.kind == "dataset_word":
        filters = (*view.access_filters, make_word_clause(item.match.phrase))
        return [
            CountQuery(TagSet(item.concept.tags), filters, is_global=True),
            view.make_tag_query(name),
        ]
    return [] if _is_topic_name(item.concept, name) else [view.make_tag_query(name)]


def filter_visible_matches(view: HierarchyView, items: list[ConceptMatch]) -> list[ConceptMatch]:
    """Return the first of `items` that the user may see for each concept."""
    queries = [make_visibility_queries(view, item) for item in items]
    view.prefetch_counts(query for item_queries in queries for query in item_queries)
    first_by_concept: dict[Concept, ConceptMatch] = {}
    for item, item_queries in zip(items, queries, strict=True):
        if all(map(view.get_count, item_queries)):
            first_by_concept.setdefault(item.concept, item)
    return list(first_by_concept.values())


def search_concepts(view: HierarchyView, text: str, limit: int) -> list[ConceptMatch]:
    """Return the first `limit` concepts that `text` matches and the user may see."""
    hierarchy, phrase = view.hierarchy, fold_text(text)
    found: dict[Concept, ConceptMatch] = {}
    # The lookup has neither topic ids nor the names that rules give.
    if phrase not in hierarchy.build.spellings and (concept := hierarchy.aliases.get(phrase)):
        found[concept] = ConceptMatch(concept, Match(text, "exact", phrase))
    matches = islice(view.snapshot.stored.lookup.iter_matches(text), MAX_SEARCHED_MATCHES)
    while len(found) < limit and (batch := list(islice(matches, max(2 * limit, MIN_BATCH_SIZE)))):
        for item in filter_visible_matches(view, resolve_matches(hierarchy, batch)):
            found.setdefault(item.concept, item)
    return list(found.values())[:limit]


def _find_named_concept(hierarchy: Hierarchy, name: str) -> Concept | None:
    if concept := hierarchy.concept_by_tag.get(name):
        return concept
    return next((topic for topic in hierarchy.topics if _is_topic_name(topic, name)), None)


def _is_topic_name(concept: Concept, name: str) -> bool:
    topic = concept.topic
    return topic is not None and (name == topic.name or name in topic.names.values())
