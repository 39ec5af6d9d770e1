"""The facet: the concepts of a search's results, each with its exact count."""

from dataclasses import dataclass

from ..adapters.solr import SolrSearch
from ..core.hierarchy.concepts import Concept
from ..core.text.normalizer import collapse_whitespace
from .filters import BRANCH_FIELD, CONCEPT_FIELD, ConceptFilter, get_concept_filter
from .levels import LISTED_CONCEPT_COUNT, Candidates, CandidateSelector
from .types import ChoiceDict, CounterpartDict, LevelDict, OptionDict
from .visibility import HierarchyView, VisibleConcept

#: An active filter lists this many of its tags, out of a few more whose visibility is checked.
LISTED_TAG_COUNT, CHECKED_TAG_COUNT = 12, 15
#: Bounds the size of the facet, since an open concept appears under each of its parents.
MAX_LEVEL_COUNT = 60


@dataclass(frozen=True)
class Expansion:
    """The open branches, and the level that is paginated."""

    open_names: tuple[str, ...] = ()
    #: From 1, or 0 if no level is paginated.
    page: int = 0
    #: The name of that level's parent, or "" for the top level.
    parent_name: str = ""


class Facet:
    """`results` is the search with all filters, and `top_tags` are its most frequent tags."""

    def __init__(
        self,
        view: HierarchyView,
        results: SolrSearch,
        top_tags: dict[str, int],
        expansion: Expansion,
    ) -> None:
        self._view, self._hierarchy, self._expansion = view, view.hierarchy, expansion
        self._result_count = results.min_result_count or 0
        self._selector = CandidateSelector(view, results, top_tags)
        self._open = set(filter(None, map(self._hierarchy.find_concept, expansion.open_names)))
        self._selected = {active.concept for active in view.filters if active.concept}
        self._candidates: dict[Concept | None, Candidates] = {}
        self._level_count = 0
        self._prefetch_counts()

    def get_top_level(self) -> LevelDict:
        return self._make_level(None)

    def get_choices(self) -> list[ChoiceDict]:
        return [self._make_choice(active) for active in self._view.filters]

    def _prefetch_counts(self) -> None:
        """Batch the counts of all levels, since a round trip costs more than counting."""
        parents = [None, *self._selected, *self._open]
        concepts = [c for parent in parents for c in self._get_candidates(parent).concepts]
        for concept in self._selected:
            concepts += [concept, *self._hierarchy.get_parents(concept)]
            concepts += self._hierarchy.get_primary_ancestors(concept)
        filters = [active for active in self._view.filters if active.concept]
        self._view.get_visible_concepts(
            concepts,
            (tag for active in filters for tag in active.tags[:CHECKED_TAG_COUNT]),
            (self._view.make_count_query(self._get_counterpart(active)) for active in filters),
        )

    def _make_choice(self, active: ConceptFilter) -> ChoiceDict:
        view = self._view
        if not (visible := view.find_requested_concept(active.name)):
            return {"field": active.field, "value": active.name, "display_name": active.name}
        path = view.get_visible_path(visible.concept)
        parents = view.get_visible_parents(visible.concept)
        visible_tags = view.filter_visible_tags(active.tags[:CHECKED_TAG_COUNT])
        tags = list(dict.fromkeys(map(collapse_whitespace, visible_tags)))
        is_branch = bool(self._hierarchy.get_children(visible.concept))
        return {
            "field": active.field,
            "value": active.name,
            "display_name": visible.display_name,
            "labels": view.get_labels(visible.concept),
            "path": [view.to_option(ancestor) for ancestor in path],
            "also_under": [view.to_option(parent) for parent in parents if parent not in path],
            "narrower": self._make_level(visible),
            "includes": tags[:LISTED_TAG_COUNT],
            "includes_more": len(tags) > LISTED_TAG_COUNT or len(active.tags) > CHECKED_TAG_COUNT,
            "counterpart": self._make_counterpart(active) if is_branch else None,
        }

    def _get_counterpart(self, active: ConceptFilter) -> ConceptFilter:
        field = CONCEPT_FIELD if active.field == BRANCH_FIELD else BRANCH_FIELD
        return get_concept_filter(self._view.snapshot, field, active.name)

    def _make_counterpart(self, active: ConceptFilter) -> CounterpartDict:
        counterpart = self._get_counterpart(active)
        return {
            "field": counterpart.field,
            "name": counterpart.name,
            "count": self._view.get_count(self._view.make_count_query(counterpart)),
            "replaces": self._view.get_replaced_names(counterpart),
        }

    def _make_level(self, parent: VisibleConcept | None) -> LevelDict:
        self._level_count += 1
        concept = parent.concept if parent else None
        candidates, page = self._get_candidates(concept), self._get_page(concept)
        members = self._view.replace_hidden_by_children(candidates.concepts)
        members = sorted(
            (m for m in members if self._is_listed(m, concept)), key=self._get_sort_key
        )
        category_count = sum(self._selector.is_category(member.concept) for member in members)
        limit = len(members) if page else max(LISTED_CONCEPT_COUNT, category_count)
        # An open branch stays listed even if it ranks lower.
        listed = members[:limit] + [m for m in members[limit:] if m.concept in self._open]
        return {
            "under": parent.reference if parent else "",
            "concepts": [self._make_node(member) for member in listed],
            "page": page,
            "has_more": candidates.has_more or len(members) > len(listed),
        }

    def _is_listed(self, member: VisibleConcept, parent: Concept | None) -> bool:
        """Return whether `member` has results. Beside a filter, it must also narrow them."""
        if parent or not self._view.filters:
            return member.count > 0 and member.concept not in self._selected
        return 0 < member.count < self._result_count

    def _get_sort_key(self, member: VisibleConcept) -> tuple[bool, bool, int, str]:
        is_category = self._selector.is_category(member.concept)
        return not is_category, member.concept.is_boilerplate, -member.count, member.display_name

    def _make_node(self, member: VisibleConcept) -> OptionDict:
        node = self._view.to_option(member)
        is_open = member.has_narrower and member.concept in self._open
        if is_open and self._level_count < MAX_LEVEL_COUNT:
            node["narrower"] = self._make_level(member)
        return node

    def _get_page(self, parent: Concept | None) -> int:
        name = self._expansion.parent_name
        is_paginated = parent is self._hierarchy.find_concept(name) if parent else not name
        return self._expansion.page if is_paginated else 0

    def _get_candidates(self, parent: Concept | None) -> Candidates:
        if parent not in self._candidates:
            selector = self._selector
            if page := self._get_page(parent):
                self._candidates[parent] = selector.select_page(parent, page)
            else:
                concepts, has_more = selector.select_top(parent)
                concepts += [c for c in self._open if selector.is_in_level(c, parent)]
                self._candidates[parent] = Candidates(concepts, has_more)
        return self._candidates[parent]
