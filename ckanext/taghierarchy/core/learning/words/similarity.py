"""The tags whose meaning is similar to each dictionary word's, by embeddings."""

from collections.abc import Sequence

import numpy as np

from ...corpus.embeddings import CorpusEmbeddings, normalize_vectors
from ...hierarchy.word_index import WordTable
from ...text.normalizer import make_search_key
from .targets import Targets

#: A score is the weighted mean of the cosines with the tag and with its datasets' centroid.
#: The centroid disambiguates, and rejects acronyms whose letters resemble the word.
CENTROID_WEIGHT = 0.4
#: Added to a score for each factor of e in the concept's dataset count.
POPULARITY_WEIGHT = 0.02
MIN_SCORE = 0.42
#: Words scored at a time, which bounds temporary memory.
BATCH_SIZE = 2_000


def index_dictionary_words(
    words: Sequence[str], targets: Targets, embeddings: CorpusEmbeddings | None
) -> WordTable:
    """Return a row for each of `words`. It is empty if no tag is similar."""
    keys = [*map(make_search_key, words)]
    if embeddings is None:
        return WordTable.from_words(keys)
    tag_vectors = _embed_targets(targets, embeddings)
    dataset_counts = targets.concept_datasets.sum(axis=1)[targets.concepts]
    bonuses = POPULARITY_WEIGHT * np.log(np.maximum(dataset_counts, 1))
    word_vectors = embeddings.model.embed_words(words)
    batches = []
    for start in range(0, len(words), BATCH_SIZE):
        scores = normalize_vectors(word_vectors[start : start + BATCH_SIZE]) @ tag_vectors.T
        rows, columns = np.divmod(np.flatnonzero(scores >= MIN_SCORE - bonuses), scores.shape[1])
        batches.append(
            (start + rows, targets.tags[columns], scores[rows, columns] + bonuses[columns])
        )
    return WordTable.from_pairs(keys, *map(np.concatenate, zip(*batches, strict=True)))


def _embed_targets(targets: Targets, embeddings: CorpusEmbeddings) -> np.ndarray:
    """Return shape (target tags, dimension)."""
    centroids = normalize_vectors(
        targets.concept_datasets @ embeddings.embed_datasets(targets.rows)
    )
    names = embeddings.tag_vectors[targets.tags]
    return (1 - CENTROID_WEIGHT) * names + CENTROID_WEIGHT * centroids[targets.concepts]
