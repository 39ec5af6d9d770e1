"""Nearest-keyword classification of words and tags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex
from scipy.special import softmax

from ...corpus.embeddings import EmbeddingModel, normalize_vectors
from ...hierarchy.topic import TopicDefinition
from ...text.lexicon import GRAMMARS
from .scheme import StandardScheme

#: A word whose cosine with every keyword of a topic is below this is no evidence for the topic.
MIN_KEYWORD_COSINE = 0.3
#: The inverse temperature with which topics, and the generic class, compete for a word.
WORD_SHARPNESS = 15
#: A word at least this close to a generic keyword, and closer than to any other, is generic.
MIN_GENERIC_COSINE = 0.8
#: Vectors compared with the keywords at a time, which bounds temporary memory.
BATCH_SIZE = 2048
#: A standard keyword joins a site's topic if their cosine, plus that topic's affinity with the
#: keyword's standard topic, reaches this.
MIN_EXPANSION_SCORE = 0.4
#: The cosines of a label with a standard keyword over which that affinity goes from 0 to 1.
AFFINITY_COSINE_RANGE = (0.4, 0.75)

_LIST_SEPARATOR = regex.compile(
    r"[,/&;+・、·]|\s\L<conjunctions>\s",
    conjunctions={word for grammar in GRAMMARS.values() for word in grammar.conjunctions.split()},
    flags=regex.IGNORECASE,
)


@dataclass(frozen=True)
class KeywordClassifier:
    """Keyword vectors by class. The classes are the topics, then one for generic words."""

    #: For each class, unit vectors of shape (keywords, dimension), with at least one keyword.
    class_vectors: list[np.ndarray]

    def compute_similarities(self, vectors: np.ndarray) -> np.ndarray:
        """Return shape (vectors, classes): the cosine with the nearest keyword of each class."""
        keyword_vectors = np.concatenate(self.class_vectors)
        starts = np.cumsum([0, *map(len, self.class_vectors[:-1])])
        similarities = np.empty((len(vectors), len(starts)), np.float32)
        for start in range(0, len(vectors), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            cosines = normalize_vectors(vectors[batch]) @ keyword_vectors.T
            similarities[batch] = np.maximum.reduceat(cosines, starts, axis=1)
        return similarities


def compute_evidence(similarities: np.ndarray) -> np.ndarray:
    """Map `similarities` of shape (words, topics + 1) to evidence of shape (words, topics).

    Evidence is the cosine above `MIN_KEYWORD_COSINE`, times the topic's share among the classes.
    """
    shares = softmax(WORD_SHARPNESS * similarities, axis=1)
    return ((similarities - MIN_KEYWORD_COSINE).clip(0) * shares)[:, :-1]


def find_generic(similarities: np.ndarray) -> np.ndarray:
    """Return a mask of the rows of `similarities` that are nearest to a generic keyword."""
    return similarities[:, -1] >= similarities[:, :-1].max(axis=1).clip(MIN_GENERIC_COSINE)


def make_standard_classifier(scheme: StandardScheme, model: EmbeddingModel) -> KeywordClassifier:
    term_lists = [(*d.synonyms, *d.keywords) for d in scheme.definitions]
    return KeywordClassifier(_embed_term_lists([*term_lists, scheme.generic_keywords], model))


def adapt_classifier(
    standard: KeywordClassifier, definitions: Sequence[TopicDefinition], model: EmbeddingModel
) -> KeywordClassifier:
    """Return a classifier for `definitions`, whose few terms are expanded with `standard`'s.

    Each standard keyword goes to the site's topic that is closest to it and to its standard topic.
    The keywords that go to none form further topics, for the datasets outside the site's scheme.
    """
    term_lists = [*map(_split_labels, definitions), *(d.keywords for d in definitions)]
    vectors = _embed_term_lists(term_lists, model)
    labels, keywords = vectors[: len(definitions)], vectors[len(definitions) :]
    own = KeywordClassifier([np.concatenate(pair) for pair in zip(labels, keywords, strict=True)])
    affinities = np.array([_compute_topic_affinities(standard, label) for label in labels])
    parts, remainders = [[part] for part in own.class_vectors], []
    for topic_affinities, candidates in zip(affinities.T, standard.class_vectors, strict=False):
        scores = own.compute_similarities(candidates) + topic_affinities
        is_assigned = scores.max(axis=1) >= MIN_EXPANSION_SCORE
        for index, part in enumerate(parts):
            part.append(candidates[is_assigned & (scores.argmax(axis=1) == index)])
        if not is_assigned.all():
            remainders.append(candidates[~is_assigned])
    return KeywordClassifier([*map(np.concatenate, parts), *remainders, standard.class_vectors[-1]])


def _split_labels(definition: TopicDefinition) -> tuple[str, ...]:
    """Return the labels of `definition`, and the items of those that are lists."""
    labels = definition.get_labels()
    items = (item for label in labels for item in _LIST_SEPARATOR.split(label) if item.strip())
    return (*dict.fromkeys([*labels, *items]),)


def _compute_topic_affinities(standard: KeywordClassifier, labels: np.ndarray) -> np.ndarray:
    """Return shape (standard topics,): from 0 to 1, how well one of `labels` matches each."""
    similarities = standard.compute_similarities(labels)[:, :-1]
    shares = softmax(WORD_SHARPNESS * similarities, axis=1)
    return (shares * np.interp(similarities, AFFINITY_COSINE_RANGE, (0, 1))).max(axis=0)


def _embed_term_lists(term_lists: list[tuple[str, ...]], model: EmbeddingModel) -> list[np.ndarray]:
    """Return a matrix of unit vectors for each of `term_lists`, from one call of `model`."""
    vectors = model.embed_texts([term for terms in term_lists for term in terms])
    return np.split(vectors, np.cumsum([len(terms) for terms in term_lists[:-1]], dtype=int))
