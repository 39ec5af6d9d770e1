"""The hierarchy: a directed acyclic graph of concepts, with the rules applied."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..text.normalizer import fold_text
from .build import Build, Link, Merge
from .graphs import has_path
from .rules import Rule
from .topic import Topic

#: A learned theme is titled by this many of its largest concepts.
THEME_TITLE_LENGTH = 3


@dataclass(eq=False, slots=True)
class Concept:
    """A node. Its edges are in the `Hierarchy`, so that the objects form no reference cycle."""

    #: Unique in the hierarchy.
    name: str
    #: The most used first. Empty for a grouping concept, and for a topic that no tag means.
    tags: tuple[str, ...]
    #: The number of datasets that had one of `tags` at build time.
    dataset_count: int
    is_named_by_rule: bool = False
    is_boilerplate: bool = False
    labels: tuple[str, ...] = ()
    topic: Topic | None = None
    #: For a grouping concept, the name under which it was created.
    grouping_name: str = ""

    @property
    def reference(self) -> str:
        """A name that addresses this concept in rules and URLs, and survives renaming."""
        if self.topic:
            return self.topic.reference
        return self.tags[0] if self.tags else self.grouping_name

    def get_local_name(self, locale: str) -> str:
        """Return a topic's name for `locale`, unless a rule renamed it. Otherwise return `name`."""
        return (
            self.topic.get_name(locale) if self.topic and not self.is_named_by_rule else self.name
        )


class SkippedRule(NamedTuple):
    """A rule that could not be applied to the build, and the cause."""

    rule: Rule
    error: InputError


#: Adjacent concepts, the most used first, each with the link to it.
Neighbors = Mapping[Concept, Link]
_NO_NEIGHBORS: Neighbors = MappingProxyType({})


