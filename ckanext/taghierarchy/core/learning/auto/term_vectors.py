"""TF-IDF vectors of concepts, which distinguish a subject from a generic word.

"Coal prices" and "coal mines" have similar datasets. "Tax system" and "ticketing system" do not.
"""

import numpy as np
from scipy import sparse

from ...arrays.dense import compute_idf
from ...arrays.sparse import (
    binarize_matrix,
    compute_row_products,
    count_column_entries,
    normalize_rows,
)
from .mentions import TextStatistics
from .usage import TagUsage

#: Added to a mean cosine before its logarithm is taken.
COHERENCE_OFFSET, SPECIFICITY_OFFSET = 0.02, 0.01


class ConceptTermVectors:
    """Each concept as the centroid of its tag sets, over the terms of their text and their tags.

    A concept's *family* is itself and the concepts that include it in `lexical_relations`.
    """

    def __init__(
        self, usage: TagUsage, text: TextStatistics, lexical_relations: sparse.csr_array
    ) -> None:
        documents = _compute_document_vectors(usage, text)
        self._vectors = normalize_rows(usage.tag_sets.T.tocsr() @ documents)
        families = binarize_matrix(lexical_relations.T + sparse.identity(usage.tag_count))
        self._family_sums, self._family_sizes = families @ self._vectors, np.diff(families.indptr)
        #: Shape (concepts,): the similarity within each family. 0 is average, or unknown.
        self.coherence = _compute_cohesion(self._family_sums, self._family_sizes, COHERENCE_OFFSET)
        occurrences = text.tagged_or_mentioned.T.tocsr()
        #: Shape (concepts,): the same measure over the tag sets that have or mention the concept.
        self.specificity = _compute_cohesion(
            occurrences @ documents, np.diff(occurrences.indptr), SPECIFICITY_OFFSET
        )

    def compute_sibling_similarity(self, broader: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Return the mean cosine of ``members[i]`` with the rest of ``broader[i]``'s family."""
        totals = compute_row_products(self._family_sums, broader, self._vectors, members)
        return ((totals - 1) / (self._family_sizes[broader] - 1)).clip(0)


def _compute_document_vectors(usage: TagUsage, text: TextStatistics) -> sparse.csr_array:
    """Return unit vectors of shape (tag sets, terms + concepts), without columns used once."""
    matrix = sparse.csr_array(sparse.hstack([text.make_term_matrix(), usage.tag_sets]))
    frequencies = count_column_entries(matrix)
    idf = compute_idf(frequencies + 1, usage.tag_set_count + 1) * (frequencies > 1)
    return normalize_rows(matrix @ sparse.diags(idf.astype(np.float32)))


def _compute_cohesion(sums: sparse.csr_array, sizes: np.ndarray, offset: float) -> np.ndarray:
    """Return the centered log of the mean pairwise cosine in each group, shrunk for small groups.

    A group is given by the sum of its unit vectors and by its size.
    """
    cosines = (sums.power(2).sum(axis=1) - sizes).clip(0) / (sizes * (sizes - 1)).clip(1)
    logs, shrinkage = np.log(cosines + offset), (sizes - 1).clip(0) / (sizes + 1)
    return shrinkage * (logs - (np.average(logs, weights=shrinkage) if shrinkage.any() else 0))
