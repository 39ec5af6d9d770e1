"""Express a topic assignment as links and merges, and carry those over to a later build."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import regex
from scipy import sparse
from scipy.special import expit, logit

from ...arrays.sparse import binarize_matrix
from ...hierarchy.build import DEFAULT_MIN_CONFIDENCE, LearnedRelations, Link, Merge
from ...hierarchy.reasons import Reason
from ...hierarchy.topic import Topic
from .concepts import ConceptIndex, compute_transitive_closure
from .placement import TopicAssignment
from .scoring import DEMOTED_CONFIDENCE, MIN_DECISIVE_COSINE, PlacementScores
from .subtopics import MIN_SUBJECT_COSINE, Nesting, TopicChildren, attach_uncertain, nest_children

#: A placement with a lower confidence is not proposed for review.
MIN_PENDING_CONFIDENCE = 0.35
#: A concept with a lower confidence in a topic is not nested under the topic's subjects either.
MIN_NESTING_CONFIDENCE = 0.22
#: A child that fits under no subject is more often wrong. Unless its name is a keyword, its
#: log-odds fall by this, divided by its size.
ISOLATION_PENALTY = 1.5
#: The confidence that a tag which is a topic's name or synonym means the topic.
LABEL_CONFIDENCE = 0.95
#: A name is opaque if it is a code, or if its cosine with every keyword is below this.
MIN_RELATED_COSINE = 0.45
#: An opaque name is not listed under a topic that has this share of its datasets without it.
MIN_REDUNDANT_SHARE = 0.6

#: An abbreviation or an identifier, which tells a visitor nothing.
_CODE = regex.compile(r"\W*(?:[A-Za-z]{1,4}|[A-Z]+|[A-Za-z]*\d[A-Za-z\d]*)\W*")

_REASON_KINDS = {
    *("topic_datasets", "topic_name", "topic_retained", "other_topic"),
    *("subtopic_datasets", "subtopic_name"),
}


@dataclass(frozen=True)
class TopicRelations:
    """The relations of one assignment."""

    index: ConceptIndex
    topics: Sequence[Topic]
    scores: PlacementScores
    assignment: TopicAssignment
    #: Shape (concepts, dimension): the unit vector of each concept's name.
    vectors: np.ndarray

    def iter_topic_links(self, topic: int) -> Iterator[Link]:
        """Yield the links from `topic` to its children, pending ones too, and those among them."""
        nestings, children = self._nest_concepts(topic)
        keys = self.index.keys
        for nesting in nestings:
            confidence = _truncate_confidence(nesting.confidence)
            yield Link(
                keys[nesting.head], keys[nesting.child], confidence, _explain_nesting(nesting)
            )
        confidences = self.scores.confidences[:, topic].copy()
        is_linked = self.assignment.is_child[:, topic] & (confidences >= DEFAULT_MIN_CONFIDENCE)
        is_linked |= ~self.assignment.is_placed & (confidences >= MIN_PENDING_CONFIDENCE)
        is_decisive = self.scores.name_similarities[children.concepts, topic] >= MIN_DECISIVE_COSINE
        penalties = ISOLATION_PENALTY / children.sizes * ~is_decisive
        confidences[children.concepts] = expit(logit(confidences[children.concepts]) - penalties)
        confidences[self._find_redundant_children(topic, children)] = DEMOTED_CONFIDENCE
        for concept in np.flatnonzero(is_linked).tolist():
            confidence = _truncate_confidence(confidences[concept])
            yield Link(
                self.topics[topic].key,
                keys[concept],
                confidence,
                self._explain_placement(concept, topic),
            )

    @cached_property
    def _closure(self) -> sparse.csr_array:
        return compute_transitive_closure(self.assignment.links, len(self.index))

    @cached_property
    def _has_placed_branch(self) -> np.ndarray:
        return self._closure @ self.assignment.is_placed > 0

    def _nest_concepts(self, topic: int) -> tuple[list[Nesting], TopicChildren]:
        """Return the links below `topic`, and its remaining children."""
        children = self._select_concepts(topic, self.assignment.is_child[:, topic])
        nestings, remaining = nest_children(children)
        is_candidate = self.scores.confidences[:, topic] >= MIN_NESTING_CONFIDENCE
        is_candidate &= ~self._has_placed_branch
        nestings += attach_uncertain(self._select_concepts(topic, is_candidate), children)
        return nestings, remaining

    def _select_concepts(self, topic: int, mask: np.ndarray) -> TopicChildren:
        concepts = np.flatnonzero(mask)
        branches = binarize_matrix(self._closure[concepts] @ self.index.dataset_matrix)
        is_subject = self.scores.name_similarities[concepts, topic] >= MIN_SUBJECT_COSINE
        return TopicChildren(concepts, branches, self.vectors[concepts], is_subject)

    def _find_redundant_children(self, topic: int, children: TopicChildren) -> np.ndarray:
        """Return the children with opaque names whose datasets `topic` has without them."""
        tags = (self.index.concepts[concept].tags for concept in children.concepts.tolist())
        is_opaque = np.array([all(map(_CODE.fullmatch, each)) for each in tags], bool)
        is_opaque &= ~children.is_subject
        is_opaque |= self.scores.name_similarities[children.concepts, topic] < MIN_RELATED_COSINE
        own_tags = self.assignment.is_label[:, topic] @ self.index.dataset_matrix
        is_covered = own_tags + ~is_opaque @ children.branches > 0
        shares = children.branches @ is_covered / np.diff(children.branches.indptr)
        return children.concepts[is_opaque & (shares >= MIN_REDUNDANT_SHARE)]

    def _explain_placement(self, concept: int, topic: int) -> Reason:
        is_subject = self.scores.name_similarities[concept, topic] >= MIN_SUBJECT_COSINE
        count = round(float(self.scores.dataset_counts[concept, topic]))
        numbers = count, self.index.concepts[concept].dataset_count
        return Reason("topic_name" if is_subject else "topic_datasets", numbers)

    def iter_conflicts(self, links: Sequence[Link]) -> Iterator[Link]:
        """Yield a pending copy of each of `links` that the assignment does not apply."""
        applied = {*map(tuple, self.assignment.links.tolist())}
        conflicts = {*map(tuple, self.index.links.tolist())} - applied
        find = self.index.index_by_key.get
        for link in links:
            if (find(link.broader), find(link.narrower)) in conflicts:
                yield Link(link.broader, link.narrower, DEMOTED_CONFIDENCE, Reason("other_topic"))


def make_label_merge(topic: Topic, key: str) -> Merge:
    return Merge(topic.key, key, LABEL_CONFIDENCE, Reason("topic_label"))


def _iter_full_name_merges(merges: Iterable[Merge]) -> Iterator[Merge]:
    """Restate each merge of initials with a phrase, so that the phrase names the concept."""
    for merge in merges:
        if merge.reason.kind == "initials" and merge.confidence >= DEFAULT_MIN_CONFIDENCE:
            yield merge._replace(reason=Reason("full_name"))


def extend_relations(learned: LearnedRelations, added: LearnedRelations) -> LearnedRelations:
    """Return `learned` with the topics, merges and links of `added`, which replace equal pairs."""
    links = {link[:2]: link for link in (*learned.links, *added.links)}
    merges = (*learned.merges, *_iter_full_name_merges(learned.merges), *added.merges)
    distinct_merges = [*{merge[:2]: merge for merge in merges}.values()]
    return replace(learned, links=[*links.values()], merges=distinct_merges, topics=added.topics)


def extract_topic_relations(previous: LearnedRelations, keys: Set[str]) -> LearnedRelations:
    """Return the topics of `previous`, and its topic relations among the remaining `keys`.

    The reasons lose their figures, which count datasets that may since have become private.
    """
    topic_keys = {topic.key for topic in previous.topics}
    keys = keys | topic_keys
    links = [
        link._replace(reason=Reason("topic_retained")) if link.reason.numbers else link
        for link in previous.links
        if link.reason.kind in _REASON_KINDS and link.broader in keys and link.narrower in keys
    ]
    merges = [m for m in previous.merges if m.first in topic_keys and m.second in keys]
    return LearnedRelations(links, merges, topics=previous.topics)


def _explain_nesting(nesting: Nesting) -> Reason:
    if 2 * nesting.shared_count >= nesting.child_count:
        return Reason("subtopic_datasets", (nesting.shared_count, nesting.child_count))
    return Reason("subtopic_name")


def _truncate_confidence(confidence: float) -> float:
    """Round down to three decimals, so that no pending link reaches the threshold."""
    return int(confidence * 1000) / 1000
