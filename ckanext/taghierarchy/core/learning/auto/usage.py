"""Occurrence and co-occurrence counts of tags."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from ...arrays.sparse import (
    binarize_matrix,
    compute_ppmi_vectors,
    count_column_entries,
    make_incidence_matrix,
)

#: A dataset with more tags has no tag set: its pairs are uninformative and quadratic in number.
MAX_TAG_SET_SIZE = 120
#: The number of entries kept in each PPMI vector.
MAX_PPMI_ENTRIES = 40


class TagUsage:
    """Counts over a matrix of shape (datasets, tags). A column may also be a concept.

    The unit of observation is the distinct *tag set*, so 200 yearly editions of a dataset with
    the same tags count once.
    """

    def __init__(self, tag_matrix: sparse.csr_array) -> None:
        self.tag_matrix = binarize_matrix(tag_matrix)
        self.tag_count: int = tag_matrix.shape[1]
        #: Shape (tags,): the number of datasets with each tag.
        self.dataset_counts = count_column_entries(self.tag_matrix)
        #: Shape (tag sets,): the row of each tag set's first dataset, and its number of datasets.
        self.first_rows, self.multiplicities = _find_distinct_rows(self.tag_matrix)
        self.tag_set_count = len(self.first_rows)
        #: Shape (tag sets, tags).
        self.tag_sets = self.tag_matrix[self.first_rows]
        #: Shape (tags,): the number of tag sets with each tag.
        self.tag_set_counts = count_column_entries(self.tag_sets)

    def merge_columns(self, group_indices: np.ndarray) -> "TagUsage":
        """Return the usage of groups of tags, where tag i is in group ``group_indices[i]``."""
        shape = self.tag_count, group_indices.max(initial=-1) + 1
        membership = make_incidence_matrix(np.arange(self.tag_count), group_indices, shape)
        return TagUsage(self.tag_matrix @ membership)

    @cached_property
    def shared_tag_sets(self) -> sparse.csr_array:
        """Shape (tags, tags): the number of tag sets with both tags."""
        return self._count_cooccurrences(self.tag_sets)

    @cached_property
    def shared_datasets(self) -> sparse.csr_array:
        """Shape (tags, tags): the number of datasets with both tags."""
        weights = self.multiplicities.astype(np.float32)[:, None]
        return self._count_cooccurrences(sparse.csr_array(self.tag_sets.multiply(weights)))

    @cached_property
    def mean_tag_set_sizes(self) -> np.ndarray:
        """Shape (tags,): the mean size of each tag's tag sets, with add-one smoothing."""
        return (self.shared_tag_sets.sum(axis=1) + 1) / (self.tag_set_counts + 1)

    @cached_property
    def ppmi_vectors(self) -> sparse.csr_array:
        """Shape (tags, tags): unit vectors of positive PMI with each tag, itself included."""
        return compute_ppmi_vectors(self.shared_tag_sets, MAX_PPMI_ENTRIES)

    def _count_cooccurrences(self, weighted_tag_sets: sparse.csr_array) -> sparse.csr_array:
        counts = self.tag_sets.T.tocsr() @ weighted_tag_sets
        counts.sort_indices()
        return counts


def _find_distinct_rows(tag_matrix: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Return the first index and the count of each distinct row of 1 to `MAX_TAG_SET_SIZE` tags."""
    first_row_by_tags: dict[bytes, int] = {}
    first_rows = [
        first_row_by_tags.setdefault(tag_matrix.indices[start:end].tobytes(), row)
        for row, (start, end) in enumerate(pairwise(tag_matrix.indptr.tolist()))
        if 0 < end - start <= MAX_TAG_SET_SIZE
    ]
    return np.unique(np.array(first_rows, dtype=int), return_counts=True)
