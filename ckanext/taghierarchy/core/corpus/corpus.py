"""A catalogue as arrays, shared by every stage of a build."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain

import numpy as np
from scipy import sparse

from .dataset import Dataset, canonicalize_datasets
from .texts import TokenizedTexts


class Corpus:
    """Datasets in canonical order. A dataset's index in that order is its *row*."""

    def __init__(self, datasets: Iterable[Dataset]) -> None:
        self.datasets = canonicalize_datasets(datasets)
        self.tags = sorted({tag for dataset in self.datasets for tag in dataset.tags})

    @cached_property
    def tag_matrix(self) -> sparse.csr_array:
        """Shape (datasets, tags): 1 where the dataset has the tag."""
        column = {tag: i for i, tag in enumerate(self.tags)}
        columns = np.array([column[t] for d in self.datasets for t in d.tags], dtype=np.int32)
        offsets = np.cumsum([0, *(len(d.tags) for d in self.datasets)], dtype=np.int32)
        shape = len(self.datasets), len(self.tags)
        return sparse.csr_array((np.ones_like(columns), columns, offsets), shape)

    @cached_property
    def texts(self) -> TokenizedTexts:
        """All tags, titles and descriptions. Tag ``i`` is text ``i``."""
        return TokenizedTexts(chain(self.tags, *((d.title, d.notes) for d in self.datasets)))

    @cached_property
    def title_indices(self) -> np.ndarray:
        """Shape (datasets,): the index of each title in `texts`."""
        return np.array([self.texts.index_by_text[d.title] for d in self.datasets], np.int32)

    @cached_property
    def notes_indices(self) -> np.ndarray:
        """Shape (datasets,): the index of each description in `texts`."""
        return np.array([self.texts.index_by_text[d.notes] for d in self.datasets], np.int32)
