"""The concept filters of a search."""

from dataclasses import dataclass
from functools import cached_property

from ..adapters.solr import TagSet
from ..core.hierarchy.concepts import Concept, Hierarchy
from ..snapshot import CacheRegion, Snapshot

#: The fields that filter by a concept with all its descendants, and by the concept alone.
BRANCH_FIELD, CONCEPT_FIELD = "tag_tree", "tag_tree_only"
FILTER_FIELDS = (BRANCH_FIELD, CONCEPT_FIELD)

#: The size of a filter, apart from its tags, in units of the size of one tag.
_FILTER_OVERHEAD = 10


@dataclass(frozen=True)
class ConceptFilter:
    field: str
    #: As given in the request.
    name: str
    concept: Concept | None
    #: The filter matches the datasets with any of these. The concept's own tags come first.
    tags: tuple[str, ...]
    ancestors: tuple[Concept, ...] = ()

    @cached_property
    def tag_set(self) -> TagSet:
        return TagSet(self.tags)

    @cached_property
    def descendant_tag_set(self) -> TagSet:
        return TagSet(self.tags[len(self.concept.tags) :] if self.concept else ())

    def is_replaced_by(self, other: "ConceptFilter") -> bool:
        """Return whether `other` has the same concept, an ancestor of it or a descendant."""
        first, second = self.concept, other.concept
        if not first or not second:
            return self.name == other.name
        return first is second or first in other.ancestors or second in self.ancestors


_FILTERS: CacheRegion[tuple[str, str], ConceptFilter] = CacheRegion(
    500_000, lambda concept_filter: len(concept_filter.tags) + _FILTER_OVERHEAD
)


def get_concept_filter(snapshot: Snapshot, field: str, name: str) -> ConceptFilter:
    """Return the filter for `name`. An unknown name matches the datasets with exactly that tag."""
    return snapshot.cache.get_or_compute(
        _FILTERS, (field, name), lambda: _make_filter(snapshot.hierarchy, field, name)
    )


def get_topic_reference(hierarchy: Hierarchy, concept: Concept) -> str:
    """Return a topic's id for URLs, or `Concept.reference` if the id is another concept's tag."""
    if concept.topic and hierarchy.find_concept(concept.topic.id) is concept:
        return concept.topic.id
    return concept.reference


def _make_filter(hierarchy: Hierarchy, field: str, name: str) -> ConceptFilter:
    concept = hierarchy.find_concept(name)
    if not concept:
        return ConceptFilter(field, name, None, (name,))
    tags = concept.tags if field == CONCEPT_FIELD else tuple(hierarchy.get_branch_tags(concept))
    is_known = name in (*concept.tags, concept.reference, get_topic_reference(hierarchy, concept))
    if not is_known and not (name == concept.name and (concept.is_named_by_rule or concept.topic)):
        # This spelling may be a tag that is newer than the build.
        tags += (name,)
    return ConceptFilter(field, name, concept, tags, hierarchy.get_ancestors(concept))
