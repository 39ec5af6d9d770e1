"""A positional index: which documents contain which words, and where."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from ..arrays.ragged import RaggedArray
from .vocabulary import LabelVocabulary

#: Maps words, and their document frequencies in a set, to a mask of the words to keep.
WordFilter = Callable[[np.ndarray, np.ndarray], np.ndarray]


class OccurrenceTable:
    """The first and last position of `words` in some documents, of shape (documents, words)."""

    def __init__(self, words: np.ndarray, first: np.ndarray, last: np.ndarray) -> None:
        self.words = words
        self.column_by_word = {word: i for i, word in enumerate(words.tolist())}
        self.contains = last >= 0
        self._first, self._last = first, last

    def count_precedence(self, word: int, other: int) -> int:
        """Return the number of documents in which `word` occurs before `other`."""
        first = self._first[:, self.column_by_word[word]]
        return int(np.count_nonzero(first < self._last[:, self.column_by_word[other]]))


class PositionalIndex:
    def __init__(self, vocabulary: LabelVocabulary, documents: RaggedArray) -> None:
        """Index `documents`, each a row of word indices in reading order."""
        self.vocabulary, self.size = vocabulary, documents.row_count
        word_count, rows, words = (
            len(vocabulary.forms),
            documents.get_row_indices(),
            documents.items,
        )
        cells = rows.astype(np.int64) * word_count + words
        positions = np.argsort(cells, kind="stable").astype(np.int32)
        cells = cells[positions]
        self._first = positions[np.diff(cells, prepend=-1) != 0]
        self._last = positions[np.diff(cells, append=-1) != 0]

        offsets = np.searchsorted(rows[self._first], np.arange(self.size + 1)).astype(np.int32)
        self._distinct_words = RaggedArray(offsets, words[self._first])
        entries = np.ones(len(self._first), np.float32), self._distinct_words.items, offsets
        #: Shape (documents, words): 1 where the document contains the word.
        self.incidence = sparse.csr_array(entries, (self.size, word_count))
        by_word = self.incidence.tocsc()
        #: A row of documents for each word.
        self.postings = RaggedArray(by_word.indptr, by_word.indices)
        #: The document frequency of each word.
        self.frequencies = self.postings.get_sizes()

    def make_table(
        self, documents: np.ndarray, word_filter: WordFilter | None = None
    ) -> OccurrenceTable:
        """Return the table of `documents`, with a column for each word that the filter keeps."""
        cells, sizes = self._distinct_words.get_positions(documents)
        rows = np.arange(len(documents)).repeat(sizes)
        words, columns, counts = np.unique(
            self._distinct_words.items[cells], return_inverse=True, return_counts=True
        )
        if word_filter:
            is_kept = word_filter(words, counts)
            kept = np.flatnonzero(is_kept[columns])
            rows, cells, words = rows[kept], cells[kept], words[is_kept]
            columns = np.cumsum(is_kept)[columns[kept]] - 1
        first = np.full((len(documents), len(words)), np.iinfo(np.int32).max, dtype=np.int32)
        last = np.full_like(first, -1)
        first[rows, columns], last[rows, columns] = self._first[cells], self._last[cells]
        return OccurrenceTable(words, first, last)
