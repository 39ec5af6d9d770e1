"""Select the concepts of one level of the facet that are worth counting."""

from collections import Counter
from collections.abc import Collection
from itertools import takewhile
from typing import NamedTuple

from ..adapters.solr import NO_LIMIT, SolrSearch
from ..core.hierarchy.concepts import Concept
from ..snapshot import CacheRegion
from .index_reader import SearchKey
from .visibility import HierarchyView

#: A level lists this many concepts at first, the largest of a few more that are counted.
LISTED_CONCEPT_COUNT, COUNTED_CONCEPT_COUNT = 10, 16
#: The top level lists all its categories, up to this number.
MAX_LISTED_CATEGORIES = 24
PAGE_SIZE = 50
#: Candidates are ranked by this many of the results' tags, or else by the larger limits.
TOP_TAG_LIMIT = 50
LARGER_TAG_LIMITS = (500, 5000, NO_LIMIT)

_SORTED_CHILDREN: CacheRegion[Concept, list[Concept]] = CacheRegion(200_000, len)


class Candidates(NamedTuple):
    concepts: list[Concept]
    #: Whether the level may have other concepts with results.
    has_more: bool


_PAGES: CacheRegion[SearchKey, Candidates] = CacheRegion(200)


def get_sorted_children(view: HierarchyView, parent: Concept) -> list[Concept]:
    """Return the children of `parent`, the largest branch first."""
    hierarchy = view.hierarchy
    return view.snapshot.cache.get_or_compute(
        _SORTED_CHILDREN,
        parent,
        lambda: hierarchy.sort_by_branch_size(hierarchy.get_children(parent)),
    )


class CandidateSelector:
    """Ranks concepts by the frequencies of their tags in `results`.

    `top_tags` are the `TOP_TAG_LIMIT` most frequent ones. A `parent` of None is the top level.
    There, the ancestors of an active filter would not narrow the results, so their other children
    replace them.
    """

    def __init__(self, view: HierarchyView, results: SolrSearch, top_tags: dict[str, int]) -> None:
        self._view, self._hierarchy = view, view.hierarchy
        self._results, self._top_tags = results, top_tags
        self._has_all_tags = len(top_tags) < TOP_TAG_LIMIT
        self._filter_ancestors = {a for active in view.filters for a in active.ancestors}
        self._filter_concepts = {active.concept for active in view.filters}
        self._concept_by_unknown_tag: dict[str, Concept] = {}

    def is_category(self, concept: Concept) -> bool:
        """Return whether `concept` is a topic, or a grouping concept beside the topics."""
        return bool(concept.topic or (concept.grouping_name and self._hierarchy.topics))

    def is_in_level(self, concept: Concept, parent: Concept | None) -> bool:
        parents = self._hierarchy.get_parents(concept)
        if parent:
            return parent in parents
        is_selected = concept in self._filter_concepts or concept in self._filter_ancestors
        return not is_selected and self._filter_ancestors.issuperset(parents)

    def select_top(self, parent: Concept | None) -> Candidates:
        """Return the candidates for the short list of a level."""
        ranked = self._rank_concepts(parent, self._top_tags)
        if not parent:
            return self._select_roots(ranked)
        if self._has_all_tags:
            return Candidates(ranked[:COUNTED_CONCEPT_COUNT], len(ranked) > COUNTED_CONCEPT_COUNT)
        children = get_sorted_children(self._view, parent)
        # The largest branches are counted even if none of their tags is among the top ones.
        concepts = dict.fromkeys(
            [*ranked[:COUNTED_CONCEPT_COUNT], *children[:LISTED_CONCEPT_COUNT]]
        )
        return Candidates(list(concepts), len(children) > len(concepts))

    def select_page(self, parent: Concept | None, page: int) -> Candidates:
        """Return one page of a level, in an order that is the same for all pages."""
        key = parent, page, frozenset(self._filter_concepts)
        return self._view.reader.get_or_compute(
            _PAGES, self._results, key, lambda: self._compute_page(parent, page)
        )

    def _compute_page(self, parent: Concept | None, page: int) -> Candidates:
        end = page * PAGE_SIZE
        ranked = dict.fromkeys([] if parent else self._get_categories())
        for limit in LARGER_TAG_LIMITS:
            tag_counts = self._view.reader.get_tag_counts(self._results, limit)
            ranked |= dict.fromkeys(self._rank_concepts(parent, tag_counts))
            if len(ranked) > end or len(tag_counts) < limit:
                break
        return Candidates(list(ranked)[end - PAGE_SIZE : end], len(ranked) > end)

    def _select_roots(self, ranked: list[Concept]) -> Candidates:
        categories = [concept for concept in ranked if self.is_category(concept)]
        if not self._has_all_tags:
            categories = list(dict.fromkeys([*categories, *self._get_categories()]))
            if len({*categories, *ranked}) < LISTED_CONCEPT_COUNT // 2:
                tag_counts = self._view.reader.get_tag_counts(self._results, LARGER_TAG_LIMITS[0])
                ranked = self._rank_concepts(None, tag_counts)
        others = [concept for concept in ranked if not self.is_category(concept)]
        concepts = [*categories[:MAX_LISTED_CATEGORIES], *others[:COUNTED_CONCEPT_COUNT]]
        is_cut = len(concepts) < len(categories) + len(others)
        return Candidates(concepts, is_cut or not self._has_all_tags)

    def _get_categories(self) -> list[Concept]:
        categories = takewhile(self.is_category, self._hierarchy.roots)
        return [concept for concept in categories if self.is_in_level(concept, None)]

    def _rank_concepts(self, parent: Concept | None, tag_counts: dict[str, int]) -> list[Concept]:
        """Return the concepts of a level whose branch has any of the tags, by total frequency."""
        totals: Counter[Concept] = Counter()
        for tag, count in tag_counts.items():
            for concept in self._get_containing_concepts(tag):
                totals[concept] += count
        members = (concept for concept in totals if self.is_in_level(concept, parent))
        return sorted(members, key=lambda concept: (concept.is_boilerplate, -totals[concept]))

    def _get_containing_concepts(self, tag: str) -> Collection[Concept]:
        if concept := self._hierarchy.concept_by_tag.get(tag):
            return (concept, *self._hierarchy.get_ancestors(concept))
        if not tag.strip() or tag in self._hierarchy.excluded_tags:
            return ()
        # The tag is newer than the build, or only on private datasets.
        return (self._concept_by_unknown_tag.setdefault(tag, Concept(tag, (tag,), 0)),)
