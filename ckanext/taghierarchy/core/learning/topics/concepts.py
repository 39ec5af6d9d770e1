"""The learned concepts and links as arrays."""

from functools import cached_property

import numpy as np
from scipy import sparse

from ...arrays.sparse import binarize_matrix, make_incidence_matrix
from ...corpus.corpus import Corpus
from ...hierarchy.concepts import Hierarchy


class ConceptIndex:
    """The concepts of `hierarchy`, which has no topics yet, indexed in its order."""

    def __init__(self, corpus: Corpus, hierarchy: Hierarchy) -> None:
        self.corpus, self.hierarchy, self.concepts = corpus, hierarchy, hierarchy.concepts
        self.keys = [hierarchy.build.get_key(concept.tags[0]) for concept in self.concepts]
        self.index_by_concept = {concept: i for i, concept in enumerate(self.concepts)}

    def __len__(self) -> int:
        return len(self.concepts)

    @cached_property
    def index_by_key(self) -> dict[str, int]:
        """The concept of the key of each tag."""
        get_key = self.hierarchy.build.get_key
        return {get_key(tag): i for i, concept in enumerate(self.concepts) for tag in concept.tags}

    @cached_property
    def tag_matrix(self) -> sparse.csr_array:
        """Shape (concepts, tags): 1 for each tag of the concept."""
        index_by_tag = self.corpus.texts.index_by_text
        rows = [i for i, concept in enumerate(self.concepts) for _ in concept.tags]
        columns = [index_by_tag[tag] for concept in self.concepts for tag in concept.tags]
        return make_incidence_matrix(rows, columns, (len(self), len(self.corpus.tags)))

    @cached_property
    def dataset_matrix(self) -> sparse.csr_array:
        """Shape (concepts, datasets): 1 where the dataset has a tag of the concept."""
        return binarize_matrix(self.tag_matrix @ self.corpus.tag_matrix.T)

    @cached_property
    def links(self) -> np.ndarray:
        """Shape (links, 2): the broader and the narrower concept."""
        index = self.index_by_concept
        pairs = [(index[parent], index[child]) for parent, child in self.hierarchy.get_links()]
        return np.array(pairs, np.intp).reshape(-1, 2)

    @cached_property
    def dataset_weights(self) -> np.ndarray:
        """Shape (datasets,): 1 over the number of datasets with the same tags, as in a series."""
        index_by_tags: dict[tuple[str, ...], int] = {}
        sets = [index_by_tags.setdefault(d.tags, len(index_by_tags)) for d in self.corpus.datasets]
        return (1 / np.bincount(sets)[sets]).astype(np.float32)

    def find_datasets(self, is_selected: np.ndarray) -> np.ndarray:
        """Map a (concepts, n) mask to the (datasets, n) mask of those concepts' datasets."""
        return self.dataset_matrix.T @ is_selected.astype(np.float32) > 0

    def average_tags(self, tag_values: np.ndarray) -> np.ndarray:
        """Average the rows of `tag_values` over each concept's tags."""
        return self.tag_matrix @ tag_values / self.tag_matrix.sum(axis=1)[:, None]


def compute_transitive_closure(links: np.ndarray, size: int) -> sparse.csr_array:
    """Return shape (size, size): 1 from each node to itself and to all that `links` reach."""
    nodes = np.arange(size)
    rows, columns = np.r_[nodes, links[:, 0]], np.r_[nodes, links[:, 1]]
    closure = make_incidence_matrix(rows, columns, (size, size))
    while (squared := binarize_matrix(closure @ closure)).nnz > closure.nnz:
        closure = squared
    return closure
