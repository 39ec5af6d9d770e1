"""Features from `ConceptEmbeddings`."""

from typing import NamedTuple

import numpy as np

from ....arrays.sparse import get_entries
from ..pairs import ConceptPairs


class EmbeddingFeatures(NamedTuple):
    embedding_similarity: np.ndarray
    #: ``1 / sqrt(rank)`` of the concept among the other's neighbors, or 0 if it is not one.
    broader_neighbor_rank: np.ndarray
    narrower_neighbor_rank: np.ndarray
    broader_density: np.ndarray
    narrower_density: np.ndarray
    broader_log_hubness: np.ndarray
    narrower_log_hubness: np.ndarray
    broader_centrality: np.ndarray
    narrower_centrality: np.ndarray
    #: The cosine of the concept's vector with the other's context vector.
    broader_context_fit: np.ndarray
    narrower_context_fit: np.ndarray
    context_embedding_similarity: np.ndarray
    #: The cosine of the narrower concept's vector with the broader one's family vector.
    family_similarity: np.ndarray


def compute_embedding_features(pairs: ConceptPairs) -> EmbeddingFeatures:
    """Compute the features of `pairs`, whose statistics must have embeddings."""
    embeddings, broader, narrower = pairs.statistics.embeddings, pairs.broader, pairs.narrower
    assert embeddings
    vectors, contexts = embeddings.vectors, embeddings.context_vectors
    rank_scores = embeddings.neighbor_ranks.astype(float).power(-1 / 2)
    density = 3 * (embeddings.density - embeddings.density.mean())
    centrality = 3 * (embeddings.centrality - embeddings.centrality.mean())
    return EmbeddingFeatures(
        embedding_similarity=2 * pairs.compute_cosines(vectors, vectors),
        broader_neighbor_rank=pairs.get_entries(rank_scores),
        narrower_neighbor_rank=get_entries(rank_scores, broader, narrower),
        broader_density=density[broader],
        narrower_density=density[narrower],
        broader_log_hubness=np.log1p(embeddings.hubness[broader]),
        narrower_log_hubness=np.log1p(embeddings.hubness[narrower]),
        broader_centrality=centrality[broader],
        narrower_centrality=centrality[narrower],
        broader_context_fit=2 * pairs.compute_cosines(vectors, contexts),
        narrower_context_fit=2 * pairs.compute_cosines(contexts, vectors),
        context_embedding_similarity=pairs.compute_cosines(contexts, contexts),
        family_similarity=2 * pairs.compute_cosines(embeddings.family_vectors, vectors),
    )
