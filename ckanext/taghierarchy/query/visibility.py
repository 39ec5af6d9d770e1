"""The hierarchy as one user may see it now.

A build can be older than a change of permissions, so every outgoing tag is checked against the
live search index. A concept whose first tag is hidden is named by its next one. A concept with no
visible tag is hidden, unless it is a topic or a grouping concept.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from ..adapters import public_datasets
from ..adapters.solr import CountQuery, SolrSearch, TagSet
from ..core.hierarchy.concepts import Concept
from ..core.text.normalizer import collapse_whitespace, fold_text
from ..core.text.scripts import detect_script, get_locale_script
from ..snapshot import Snapshot
from .filters import BRANCH_FIELD, ConceptFilter, get_concept_filter, get_topic_reference
from .index_reader import IndexReader
from .redaction import Redaction, get_redaction
from .types import ConceptDict, ConceptNameDict, OptionDict

#: Rarer spellings of a concept are matched by its filter, but not shown.
MAX_SPELLINGS = 30


@dataclass(eq=False)
class VisibleConcept:
    """A concept with the values of `ConceptDict` that depend on the user."""

    concept: Concept
    name: str
    display_name: str
    reference: str
    #: The number of results when the concept is selected.
    count: int = 0
    #: Whether any of those results has the tag of a descendant.
    has_narrower: bool = False

    def get_names(self) -> ConceptNameDict:
        return {
            "name": self.name,
            "display_name": self.display_name,
            "reference": self.reference,
            "topic": self.concept.topic.id if self.concept.topic else None,
        }


class HierarchyView:
    """Checks visibility and counts results, for one request of one user.

    `access_filters` match the datasets that the user may see. Counts are of `search`, narrowed by
    those `filters` that the counted concept would not replace; without a search they are 0.
    `result_tags` are known to be on some of the filtered results, so they need no check.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        access_filters: tuple[str, ...],
        search: SolrSearch | None,
        filters: Sequence[ConceptFilter] = (),
        result_tags: Collection[str] = (),
        reader: IndexReader | None = None,
    ) -> None:
        self.snapshot, self.hierarchy = snapshot, snapshot.hierarchy
        self.access_filters, self.search, self.filters = access_filters, search, filters
        self.reader = reader or IndexReader(snapshot)
        self.locale = public_datasets.get_locale()
        self._script = get_locale_script(self.locale)
        self._result_tags = result_tags
        concepts = filter(None, map(self.hierarchy.concept_by_tag.get, result_tags))
        self._result_ancestors = {a for c in concepts for a in self.hierarchy.get_ancestors(c)}
        self._counts: dict[CountQuery, int] = {}
        self._visible: dict[Concept, VisibleConcept | None] = {}

    @classmethod
    def for_public(cls, snapshot: Snapshot, with_counts: bool = True) -> "HierarchyView":
        """Return the view of an anonymous visitor."""
        filters = public_datasets.get_public_filters()
        return cls(snapshot, filters, SolrSearch({"fq": filters}) if with_counts else None)

    def with_search(self, search: SolrSearch, filters: Sequence[ConceptFilter]) -> "HierarchyView":
        """Return the same user's view of another search."""
        view = HierarchyView(self.snapshot, self.access_filters, search, filters, (), self.reader)
        view._counts = {query: count for query, count in self._counts.items() if query.is_global}
        return view

    @cached_property
    def redaction(self) -> Redaction:
        """The check that everything derived from datasets must pass, apart from tags."""
        return get_redaction(self.snapshot, self.reader.version)

    def get_labels(self, concept: Concept) -> list[str]:
        """Return the labels of `concept`, unless one of their datasets is no longer public."""
        return list(self.redaction.get_labels(concept)) if concept.labels else []

    def prefetch_counts(self, queries: Iterable[CountQuery]) -> None:
        """Get the counts of `queries` in at most one request."""
        if not (missing := [query for query in queries if query not in self._counts]):
            return
        if self.search:
            self._counts |= self.reader.get_counts(self.search, missing)
        else:
            # Checking a few tags costs as little as validating the reader's cache.
            self._counts |= SolrSearch().fetch_counts(missing)

    def get_count(self, query: CountQuery) -> int:
        self.prefetch_counts([query])
        return self._counts[query]

    def get_tag_counts(self, tags: Iterable[str]) -> dict[str, int]:
        """Return the number of visible datasets with each of `tags`, omitting hidden tags."""
        queries = {tag: self.make_tag_query(tag) for tag in tags}
        self.prefetch_counts(queries.values())
        return {tag: self._counts[q] for tag, q in queries.items() if self._counts[q]}

    def filter_visible_tags(self, tags: Sequence[str]) -> list[str]:
        counts = self.get_tag_counts(tag for tag in tags if tag not in self._result_tags)
        return [tag for tag in tags if tag in counts or tag in self._result_tags]

    def make_tag_query(self, *tags: str) -> CountQuery:
        """Return the query for the number of visible datasets with any of `tags`."""
        return CountQuery(TagSet(tags), self.access_filters, is_global=True)

    def make_count_query(self, selected: ConceptFilter) -> CountQuery:
        """Return the query for the number of results when the user adds `selected`."""
        kept = (active.tag_set for active in self.filters if not active.is_replaced_by(selected))
        return CountQuery(selected.tag_set, tuple(kept))

    def get_replaced_names(self, selected: ConceptFilter) -> list[str]:
        return [active.name for active in self.filters if active.is_replaced_by(selected)]

    def to_dict(self, visible: VisibleConcept) -> ConceptDict:
        topic = visible.concept.topic
        return {
            **visible.get_names(),
            "description": topic.get_description(self.locale) if topic else "",
            "count": visible.count,
            "has_narrower": visible.has_narrower,
            "labels": self.get_labels(visible.concept),
        }

    def to_option(self, visible: VisibleConcept) -> OptionDict:
        replaced_names = self.get_replaced_names(self._get_branch_filter(visible.concept))
        return {**self.to_dict(visible), "replaces": replaced_names}

    def get_visible_concepts(
        self,
        concepts: Iterable[Concept],
        prefetch_tags: Iterable[str] = (),
        prefetch_queries: Iterable[CountQuery] = (),
    ) -> list[VisibleConcept]:
        """Return the visible ones of `concepts`, prefetching the rest in the same request."""
        concepts = list(dict.fromkeys(concepts))
        queries = {c: self._make_concept_queries(c) for c in concepts if c not in self._visible}
        tags = [*prefetch_tags, *(tag for c in queries for tag in c.tags[:MAX_SPELLINGS])]
        self.prefetch_counts(
            [
                *(self.make_tag_query(tag) for tag in tags if tag not in self._result_tags),
                *(query for concept_queries in queries.values() for query in concept_queries),
                *prefetch_queries,
            ]
        )
        for concept, counts in self._get_branch_counts(queries).items():
            named = self._name_concept(concept)
            if named:
                named.count, named.has_narrower = counts
            self._visible[concept] = named
        return [visible for concept in concepts if (visible := self._visible[concept])]

    def get_visible_concept(self, concept: Concept | None) -> VisibleConcept | None:
        return next(iter(self.get_visible_concepts([concept])), None) if concept else None

    def find_requested_concept(self, name: str) -> VisibleConcept | None:
        """Return the concept that the user requested by `name`.

        A hidden concept with visible descendants is returned under that name, which reveals none
        of its tags.
        """
        concept = self.hierarchy.find_concept(name)
        if (visible := self.get_visible_concept(concept)) or not concept:
            return visible
        if not self.replace_hidden_by_children(self.hierarchy.get_children(concept)):
            return None
        query = self.make_count_query(get_concept_filter(self.snapshot, BRANCH_FIELD, name))
        count = self.get_count(query) if self.search else 0
        return VisibleConcept(concept, name, collapse_whitespace(name), name, count, count > 0)

    def replace_hidden_by_children(self, concepts: Iterable[Concept]) -> list[VisibleConcept]:
        """Return `concepts`, with each hidden one replaced by its nearest visible descendants."""
        return self._find_nearest_visible(concepts, self.hierarchy.get_children)

    def get_visible_parents(self, concept: Concept) -> list[VisibleConcept]:
        """Return the parents, with each hidden one replaced by its nearest visible ancestors."""
        get_parents = self.hierarchy.get_parents
        return self._find_nearest_visible(get_parents(concept), get_parents)

    def get_visible_path(self, concept: Concept) -> list[VisibleConcept]:
        """Return the visible primary ancestors of `concept`, from the top down."""
        return self.get_visible_concepts(reversed(self.hierarchy.get_primary_ancestors(concept)))

    def _find_nearest_visible(
        self, concepts: Iterable[Concept], get_neighbors: Callable[[Concept], Iterable[Concept]]
    ) -> list[VisibleConcept]:
        """Search breadth-first through hidden concepts, with one request per level."""
        visited: dict[Concept, None] = {}
        level = dict.fromkeys(concepts)
        while level:
            self.get_visible_concepts(level)
            visited |= level
            hidden = (concept for concept in level if not self._visible[concept])
            level = {n: None for c in hidden for n in get_neighbors(c) if n not in visited}
        return self.get_visible_concepts(visited)

    def _get_branch_filter(self, concept: Concept) -> ConceptFilter:
        return get_concept_filter(self.snapshot, BRANCH_FIELD, concept.reference)

    def _make_concept_queries(self, concept: Concept) -> list[CountQuery]:
        """Return the query of the branch and, if `has_narrower` needs it, of the concept alone."""
        if not self.search:
            return []
        branch = self.make_count_query(self._get_branch_filter(concept))
        if not self.hierarchy.get_children(concept) or concept in self._result_ancestors:
            return [branch]
        return [branch, branch._replace(query=TagSet(concept.tags))]

    def _get_branch_counts(
        self, queries: dict[Concept, list[CountQuery]]
    ) -> dict[Concept, tuple[int, bool]]:
        """Return `count` and `has_narrower` for each concept, given its prefetched queries.

        The descendants' tags are sent again only if the concept's own match all its results.
        """
        counts = {c: [self._counts[q] for q in its_queries] for c, its_queries in queries.items()}
        undecided = {
            c: queries[c][0]._replace(query=self._get_branch_filter(c).descendant_tag_set)
            for c, values in counts.items()
            if len(values) == 2 and values[0] == values[1] > 0
        }
        self.prefetch_counts(undecided.values())
        with_narrower = {c for c, query in undecided.items() if self._counts[query]}
        with_narrower.update(c for c, values in counts.items() if len(set(values)) == 2)
        return {
            c: (max(values, default=0), c in with_narrower or c in self._result_ancestors)
            for c, values in counts.items()
        }

    def _name_concept(self, concept: Concept) -> VisibleConcept | None:
        """Return `concept` with its visible names, or None if it has none."""
        tags = self.filter_visible_tags(concept.tags[:MAX_SPELLINGS])
        names = [t if (t := collapse_whitespace(tag)) in tags else tag for tag in tags]
        has_rule_name = concept.is_named_by_rule and not _is_hidden_tag(concept, tags)
        if concept.topic:
            public = concept
            if concept.is_named_by_rule and not has_rule_name:
                public = replace(concept, name=concept.topic.name, is_named_by_rule=False)
            reference = get_topic_reference(self.hierarchy, concept)
            local_name = public.get_local_name(self.locale)
            return VisibleConcept(concept, public.name, local_name, reference)
        if has_rule_name and (tags or concept.grouping_name):
            names.insert(0, concept.name)
        if not names:
            return None
        local_name = next((name for name in names if detect_script(name) == self._script), names[0])
        return VisibleConcept(concept, names[0], collapse_whitespace(local_name), names[0])


def _is_hidden_tag(concept: Concept, visible_tags: list[str]) -> bool:
    """Return whether the name of `concept` spells one of its tags, and no visible one."""
    name = fold_text(concept.name)
    return name in map(fold_text, concept.tags) and name not in map(fold_text, visible_tags)
