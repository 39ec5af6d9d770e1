"""The level under a topic: nest its minor children under its main subjects."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...arrays.sparse import binarize_matrix
from .concepts import compute_transitive_closure

#: A concept whose name is this close to a keyword of its topic is a recognizable subject.
MIN_SUBJECT_COSINE = 0.55
#: Only the largest children of a topic, with at least `MIN_HEAD_SIZE` datasets, get children.
MAX_HEAD_COUNT = 60
MIN_HEAD_SIZE = 3
#: A concept that is no subject may go under a subject that has this fraction of its size.
MIN_HEAD_SIZE_RATIO = 0.4
#: The affinity of a pair is the child's containment plus this multiple of their names' cosine.
COSINE_WEIGHT = 1.5
#: The affinity at which a subject, and any other concept, is nested.
MIN_SUBJECT_AFFINITY = 1.15
MIN_AFFINITY = 0.75
#: What the affinity loses if the head is no subject. A subject never goes under such a head.
OPAQUE_HEAD_PENALTY = 0.35
#: What a concept needs instead if its placement in the topic is uncertain.
MIN_UNCERTAIN_CONTAINMENT = 0.7
MIN_UNCERTAIN_AFFINITY = 0.7
#: That affinity rises by this, divided by the concept's size.
RARITY_PENALTY = 0.6
#: The confidence is 0.5 plus half the affinity's excess, up to this.
MAX_CONFIDENCE = 0.9
#: Nesting enlarges branches, which may then contain further children.
PASS_COUNT = 2


class Nesting(NamedTuple):
    head: int
    child: int
    confidence: float
    #: The child's datasets that the head's branch has, and all of the child's.
    shared_count: int
    child_count: int


class TopicChildren(NamedTuple):
    """The children of one topic, with a row for each."""

    #: Shape (children,): the concept indices.
    concepts: np.ndarray
    #: Shape (children, datasets): 1 for each dataset of the child's branch.
    branches: sparse.csr_array
    #: Shape (children, dimension): the unit vector of the name.
    vectors: np.ndarray
    is_subject: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return np.diff(self.branches.indptr)


def nest_children(children: TopicChildren) -> tuple[list[Nesting], TopicChildren]:
    """Return an acyclic set of links between concepts, and the children that remain."""
    nestings = []
    for _ in range(PASS_COUNT):
        found = list(_find_nestings(children))
        links = np.array([nesting[:2] for nesting in found], np.intp).reshape(-1, 2)
        concepts = children.concepts.tolist()
        nestings += [n._replace(head=concepts[n.head], child=concepts[n.child]) for n in found]
        roots = np.setdiff1d(np.arange(len(concepts)), links[:, 1])
        closure = compute_transitive_closure(links, len(concepts))
        children = TopicChildren(
            children.concepts[roots],
            binarize_matrix(closure[roots] @ children.branches),
            children.vectors[roots],
            children.is_subject[roots],
        )
    return nestings, children


def attach_uncertain(candidates: TopicChildren, children: TopicChildren) -> Iterator[Nesting]:
    """Yield a link to each of `candidates` that lies within a subject among `children`."""
    heads = _rank_children(children)[:MAX_HEAD_COUNT]
    heads = heads[children.is_subject[heads] & (children.sizes[heads] >= MIN_HEAD_SIZE)]
    shared_counts, affinities = _compute_affinities(candidates, children, heads)
    affinities[shared_counts < MIN_UNCERTAIN_CONTAINMENT * candidates.sizes[:, None]] = -np.inf
    margins = affinities - MIN_UNCERTAIN_AFFINITY - RARITY_PENALTY / candidates.sizes[:, None]
    for nesting in _select_nestings(heads, margins, shared_counts, candidates.sizes):
        head, child = children.concepts[nesting.head], candidates.concepts[nesting.child]
        yield nesting._replace(head=int(head), child=int(child))


def _find_nestings(children: TopicChildren) -> Iterator[Nesting]:
    """Yield the best head of each child, by row. A head always precedes its child in rank."""
    order, is_subject = _rank_children(children), children.is_subject
    heads = order[children.sizes[order] >= MIN_HEAD_SIZE][:MAX_HEAD_COUNT]
    shared_counts, affinities = _compute_affinities(children, children, heads)
    affinities[:, ~is_subject[heads]] -= np.where(is_subject, np.inf, OPAQUE_HEAD_PENALTY)[:, None]
    ranks = order.argsort()
    affinities[ranks[:, None] <= ranks[heads]] = -np.inf
    margins = affinities - np.where(is_subject, MIN_SUBJECT_AFFINITY, MIN_AFFINITY)[:, None]
    return _select_nestings(heads, margins, shared_counts, children.sizes)


def _rank_children(children: TopicChildren) -> np.ndarray:
    priorities = children.sizes * np.where(children.is_subject, 1, MIN_HEAD_SIZE_RATIO)
    return np.argsort(-priorities, kind="stable")


def _compute_affinities(
    candidates: TopicChildren, children: TopicChildren, heads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the shared dataset counts and the affinities, of shape (candidates, heads)."""
    shared_counts = (candidates.branches @ children.branches[heads].T).toarray().astype(int)
    cosines = candidates.vectors @ children.vectors[heads].T
    return shared_counts, shared_counts / candidates.sizes[:, None] + COSINE_WEIGHT * cosines


def _select_nestings(
    heads: np.ndarray, margins: np.ndarray, shared_counts: np.ndarray, sizes: np.ndarray
) -> Iterator[Nesting]:
    """Yield, for each row of `margins`, the head with the largest one, unless it is negative."""
    for child in np.flatnonzero((margins >= 0).any(axis=1)).tolist():
        best = margins[child].argmax()
        confidence = min(0.5 + float(margins[child, best]) / 2, MAX_CONFIDENCE)
        counts = int(shared_counts[child, best]), int(sizes[child])
        yield Nesting(int(heads[best]), child, confidence, *counts)
