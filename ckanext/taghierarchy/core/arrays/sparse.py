"""Operations on SciPy CSR arrays."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from .dense import rank_within_groups
from .ragged import RaggedArray

#: Row pairs processed at a time, which bounds temporary memory.
PAIR_BATCH_SIZE = 20_000


def make_incidence_matrix(
    rows: np.ndarray | Sequence[int], columns: np.ndarray | Sequence[int], shape: tuple[int, int]
) -> sparse.csr_array:
    """Return a matrix with 1 at each ``(rows[i], columns[i])``. Duplicates count once."""
    coordinates = np.asarray(rows, dtype=np.int32), np.asarray(columns, dtype=np.int32)
    return binarize_matrix(sparse.csr_array((np.ones(len(rows), np.float32), coordinates), shape))


def binarize_matrix(matrix: sparse.sparray) -> sparse.csr_array:
    """Return a float32 matrix with 1 at each stored entry of `matrix`."""
    matrix = sparse.csr_array(matrix)
    matrix.sum_duplicates()
    ones = np.ones(matrix.nnz, dtype=np.float32)
    return sparse.csr_array((ones, matrix.indices, matrix.indptr), matrix.shape)


def get_row_indices(matrix: sparse.csr_array) -> np.ndarray:
    """Return the row of each stored entry."""
    return RaggedArray(matrix.indptr, matrix.indices).get_row_indices()


def count_column_entries(matrix: sparse.csr_array) -> np.ndarray:
    """Return the number of stored entries in each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def get_entries(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return ``matrix[rows[i], columns[i]]`` for each i, as float64."""
    if not len(rows):
        return np.zeros(0)
    matrix.sort_indices()
    return np.asarray(matrix[rows, columns], dtype=np.float64).ravel()


def normalize_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to unit L2 norm, in place."""
    norms = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= norms.repeat(np.diff(matrix.indptr))
    return matrix


def compute_ppmi_vectors(counts: sparse.csr_array, max_per_row: int) -> sparse.csr_array:
    """Return unit rows of positive PMI times ``sqrt(count)``, with `max_per_row` entries each."""
    rows, columns, observed = get_row_indices(counts), counts.indices, counts.data
    expected = counts.sum(axis=1)[rows] * counts.sum(axis=0)[columns] / max(observed.sum(), 1)
    weights = np.log(observed / expected) * np.sqrt(observed)
    kept = np.flatnonzero(weights > 0)
    kept = kept[rank_within_groups(rows[kept], weights[kept]) < max_per_row]
    entries = weights[kept].astype(np.float32), (rows[kept], columns[kept])
    return normalize_rows(sparse.csr_array(entries, counts.shape))


def compute_row_products(
    left: sparse.csr_array, left_rows: np.ndarray, right: sparse.csr_array, right_rows: np.ndarray
) -> np.ndarray:
    """Return the dot product of ``left[left_rows[i]]`` and ``right[right_rows[i]]`` for each i."""
    # Rows of `left` are not copied, since a long one may be in thousands of pairs.
    products = np.zeros(len(left_rows))
    for start in range(0, len(left_rows), PAIR_BATCH_SIZE):
        batch = slice(start, start + PAIR_BATCH_SIZE)
        selected = right[right_rows[batch]]
        pair_indices = get_row_indices(selected)
        terms = get_entries(left, left_rows[batch][pair_indices], selected.indices) * selected.data
        products[batch] = np.bincount(pair_indices, terms, selected.shape[0])
    return products
