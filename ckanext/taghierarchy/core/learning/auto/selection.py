"""Greedy selection of scored links, with bounds on parents and depth, and no cycle."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from ...hierarchy.build import DEFAULT_MIN_CONFIDENCE, Link, Merge
from ...hierarchy.reasons import Reason
from .candidates import MIN_CONTAINMENT
from .lexical import LexicalRelation
from .pairs import ConceptPairs
from .scoring import MIN_CONFIDENCE
from .statistics import ConceptStatistics

#: The number of links in the longest path.
MAX_DEPTH = 7
#: For each concept: accepted links to parents, and links that await review.
MAX_PARENTS, MAX_PENDING_PARENTS = 3, 2
#: The confidence of a link that would be accepted but for the bounds.
MAX_PENDING_CONFIDENCE = 0.49
CONFIDENCE_DIGITS = 3
#: From this number and fraction of shared datasets, a link's reason is that count.
MIN_REASON_DATASETS, MIN_REASON_CONTAINMENT = 5, 0.8

_REASON_BY_RELATION = {
    LexicalRelation.HEAD: "head",
    LexicalRelation.SUFFIX: "head",
    LexicalRelation.MODIFIER: "wording",
    LexicalRelation.LIST_ITEM: "wording",
    LexicalRelation.ENCLOSING_LIST: "item",
}


def select_links(
    pairs: ConceptPairs, confidences: np.ndarray, excluded: Sequence[Link | Merge]
) -> Iterator[Link]:
    """Accept `pairs` by descending confidence within the bounds. The next best await review.

    Two concepts with an `excluded` relation, such as a merge that awaits review, are not linked.
    """
    keys, graph = pairs.statistics.concepts.keys, _DepthLimitedGraph()
    pending_counts: Counter[int] = Counter()
    for broader, narrower, confidence, shared_count in _rank_pairs(pairs, confidences, excluded):
        is_eligible = confidence >= DEFAULT_MIN_CONFIDENCE
        is_eligible &= len(graph.parents[narrower]) < MAX_PARENTS
        if not (is_eligible and graph.try_add_link(broader, narrower)):
            pending_counts[narrower] += 1
            if pending_counts[narrower] > MAX_PENDING_PARENTS:
                continue
            confidence = min(confidence, MAX_PENDING_CONFIDENCE)
        reason = _explain_link(pairs.statistics, broader, narrower, shared_count)
        yield Link(keys[broader], keys[narrower], confidence, reason)


def _rank_pairs(
    pairs: ConceptPairs, confidences: np.ndarray, excluded: Sequence[Link | Merge]
) -> Iterator[tuple[int, int, float, int]]:
    """Yield (broader, narrower, confidence, shared datasets), once for each unordered pair."""
    confidences = confidences.round(CONFIDENCE_DIGITS)
    order = np.lexsort((pairs.narrower, pairs.broader, -confidences))
    order = order[confidences[order] >= MIN_CONFIDENCE]
    pairs, keys = pairs[order], pairs.statistics.concepts.keys
    seen = {frozenset(relation[:2]) for relation in excluded}
    columns = pairs.broader, pairs.narrower, confidences[order], pairs.shared_datasets.astype(int)
    for row in zip(*(column.tolist() for column in columns), strict=True):
        if (pair := frozenset((keys[row[0]], keys[row[1]]))) not in seen:
            seen.add(pair)
            yield row


def _explain_link(
    statistics: ConceptStatistics, broader: int, narrower: int, shared_count: int
) -> Reason:
    match, keys = statistics.lexical.matches.get((broader, narrower)), statistics.concepts.keys
    count = int(statistics.usage.dataset_counts[narrower])
    if match is None and statistics.embeddings and shared_count < MIN_CONTAINMENT * count:
        vectors = statistics.embeddings.vectors
        return Reason("meaning", (round(float(vectors[broader] @ vectors[narrower]), 2),))
    if match is None or shared_count >= max(MIN_REASON_DATASETS, MIN_REASON_CONTAINMENT * count):
        return Reason("shared", (shared_count, count))
    matches_keys = (match.broader, match.narrower) == (keys[broader], keys[narrower])
    return Reason(_REASON_BY_RELATION[match.relation] if matches_keys else "other_name")


class _DepthLimitedGraph:
    """A directed acyclic graph with no path of more than `MAX_DEPTH` links."""

    def __init__(self) -> None:
        self.parents: dict[int, list[int]] = defaultdict(list)
        self._children: dict[int, list[int]] = defaultdict(list)
        # The length of the longest path to each node, and from it.
        self._depths: dict[int, int] = defaultdict(int)
        self._heights: dict[int, int] = defaultdict(int)

    def try_add_link(self, broader: int, narrower: int) -> bool:
        """Add the link unless it makes a cycle or exceeds `MAX_DEPTH`. Return whether it did."""
        depth, height = self._depths[broader] + 1, self._heights[narrower] + 1
        if depth + height - 1 > MAX_DEPTH or self._is_descendant(broader, narrower):
            return False
        self.parents[narrower].append(broader)
        self._children[broader].append(narrower)
        _propagate_length(narrower, depth, self._depths, self._children)
        _propagate_length(broader, height, self._heights, self.parents)
        return True

    def _is_descendant(self, node: int, ancestor: int) -> bool:
        if self._depths[node] <= self._depths[ancestor]:
            return False
        return any(p == ancestor or self._is_descendant(p, ancestor) for p in self.parents[node])


def _propagate_length(
    node: int, length: int, lengths: dict[int, int], successors: dict[int, list[int]]
) -> None:
    """Raise ``lengths[node]`` to `length`, and update those of its `successors` recursively."""
    if length > lengths[node]:
        lengths[node] = length
        for successor in successors[node]:
            _propagate_length(successor, length + 1, lengths, successors)
