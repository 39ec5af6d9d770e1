"""Exact and substring search in a list of names."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ..text.stemmer import stem_word


def stem_key(key: str) -> str:
    """Stem each word of a search key."""
    return " ".join(map(stem_word, key.split()))


class NameIndex:
    """Finds `names` by their `keys`. Results keep the order of `names`."""

    def __init__(self, names: Sequence[str], keys: Sequence[str]) -> None:
        self._names = names
        self._names_by_key: dict[str, tuple[str, ...]] = {}
        for name, key in zip(names, keys, strict=True):
            joined = key.replace(" ", "")
            self._names_by_key[joined] = (*self._names_by_key.get(joined, ()), name)
        # Scanning one string is much faster than a loop over the keys.
        lines = [f" {key} \n" for key in keys]
        self._text = "".join(lines)
        self._line_ends = array("I", accumulate(map(len, lines)))

    def find_equal(self, key: str) -> tuple[str, ...]:
        """Return the names whose key equals `key`, apart from spaces."""
        return self._names_by_key.get(key.replace(" ", ""), ()) if key else ()

    def iter_containing(self, substring: str) -> Iterator[str]:
        """Yield the names whose key, with a space at each end, contains `substring`."""
        position = 0
        while (start := self._text.find(substring, position)) >= 0:
            line = bisect_right(self._line_ends, start)
            yield self._names[line]
            position = self._line_ends[line]