@dataclass(eq=False)
class Hierarchy:
    """Immutable once assembled, so threads share it and its caches."""

    build: Build
    #: The most used first.
    concepts: list[Concept]
    #: Adjacency maps. A concept without such neighbors has no entry.
    parents: Mapping[Concept, Neighbors] = field(default_factory=dict)
    children: Mapping[Concept, Neighbors] = field(default_factory=dict)
    #: Learned links and merges that await review and are not applied.
    pending_links: list[Link] = field(default_factory=list)
    pending_merges: list[Merge] = field(default_factory=list)
    #: Tags of the build that are hidden, or excluded by a rule.
    excluded_tags: frozenset[str] = frozenset()
    #: By folded name: the ids and names of topics, and the names that rules give or gave.
    aliases: Mapping[str, Concept] = field(default_factory=dict)
    skipped_rules: list[SkippedRule] = field(default_factory=list)
    _ancestors: dict[Concept, tuple[Concept, ...]] = field(default_factory=dict, init=False)

    def find_concept(self, name: str) -> Concept | None:
        """Return the concept that has this tag, name or topic id, in any width, case or spacing."""
        return self.concept_by_tag.get(name) or self._concept_by_folded_name.get(fold_text(name))

    def has_name(self, name: str) -> bool:
        """Return whether `name` is a concept's name, or a tag of the build, excluded or not."""
        return fold_text(name) in self.build.spellings or self.find_concept(name) is not None

    def get_parents(self, concept: Concept) -> Neighbors:
        return self.parents.get(concept, _NO_NEIGHBORS)

    def get_children(self, concept: Concept) -> Neighbors:
        return self.children.get(concept, _NO_NEIGHBORS)

    def is_linked(self, concept: Concept) -> bool:
        return concept in self.parents or concept in self.children

    def is_in_branch(self, concept: Concept, ancestor: Concept) -> bool:
        """Return whether `concept` is `ancestor` or one of its descendants."""
        return has_path(ancestor, concept, self.get_children, self.get_parents)

    def get_ancestors(self, concept: Concept) -> tuple[Concept, ...]:
        """Return all broader concepts in breadth-first order. The result is cached."""
        if concept not in self.parents:
            return ()
        if concept not in self._ancestors:
            self._ancestors[concept] = tuple(traverse_breadth_first([concept], self.get_parents))
        return self._ancestors[concept]

    def get_descendants(self, concept: Concept) -> list[Concept]:
        """Return all narrower concepts in breadth-first order."""
        return traverse_breadth_first([concept], self.get_children)

    def get_primary_ancestors(self, concept: Concept) -> list[Concept]:
        """Return the most used parent of `concept`, that one's, and so on up to a root."""
        path = []
        while parents := self.get_parents(concept):
            concept = next(iter(parents))
            path.append(concept)
        return path

    def get_branch_tags(self, concept: Concept) -> list[str]:
        """Return the tags of `concept`, then those of its descendants."""
        return [tag for member in (concept, *self.get_descendants(concept)) for tag in member.tags]

    def get_links(self) -> list[tuple[Concept, Concept]]:
        """Return every (broader, narrower) pair."""
        return [(parent, child) for child in self.concepts for parent in self.get_parents(child)]

    @cached_property
    def concept_by_tag(self) -> dict[str, Concept]:
        return {tag: concept for concept in self.concepts for tag in concept.tags}

    @cached_property
    def _concept_by_folded_name(self) -> dict[str, Concept]:
        return dict(self.aliases) | {
            folded: self.concept_by_tag[tag]
            for folded, tags in self.build.spellings.items()
            for tag in reversed(tags)
            if tag in self.concept_by_tag
        }

    @cached_property
    def branch_sizes(self) -> dict[Concept, int]:
        """The number of datasets of each concept and its descendants, at build time."""
        sizes = {concept: concept.dataset_count for concept in self.concepts}
        # Bit sets of datasets, built bottom-up and released once the parents have them.
        bit_sets: dict[Concept, int] = {}
        for concept in TopologicalSorter(self.children).static_order():
            if concept not in self.children:
                continue
            leaves = (child for child in self.children[concept] if child not in self.children)
            mask = np.zeros(self.build.dataset_count, dtype=bool)
            mask[self.build.get_rows(t for member in (concept, *leaves) for t in member.tags)] = (
                True
            )
            branch = bit_sets.pop(concept, 0) | int.from_bytes(np.packbits(mask).tobytes(), "big")
            sizes[concept] = branch.bit_count()
            for parent in self.get_parents(concept):
                bit_sets[parent] = bit_sets.get(parent, 0) | branch
        return sizes

    @cached_property
    def roots(self) -> list[Concept]:
        """The concepts without a parent: topics and groupings first, boilerplate last, by size."""
        roots = (concept for concept in self.concepts if concept not in self.parents)
        has_topics = bool(self.topics)

        def get_sort_key(root: Concept) -> tuple[bool, bool, int]:
            is_category = has_topics and bool(root.topic or root.grouping_name)
            return not is_category, root.is_boilerplate, -self.branch_sizes[root]

        return sorted(roots, key=get_sort_key)

    @cached_property
    def topics(self) -> list[Concept]:
        """The topics that have datasets, the largest branch first."""
        topics = [c for c in self.concepts if c.topic and self.branch_sizes[c]]
        return self.sort_by_branch_size(topics)

    def sort_by_branch_size(self, concepts: Iterable[Concept]) -> list[Concept]:
        """Return `concepts` with the largest branch first. Ties keep their order."""
        return sorted(concepts, key=lambda concept: -self.branch_sizes[concept])

    @cached_property
    def themes(self) -> dict[str, list[Concept]]:
        """The children of each topic or, without topics, the roots in each learned theme."""
        if self.topics:
            return {t.name: self.sort_by_branch_size(self.get_children(t)) for t in self.topics}
        theme_indices = {
            self.find_concept(key): index
            for index, keys in enumerate(self.build.themes)
            for key in keys
        }
        themes: list[list[Concept]] = [[] for _ in self.build.themes]
        for root in self.roots:
            if root in theme_indices:
                themes[theme_indices[root]].append(root)
        return {
            ", ".join(concept.name for concept in members[:THEME_TITLE_LENGTH]): members
            for members in themes
            if members
        }

    @cached_property
    def depth(self) -> int:
        """The number of links in the longest path."""
        depths: dict[Concept, int] = {}
        for concept in TopologicalSorter(self.parents).static_order():
            depths[concept] = max((depths[p] + 1 for p in self.get_parents(concept)), default=0)
        return max(depths.values(), default=0)


def traverse_breadth_first(
    sources: Iterable[Concept], get_neighbors: Callable[[Concept], Iterable[Concept]]
) -> list[Concept]:
    """Return each concept that is one or more steps from `sources`, once, the nearest first."""
    reached = list(dict.fromkeys(n for source in sources for n in get_neighbors(source)))
    visited = set(reached)
    for concept in reached:
        unvisited = [neighbor for neighbor in get_neighbors(concept) if neighbor not in visited]
        visited.update(unvisited)
        reached += unvisited
    return reached
