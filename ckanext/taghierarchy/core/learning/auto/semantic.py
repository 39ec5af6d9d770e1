"""Embeddings of concepts, and their nearest neighbors."""

import numpy as np
from scipy import sparse

from ...arrays.sparse import binarize_matrix, count_column_entries
from ...corpus.embeddings import normalize_vectors
from .usage import TagUsage

#: The number of nearest neighbors kept for each concept.
NEIGHBOR_COUNT = 12
#: Neighbors are searched among this many of the most used concepts, so the cost stays linear.
MAX_INDEXED_CONCEPTS = 4000
#: Concepts whose neighbors are searched at a time, which bounds temporary memory.
SEARCH_BATCH_SIZE = 1000
#: Pseudo-count of zero vectors in the mean that is subtracted, so that a few tags keep their own.
CENTERING_PRIOR_COUNT = 50


class ConceptEmbeddings:
    """Built from unit or zero `vectors` of shape (concepts, dimension)."""

    def __init__(
        self, vectors: np.ndarray, usage: TagUsage, lexical_relations: sparse.csr_array
    ) -> None:
        mean = vectors.sum(axis=0) / np.float32(len(vectors) + CENTERING_PRIOR_COUNT)
        #: Centered, so that what all of a site's tags have in common does not make two similar.
        self.vectors = normalize_vectors(vectors - mean) * vectors.any(axis=1, keepdims=True)
        #: Shape (concepts,): the cosine with the mean, which is high for a general word.
        self.centrality = vectors @ normalize_vectors(mean[None])[0]
        other_tags = usage.shared_tag_sets - sparse.diags(usage.tag_set_counts, dtype=np.float32)
        #: The direction of the concepts that each one co-occurs with.
        self.context_vectors = normalize_vectors(other_tags @ self.vectors)
        compounds = binarize_matrix(lexical_relations.T)
        #: The direction of each concept together with those that include it lexically.
        self.family_vectors = normalize_vectors(compounds @ self.vectors + self.vectors)

        indexed = np.argsort(-usage.tag_set_counts, kind="stable")[:MAX_INDEXED_CONCEPTS]
        neighbors, cosines = _find_nearest_neighbors(self.vectors, indexed)
        rows, ranks = (cosines > 0).nonzero()
        entries = ranks + 1, (rows, neighbors[rows, ranks])
        #: Shape (concepts, concepts): the column's rank, from 1, among the row's neighbors.
        self.neighbor_ranks = sparse.csr_array(entries, usage.shared_tag_sets.shape)
        #: Shape (concepts,): the mean cosine with the nearest neighbors.
        self.density = cosines.clip(0).sum(axis=1) / NEIGHBOR_COUNT
        #: Shape (concepts,): how often the concept is a neighbor, where 1 is average.
        self.hubness = count_column_entries(self.neighbor_ranks[indexed]) / NEIGHBOR_COUNT


def _find_nearest_neighbors(
    vectors: np.ndarray, indexed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the other `indexed` rows nearest to each row, and their descending cosines."""
    count, indexed_vectors = min(NEIGHBOR_COUNT, len(indexed)), vectors[indexed]
    neighbors = np.zeros((len(vectors), count), np.int32)
    cosines = np.zeros((len(vectors), count), np.float32)
    for start in range(0, len(vectors), SEARCH_BATCH_SIZE):
        rows = np.arange(start, min(start + SEARCH_BATCH_SIZE, len(vectors)))
        products = vectors[rows] @ indexed_vectors.T
        products[rows[:, None] == indexed] = -1
        columns = products.argpartition(-count, axis=1)[:, -count:]
        nearest = np.take_along_axis(products, columns, axis=1)
        order = np.lexsort((columns, -nearest))
        neighbors[rows] = indexed[np.take_along_axis(columns, order, axis=1)]
        cosines[rows] = np.take_along_axis(nearest, order, axis=1)
    return neighbors, cosines
