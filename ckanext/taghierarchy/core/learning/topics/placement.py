"""Assign concepts to topics, top-down, and find the learned links that contradict that."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from ...hierarchy.build import DEFAULT_MIN_CONFIDENCE
from ...hierarchy.topic import TopicDefinition
from ...text.lexicon import LINKING_WORDS
from ...text.normalizer import fold_text, make_search_key
from ...text.stemmer import stem_word
from .concepts import ConceptIndex
from .scoring import PlacementScores

#: A link is not applied if it would put a concept in a topic for which its purity is below this.
MIN_INHERITED_PURITY = 0.2
#: A synonym of a topic becomes the topic's tag if its placement has this confidence.
MIN_LABEL_CONFIDENCE = 0.3


class TopicAssignment(NamedTuple):
    #: Shape (concepts, topics): whether the concept is in the topic's branch.
    is_member: np.ndarray
    #: The same shape: whether it is so without a parent other than the topic.
    is_child: np.ndarray
    #: The same shape: whether the concept is merged into the topic.
    is_label: np.ndarray
    #: Shape (links, 2): the broader and the narrower concept of each link that stays applied.
    links: np.ndarray
    #: Shape (concepts,): whether the concept is in the branch of any topic.
    is_placed: np.ndarray


def match_topic_labels(
    index: ConceptIndex, definitions: Sequence[TopicDefinition], scores: PlacementScores
) -> dict[int, int]:
    """Return the topic of each concept that has a tag which means that topic.

    A synonym counts only if the concept's datasets agree, since it may have another sense.
    """
    topic_by_label: dict[str, int] = {}
    for topic, definition in enumerate(definitions):
        for label in definition.get_labels():
            topic_by_label.setdefault(_normalize_label(label), topic)
    topic_by_concept = {}
    for key, concept in index.index_by_key.items():
        match = topic_by_label.get(_normalize_label(key))
        if match is not None and scores.confidences[concept, match] >= MIN_LABEL_CONFIDENCE:
            topic_by_concept[concept] = match
    # On assembly, a tag that spells a topic's name always joins it.
    for topic, definition in enumerate(definitions):
        if (key := fold_text(definition.topic.name)) in index.index_by_key:
            topic_by_concept[index.index_by_key[key]] = topic
    return topic_by_concept


def _normalize_label(label: str) -> str:
    words = make_search_key(label).replace("&", " ").replace(",", " ").split()
    return " ".join(stem_word(word) for word in words if word not in LINKING_WORDS)


def assign_topics(
    index: ConceptIndex, scores: PlacementScores, topic_by_concept: dict[int, int]
) -> TopicAssignment:
    """Place each concept. `topic_by_concept` has the concepts that are merged into a topic."""
    is_child = scores.confidences >= DEFAULT_MIN_CONFIDENCE
    is_child[list(topic_by_concept)] = False
    is_label = np.zeros_like(is_child)
    is_label[list(topic_by_concept), list(topic_by_concept.values())] = True
    is_member = is_child | is_label
    is_incompatible = (scores.purities < MIN_INHERITED_PURITY) & ~is_member
    parents: dict[int, list[int]] = {}
    for parent, child in index.links.tolist():
        if child not in topic_by_concept:
            parents.setdefault(child, []).append(parent)
    links = []
    for child in TopologicalSorter(parents).static_order():
        for parent in parents.get(child, ()):
            if (is_member[parent] & is_incompatible[child]).any():
                continue
            if parent in topic_by_concept:
                is_child[child] |= is_member[parent] & ~is_member[child]
            else:
                is_child[child] &= ~is_member[parent]
            is_member[child] |= is_member[parent]
            links.append((parent, child))
    link_array = np.array(links, np.intp).reshape(-1, 2)
    return TopicAssignment(is_member, is_child, is_label, link_array, is_member.any(axis=1))
