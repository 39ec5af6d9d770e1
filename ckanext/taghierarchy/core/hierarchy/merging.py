"""Partition keys into concepts: by rules first, then by learned merges."""

from collections import defaultdict
from collections.abc import Iterable

from networkx.utils import UnionFind

from .build import DEFAULT_MIN_CONFIDENCE, Build, Merge
from .graphs import has_path
from .resolver import KeyPair, RuleResolver


class Partition:
    """A union-find structure that refuses to join groups that rules separate or link."""

    def __init__(self, rule_links: Iterable[KeyPair]) -> None:
        self._groups = UnionFind()
        # By a group's representative: keys, each of which stands for its current group.
        self._separated: dict[str, list[str]] = defaultdict(list)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._parents: dict[str, list[str]] = defaultdict(list)
        for broader, narrower in rule_links:
            self._children[broader].append(narrower)
            self._parents[narrower].append(broader)

    def __getitem__(self, key: str) -> str:
        """Return the representative of the group of `key`."""
        return self._groups[key]

    def separate(self, first: str, second: str) -> None:
        """Prevent later joins of the two keys' groups."""
        self._separated[self[first]].append(second)
        self._separated[self[second]].append(first)

    def can_join(self, first: str, second: str) -> bool:
        a, b = sorted((self[first], self[second]), key=lambda g: len(self._separated.get(g, ())))
        if a == b or any(self[key] == b for key in self._separated.get(a, ())):
            return False
        return not (self._is_above(a, b) or self._is_above(b, a))

    def join(self, first: str, second: str) -> None:
        """Join the two keys' groups, if that is allowed."""
        if not self.can_join(first, second):
            return
        groups = self[first], self[second]
        self._groups.union(first, second)
        for table in self._separated, self._children, self._parents:
            shorter, longer = sorted((table.pop(group, []) for group in groups), key=len)
            if longer:
                longer += shorter
                table[self[first]] = longer

    def _is_above(self, broader: str, narrower: str) -> bool:
        return (
            broader in self._children
            and narrower in self._parents
            and has_path(
                broader,
                narrower,
                lambda group: map(self.__getitem__, self._children.get(group, ())),
                lambda group: map(self.__getitem__, self._parents.get(group, ())),
            )
        )


def partition_keys(build: Build, resolver: RuleResolver) -> tuple[Partition, list[Merge]]:
    """Return the groups of keys, and the learned merges that await review."""
    partition = Partition(pair for _, pair in resolver.iter_pairs("link"))
    for kind, pair in resolver.iter_pairs("merge", "separate"):
        (partition.join if kind == "merge" else partition.separate)(*pair)

    topics = build.relations.topics
    for index, topic in enumerate(topics):
        # Only a rule can merge two topics.
        for other in topics[:index]:
            partition.separate(topic.key, other.key)
    for pair in build.iter_merged_keys():
        partition.join(*pair)
    return partition, [
        merge
        for merge in sorted(build.relations.merges, key=lambda merge: -merge.confidence)
        if merge.confidence < DEFAULT_MIN_CONFIDENCE and partition.can_join(*merge[:2])
    ]
