"""Vectorized search for many token sequences in one long sequence."""

from typing import NamedTuple

import numpy as np

from .dense import find_in_sorted, sort_unique
from .ragged import RaggedArray

#: The token that no phrase contains or spans.
SEPARATOR_TOKEN = 0
#: A longer phrase is matched by its prefix of this length.
MAX_PHRASE_LENGTH = 12
#: The number of equal phrases reported at one position, which bounds the output size.
MAX_DUPLICATE_PHRASES = 32

_HASH_MULTIPLIER = 0x9E3779B1


def update_rolling_hash(hashes: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    """Return the hashes of the sequences after appending ``tokens[i]`` to sequence i."""
    return (hashes ^ (hashes >> 15)) * hashes.dtype.type(_HASH_MULTIPLIER) + tokens


class PhraseMatcher(NamedTuple):
    """A trie of hashed prefixes, traversed from every position of a text at once."""

    #: The sorted hashes of all prefixes of all phrases.
    prefixes: np.ndarray
    #: For each prefix, the phrases that equal it, in ascending order.
    endings: RaggedArray
    #: Each phrase's length in tokens.
    lengths: np.ndarray

    @classmethod
    def from_phrases(cls, phrases: RaggedArray) -> "PhraseMatcher":
        """Index `phrases`, whose tokens are unsigned and nonzero. An empty row never matches."""
        lengths = np.minimum(phrases.get_sizes(), MAX_PHRASE_LENGTH)
        hashes = np.zeros(phrases.row_count, np.uint64)
        hashes_by_depth = []
        for depth in range(MAX_PHRASE_LENGTH):
            is_longer = lengths > depth
            tokens = phrases.items[phrases.offsets[:-1][is_longer] + depth]
            hashes[is_longer] = update_rolling_hash(hashes[is_longer], tokens)
            hashes_by_depth.append(hashes[is_longer])
        prefixes = sort_unique(np.concatenate(hashes_by_depth))
        nonempty = lengths.nonzero()[0].astype(np.int32)
        ends = prefixes.searchsorted(hashes[nonempty])
        endings = RaggedArray.from_row_indices(ends, nonempty, len(prefixes))
        return cls(prefixes, endings, lengths.astype(np.uint8))

    def find_matches(
        self, tokens: np.ndarray, max_duplicates: int = MAX_DUPLICATE_PHRASES
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and the phrase of each match in `tokens`, which end with a separator.

        >>> matcher = PhraseMatcher.from_phrases(RaggedArray.from_lists([[7], [7, 8]], np.uint32))
        >>> [part.tolist() for part in matcher.find_matches(np.array([9, 7, 8, 0], np.uint32))]
        [[1, 1], [0, 1]]
        """
        starts = (tokens != SEPARATOR_TOKEN).nonzero()[0]
        hashes = tokens[starts].astype(np.uint64)
        all_starts, all_prefixes = [], []
        for depth in range(1, MAX_PHRASE_LENGTH + 1):
            is_prefix, prefixes = find_in_sorted(self.prefixes, hashes)
            starts = starts[is_prefix]
            all_starts.append(starts)
            all_prefixes.append(prefixes)
            if not len(starts):
                break
            hashes = update_rolling_hash(hashes[is_prefix], tokens[starts + depth])
        positions, sizes = self.endings.get_positions(np.concatenate(all_prefixes), max_duplicates)
        return np.concatenate(all_starts).repeat(sizes), self.endings.items[positions]
