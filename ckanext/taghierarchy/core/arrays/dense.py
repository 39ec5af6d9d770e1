"""Searching, ranking and grouping of one-dimensional arrays."""

import numpy as np


def find_in_sorted(sorted_values: np.ndarray, queries: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return a mask of the `queries` that are in `sorted_values`, and the indices of those."""
    if not len(sorted_values):
        return np.zeros(len(queries), bool), np.zeros(0, np.intp)
    indices = sorted_values.searchsorted(queries)
    is_found = sorted_values.take(indices, mode="clip") == queries
    return is_found, indices[is_found]


def invert_index(indices: np.ndarray, size: int) -> np.ndarray:
    """Map each of ``range(size)`` to its position in `indices`, or else to ``len(indices)``."""
    positions = np.full(size, len(indices), np.int32)
    positions[indices] = np.arange(len(indices))
    return positions


def find_run_starts(values: np.ndarray) -> np.ndarray:
    """Return the index at which each run of equal `values` starts."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def sort_unique(values: np.ndarray) -> np.ndarray:
    """Return `np.unique(values)` by sorting, which is faster than its hash table on integers."""
    sorted_values = np.sort(values)
    return sorted_values[find_run_starts(sorted_values)]


def get_top_k_indices(values: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the `k` largest positive `values`, descending. Ties keep order."""
    indices = (values > 0).nonzero()[0]
    if len(indices) > 4 * k:
        positive = values[indices]
        indices = indices[positive >= np.partition(positive, -k)[-k]]
    return indices[(-values[indices]).argsort(kind="stable")[:k]]


def sum_by_bin(bins: np.ndarray, weights: np.ndarray, bin_count: int) -> np.ndarray:
    """Return the sum of `weights` in each bin, as floats even if `bins` is empty."""
    return np.bincount(bins, weights, bin_count).astype(float, copy=False)


def max_by_group(groups: np.ndarray, values: np.ndarray, group_count: int) -> np.ndarray:
    """Return the maximum of 0 and the `values` in each group."""
    maxima = np.zeros(group_count)
    np.maximum.at(maxima, groups, values.astype(np.float64))
    return maxima


def rank_within_groups(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Return each score's rank in its group, 0 for the highest. Ties keep their order."""
    order = np.lexsort((-scores, groups))
    sizes = np.bincount(groups)
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[groups[order]]
    return ranks


def compute_idf(document_frequencies: np.ndarray, document_count: int) -> np.ndarray:
    """Return the inverse document frequency ``log(document_count / max(frequency, 1))``."""
    return np.log(document_count / np.maximum(document_frequencies, 1))
