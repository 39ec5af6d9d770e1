"""A two-dimensional array whose rows differ in length."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np


class RaggedArray(NamedTuple):
    """Row ``i`` is ``items[offsets[i]:offsets[i + 1]]``.

    Unlike a sparse matrix, a row is a sequence: it keeps the order and the repeats of its items.
    """

    #: Shape (row_count + 1,).
    offsets: np.ndarray
    #: Shape (offsets[-1],).
    items: np.ndarray

    @classmethod
    def from_lists(cls, lists: Sequence[Sequence[int]], dtype: type = np.int32) -> "RaggedArray":
        return cls.from_sizes([*map(len, lists)], np.fromiter(chain.from_iterable(lists), dtype))

    @classmethod
    def from_sizes(cls, sizes: Sequence[int] | np.ndarray, items: np.ndarray) -> "RaggedArray":
        offsets = np.zeros(len(sizes) + 1, np.int32)
        offsets[1:] = sizes
        offsets.cumsum(out=offsets)
        return cls(offsets, items)

    @classmethod
    def from_row_indices(
        cls, row_indices: np.ndarray, items: np.ndarray, row_count: int
    ) -> "RaggedArray":
        """Put ``items[i]`` in row ``row_indices[i]``, keeping the order within each row."""
        sizes = np.bincount(row_indices, minlength=row_count)
        return cls.from_sizes(sizes, items[row_indices.argsort(kind="stable")])

    @classmethod
    def concatenate(cls, parts: Sequence["RaggedArray"]) -> "RaggedArray":
        sizes = np.concatenate([part.get_sizes() for part in parts])
        return cls.from_sizes(sizes, np.concatenate([part.items for part in parts]))

    @property
    def row_count(self) -> int:
        return len(self.offsets) - 1

    def get_sizes(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the length of each of `rows`, by default of all."""
        return self.offsets[1:][rows] - self.offsets[:-1][rows]

    def get_row_indices(self) -> np.ndarray:
        """Return the row of each item."""
        return np.arange(self.row_count, dtype=np.int32).repeat(self.get_sizes())

    def get_row(self, row: int) -> np.ndarray:
        return self.items[self.offsets[row] : self.offsets[row + 1]]

    def get_positions(
        self, rows: np.ndarray, max_per_row: int | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices in `items` of the items of `rows`, and their count for each row.

        >>> array = RaggedArray.from_lists([[5, 6], [7], [8, 9]])
        >>> [part.tolist() for part in array.get_positions(np.array([2, 1]))]
        [[3, 4, 2], [2, 1]]
        """
        starts = self.offsets[rows]
        sizes = self.offsets[1:][rows] - starts
        if max_per_row is not None:
            sizes = np.minimum(sizes, max_per_row)
        positions = (starts + sizes - sizes.cumsum()).repeat(sizes)
        positions += np.arange(len(positions))
        return positions, sizes

    def take(self, rows: np.ndarray, max_per_row: int | None = None) -> "RaggedArray":
        """Gather `rows`, each truncated to `max_per_row` items."""
        positions, sizes = self.get_positions(rows, max_per_row)
        return RaggedArray.from_sizes(sizes, self.items[positions])

    def compress(self, mask: np.ndarray) -> "RaggedArray":
        """Keep the items for which `mask`, of the shape of `items`, is true."""
        kept_before = RaggedArray.from_sizes(mask, self.items).offsets
        return RaggedArray(kept_before[self.offsets], self.items[mask])

    def expand_items(self, expansions: "RaggedArray") -> "RaggedArray":
        """Replace each item ``i`` with the items of row ``i`` of `expansions`."""
        by_item = expansions.take(self.items)
        return RaggedArray(by_item.offsets[self.offsets], by_item.items)
