"""Decide which topics a catalogue shows."""

import numpy as np

from .concepts import ConceptIndex
from .datasets import DatasetTopics
from .placement import TopicAssignment

#: A standard topic is shown if it has this many datasets, and this share of the tagged ones.
MIN_TOPIC_SIZE = 3
MIN_TOPIC_SHARE = 0.002
# The standard scheme divides a catalogue if it has this many tagged datasets and topics, and if
# this share of the datasets is in a topic but not in the largest one.
MIN_DATASET_COUNT = 20
MIN_TOPIC_COUNT = 3
MIN_DIVIDED_SHARE = 0.3
#: If the median dataset has less keyword evidence than this, as in a collection of artworks, the
#: topics touch the datasets only in passing, and the second share is required instead.
MIN_MEDIAN_EVIDENCE = 0.3
MIN_WEAKLY_DIVIDED_SHARE = 0.5


def select_nonempty_topics(assignment: TopicAssignment) -> list[int]:
    return np.flatnonzero(assignment.is_member.any(axis=0)).tolist()


def select_standard_topics(
    index: ConceptIndex, assignment: TopicAssignment, datasets: DatasetTopics
) -> list[int]:
    """Return the topics that are large enough, or none if they do not divide the catalogue."""
    is_in_topic = index.find_datasets(assignment.is_member)
    sizes, covered_count = is_in_topic.sum(axis=0), is_in_topic.any(axis=1).sum()
    is_tagged = np.diff(index.corpus.tag_matrix.indptr) > 0
    tagged_count = is_tagged.sum()
    is_weak = np.median(datasets.evidence[is_tagged].max(axis=1)) < MIN_MEDIAN_EVIDENCE
    min_share = MIN_WEAKLY_DIVIDED_SHARE if is_weak else MIN_DIVIDED_SHARE
    selected = np.flatnonzero(sizes >= max(MIN_TOPIC_SIZE, MIN_TOPIC_SHARE * tagged_count))
    is_divided = (
        tagged_count >= MIN_DATASET_COUNT
        and len(selected) >= MIN_TOPIC_COUNT
        and covered_count - sizes.max() >= min_share * tagged_count
    )
    return selected.tolist() if is_divided else []
