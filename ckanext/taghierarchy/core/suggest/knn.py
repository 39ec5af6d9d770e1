"""Weighted k-nearest-neighbor votes for labels."""

import numpy as np

from ..arrays.dense import get_top_k_indices, invert_index, sum_by_bin
from .index import NOT_MENTIONED, ExampleIndex, LabelOccurrences

NEIGHBOR_COUNT = 50
#: A neighbor's weight is a power of its similarity. The nearest few decide the sharp vote.
SMOOTH_EXPONENT, SHARP_EXPONENT = 2, 6


class KnnVote:
    """The examples with the highest `similarities`, and the fraction of votes for each label."""

    def __init__(self, index: ExampleIndex, similarities: np.ndarray) -> None:
        self._label_count = index.label_count
        self.neighbors = get_top_k_indices(similarities, NEIGHBOR_COUNT)
        self.similarities = similarities[self.neighbors]
        self.max_similarity = float(self.similarities[0]) if len(self.neighbors) else 0.0
        self.neighbor_labels = index.assigned.labels.take(self.neighbors)
        self.weights = self._compute_weights(SMOOTH_EXPONENT)
        #: Shape (labels,).
        self.smooth_votes = self._sum_votes(self.weights)
        self.sharp_votes = self._sum_votes(self._compute_weights(SHARP_EXPONENT))

    def _compute_weights(self, exponent: int) -> np.ndarray:
        weights = (self.similarities / self.max_similarity) ** exponent
        return weights / weights.sum()

    def _sum_votes(self, weights: np.ndarray) -> np.ndarray:
        votes = weights.repeat(self.neighbor_labels.get_sizes())
        return sum_by_bin(self.neighbor_labels.items, votes, self._label_count)

    def get_label_matrix(self, labels: np.ndarray) -> np.ndarray:
        """Return shape (neighbors, `labels`): 1 where the neighbor has the label."""
        columns = invert_index(labels, self._label_count).take(self.neighbor_labels.items)
        matrix = np.zeros((len(self.neighbors), len(labels) + 1), np.float32)
        matrix[self.neighbor_labels.get_row_indices(), columns] = 1
        return matrix[:, :-1]

    def sum_mention_votes(self, occurrences: LabelOccurrences) -> np.ndarray:
        """Return for each label the weight of the neighbors that mention it in `occurrences`."""
        positions, sizes = occurrences.labels.get_positions(self.neighbors)
        votes = self.weights.repeat(sizes) * (occurrences.fields[positions] != NOT_MENTIONED)
        return sum_by_bin(occurrences.labels.items[positions], votes, self._label_count)
