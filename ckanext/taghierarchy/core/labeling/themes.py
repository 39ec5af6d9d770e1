"""Themes: communities of roots whose datasets use the same words."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
from scipy import sparse

from ..arrays.dense import compute_idf
from ..arrays.sparse import make_incidence_matrix, normalize_rows
from ..hierarchy.concepts import Concept
from .branches import MAX_BRANCH_DOCUMENTS, BranchLabeler, sample_evenly
from .index import PositionalIndex

MAX_THEMES = 20
#: Communities are detected among this many of the largest branches. Others join the nearest.
MAX_SEED_CONCEPTS = 500
NEIGHBOR_COUNT = 8
#: Above 1, the Louvain method prefers smaller communities.
LOUVAIN_RESOLUTION = 1.5


def find_themes(labeler: BranchLabeler, sizes: Mapping[Concept, int]) -> list[list[Concept]]:
    """Cluster the roots in `sizes`, which maps each to the size of its branch."""
    roots = sorted(sizes, key=lambda concept: -sizes[concept])
    if not roots:
        return []
    samples = [sample_evenly(labeler.get_documents(root), MAX_BRANCH_DOCUMENTS) for root in roots]
    rows = np.arange(len(roots)).repeat(list(map(len, samples)))
    shape = len(roots), labeler.index.size
    clusters = _cluster_concepts(
        make_incidence_matrix(rows, np.concatenate(samples), shape),
        _make_document_vectors(labeler.index),
        np.array([sizes[root] for root in roots]),
    )
    return [[roots[index] for index in cluster] for cluster in clusters]


def _make_document_vectors(index: PositionalIndex) -> sparse.csr_array:
    """Return unit IDF vectors, of shape (documents, words), over words in two or more documents."""
    weights = compute_idf(index.frequencies, index.size) * (index.frequencies > 1)
    return normalize_rows(index.incidence @ sparse.diags(weights.astype(np.float32)))


def _cluster_concepts(
    concept_documents: sparse.csr_array, document_vectors: sparse.csr_array, sizes: np.ndarray
) -> list[np.ndarray]:
    """Return the rows of `concept_documents`, of shape (concepts, documents), in each theme."""
    seeds = normalize_rows(concept_documents[:MAX_SEED_CONCEPTS] @ document_vectors)
    communities = _detect_communities((seeds @ seeds.T).toarray(), sizes[:MAX_SEED_CONCEPTS])
    if sum(len(members) > 1 for members in communities) < 2:
        return []
    themes = np.arange(len(communities)).repeat(list(map(len, communities)))
    members = np.concatenate(communities)
    membership = make_incidence_matrix(themes, members, (len(communities), seeds.shape[0]))
    centroids = normalize_rows(membership @ seeds)

    similarities = concept_documents @ (document_vectors @ centroids.T.toarray())
    assignments = np.where(similarities.any(axis=1), similarities.argmax(axis=1), -1)
    assignments[members] = themes
    return [np.flatnonzero(assignments == theme) for theme in range(len(communities))]


def _detect_communities(cosines: np.ndarray, sizes: np.ndarray) -> list[list[int]]:
    """Return the largest Louvain communities of the nearest-neighbor graph of `cosines`.

    A node's edge weights sum to its entry in `sizes`. Otherwise the few large branches, which all
    resemble the whole site, would form one community.
    """
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, : NEIGHBOR_COUNT + 1]
    weights = np.take_along_axis(cosines, nearest, axis=1).astype(float) ** 2
    rows, ranks = weights.nonzero()
    scaled = weights[rows, ranks] * sizes[rows] / weights.sum(axis=1)[rows]
    directed = sparse.csr_array((scaled, (rows, nearest[rows, ranks])), cosines.shape)
    # The nodes are integers, whose order in a set does not depend on PYTHONHASHSEED.
    graph = nx.from_scipy_sparse_array((directed + directed.T) - sparse.diags(directed.diagonal()))
    communities = nx.community.louvain_communities(graph, resolution=LOUVAIN_RESOLUTION, seed=0)

    ranked = sorted(map(sorted, communities), key=lambda members: (-sizes[members].sum(), members))
    min_singleton_size = sizes.sum() / MAX_THEMES
    return [m for m in ranked if len(m) > 1 or sizes[m[0]] > min_singleton_size][:MAX_THEMES]
