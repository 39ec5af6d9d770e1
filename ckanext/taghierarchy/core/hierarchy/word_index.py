"""The tags that single words lead to, precomputed in the build so that a lookup needs no model."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays.dense import find_in_sorted, rank_within_groups, sort_unique
from ..arrays.digests import compute_digests
from ..arrays.ragged import RaggedArray

#: The number of tags stored for each word.
MAX_TAGS_PER_WORD = 5

_COLUMNS = ("digests", "offsets", "tags", "scores")


class WordTable(NamedTuple):
    """A map from words to scored tags. It stores digests, so the words cannot be listed."""

    #: Sorted.
    digests: np.ndarray
    #: For each word, indices into `Build.tags`, the best first. A row may be empty.
    tags: RaggedArray
    #: From 0 to 1, for each item of `tags`.
    scores: np.ndarray

    @classmethod
    def from_pairs(
        cls, words: Sequence[str], word_indices: np.ndarray, tags: np.ndarray, scores: np.ndarray
    ) -> "WordTable":
        """Map ``words[word_indices[i]]`` to ``tags[i]``. Equal `words` share one row."""
        word_digests = compute_digests(words)
        digests = sort_unique(word_digests)
        rows = digests.searchsorted(word_digests[word_indices])
        order = (-scores).argsort(kind="stable")
        order = order[np.sort(np.unique(rows[order] << 32 | tags[order], return_index=True)[1])]
        order = order[rank_within_groups(rows[order], scores[order]) < MAX_TAGS_PER_WORD]
        offsets, pairs = RaggedArray.from_row_indices(rows[order], order, len(digests))
        items = tags[pairs].astype(np.min_scalar_type(tags.max(initial=0)))
        return cls(digests, RaggedArray(offsets, items), scores[pairs].astype(np.float16))

    @classmethod
    def from_words(cls, words: Sequence[str]) -> "WordTable":
        """Return a table in which each of `words` has no tags."""
        return cls.from_pairs(words, *np.zeros((3, 0), np.intp))

    def has_word(self, word: str) -> bool:
        return bool(len(self._find_rows(word)))

    def get_scores(self, word: str) -> dict[int, float]:
        """Return the score of each tag of `word`, by index, the best first."""
        positions, _ = self.tags.get_positions(self._find_rows(word))
        tags, scores = self.tags.items[positions], self.scores[positions]
        return dict(zip(tags.tolist(), scores.tolist(), strict=True))

    def _find_rows(self, word: str) -> np.ndarray:
        return find_in_sorted(self.digests, compute_digests([word]))[1]


class WordIndex(NamedTuple):
    #: By search key: common words of the site's languages, and the tags with a similar meaning.
    dictionary_words: WordTable
    #: By stem: words of titles and descriptions, and the tags whose datasets they characterize.
    dataset_words: WordTable

    @classmethod
    def make_empty(cls) -> "WordIndex":
        return cls(WordTable.from_words([]), WordTable.from_words([]))

    def to_arrays(self) -> dict[str, np.ndarray]:
        tables = {"dictionary_words": self.dictionary_words, "dataset_words": self.dataset_words}
        return {
            f"{name}.{column}": array
            for name, table in tables.items()
            for column, array in zip(
                _COLUMNS,
                (table.digests, table.tags.offsets, table.tags.items, table.scores),
                strict=True,
            )
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "WordIndex":
        """Read the keys of `to_arrays`. A build that has none of them has an empty index."""
        stored = cls.make_empty().to_arrays() | dict(arrays)

        def read_table(name: str) -> WordTable:
            digests, offsets, tags, scores = (stored[f"{name}.{column}"] for column in _COLUMNS)
            return WordTable(digests=digests, tags=RaggedArray(offsets, tags), scores=scores)

        return cls(
            dictionary_words=read_table("dictionary_words"),
            dataset_words=read_table("dataset_words"),
        )
