"""Spelling correction at edit distance 1."""

from collections import Counter
from collections.abc import Iterable, Iterator

import regex

#: A shorter word is one edit from too many other words.
MIN_WORD_LENGTH = 5
MAX_WORD_LENGTH = 30
#: Insertions and substitutions use this many letters, the most frequent in the vocabulary.
MAX_ALPHABET_SIZE = 120

# A changed digit, ideograph or Hangul syllable makes another word, not a misspelling.
_LETTERS = regex.compile(r"(?V1)[\p{L}--[\p{Han}\p{Hangul}]]+")


class SpellingCorrector:
    def __init__(self, words: Iterable[str]) -> None:
        """Index `words`. An earlier one is preferred as a correction."""
        distinct = filter(_LETTERS.fullmatch, dict.fromkeys(words))
        self._ranks = {word: rank for rank, word in enumerate(distinct)}
        letters = Counter("".join(self._ranks)).most_common(MAX_ALPHABET_SIZE)
        self._alphabet = "".join(letter for letter, _ in letters)

    def correct_word(self, word: str) -> str:
        """Return the preferred known word one edit from an unknown `word`, or else `word`.

        >>> SpellingCorrector(["library"]).correct_word("libary")
        'library'
        """
        if word in self._ranks or not is_correctable(word):
            return word
        candidates = self._ranks.keys() & iter_edits(word, self._alphabet)
        return min(candidates, key=self._ranks.__getitem__, default=word)


def is_correctable(word: str) -> bool:
    return MIN_WORD_LENGTH <= len(word) <= MAX_WORD_LENGTH and bool(_LETTERS.fullmatch(word))


def iter_edits(word: str, alphabet: str) -> Iterator[str]:
    """Yield each deletion, transposition, insertion and substitution after the first letter."""
    for index in range(1, len(word) + 1):
        head, tail = word[:index], word[index:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in alphabet:
            yield head + letter + tail
            yield head + letter + tail[1:]
