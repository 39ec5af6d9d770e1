"""Arrays of (broader, narrower) pairs of concepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ...arrays.sparse import (
    PAIR_BATCH_SIZE,
    compute_row_products,
    get_entries,
    get_row_indices,
    make_incidence_matrix,
)
from .lexical import LexicalRelation
from .statistics import ConceptStatistics


@dataclass(frozen=True)
class ConceptPairs:
    """Concept indices of shape (pairs,). Every property has that shape too."""

    statistics: ConceptStatistics
    broader: np.ndarray
    narrower: np.ndarray

    @classmethod
    def from_matrix(cls, statistics: ConceptStatistics, matrix: sparse.csr_array) -> "ConceptPairs":
        """Return a pair for each stored entry of `matrix`, of shape (narrower, broader)."""
        matrix.sort_indices()
        return cls(statistics, matrix.indices, get_row_indices(matrix))

    @classmethod
    def concatenate(cls, parts: Sequence["ConceptPairs"]) -> "ConceptPairs":
        broader = np.concatenate([part.broader for part in parts])
        return cls(parts[0].statistics, broader, np.concatenate([part.narrower for part in parts]))

    def __len__(self) -> int:
        return len(self.broader)

    def __getitem__(self, selection: np.ndarray | slice) -> "ConceptPairs":
        return ConceptPairs(self.statistics, self.broader[selection], self.narrower[selection])

    def get_entries(self, matrix: sparse.csr_array) -> np.ndarray:
        """Return each pair's entry in `matrix`, of shape (narrower, broader)."""
        return get_entries(matrix, self.narrower, self.broader)

    def compute_dot_products(self, vectors: sparse.csr_array) -> np.ndarray:
        """Return the dot product of each pair's two rows of `vectors`."""
        return compute_row_products(vectors, self.broader, vectors, self.narrower)

    def compute_cosines(
        self, broader_vectors: np.ndarray, narrower_vectors: np.ndarray
    ) -> np.ndarray:
        """Return each pair's dot product, from unit vectors of shape (concepts, dimension)."""
        cosines = np.zeros(len(self))
        for start in range(0, len(self), PAIR_BATCH_SIZE):
            batch = slice(start, start + PAIR_BATCH_SIZE)
            rows = broader_vectors[self.broader[batch]], narrower_vectors[self.narrower[batch]]
            cosines[batch] = np.einsum("ij,ij->i", *rows)
        return cosines

    def compute_normalized_difference(self, values: np.ndarray) -> np.ndarray:
        """Return ``(broader - narrower) / (broader + narrower)`` of the concepts' `values`."""
        broader, narrower = values[self.broader], values[self.narrower]
        return (broader - narrower) / (broader + narrower)

    def to_matrix(self) -> sparse.csr_array:
        """Return a matrix of shape (narrower, broader) with 1 for each pair."""
        concept_count = len(self.statistics.concepts)
        return make_incidence_matrix(self.narrower, self.broader, (concept_count, concept_count))

    @cached_property
    def lexical_relations(self) -> np.ndarray:
        return self.get_entries(self.statistics.lexical.relations)

    @cached_property
    def shared_tag_sets(self) -> np.ndarray:
        return self.get_entries(self.statistics.usage.shared_tag_sets)

    @cached_property
    def shared_datasets(self) -> np.ndarray:
        return self.get_entries(self.statistics.usage.shared_datasets)

    @cached_property
    def shared_terms(self) -> np.ndarray:
        return self.compute_dot_products(self.statistics.lexical.term_matrix)

    @cached_property
    def has_partial_overlap(self) -> np.ndarray:
        """Whether the concepts share a term, though the narrower does not include the broader."""
        return (self.shared_terms > 0) & (self.lexical_relations == LexicalRelation.NONE)

    @cached_property
    def trigram_overlap(self) -> np.ndarray:
        """The cosine of the concepts' sets of character trigrams."""
        return self.compute_dot_products(self.statistics.lexical.trigram_vectors)

    @cached_property
    def containment(self) -> np.ndarray:
        """The fraction of the narrower concept's tag sets that have the broader one."""
        return self.shared_tag_sets / self.statistics.usage.tag_set_counts[self.narrower].clip(1)

    @cached_property
    def reverse_containment(self) -> np.ndarray:
        """The fraction of the broader concept's datasets that have the narrower one."""
        return self.shared_datasets / self.statistics.usage.dataset_counts[self.broader]
