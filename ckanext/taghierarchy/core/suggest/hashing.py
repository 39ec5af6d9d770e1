"""Text as a sequence of hashed tokens: word stems, or single characters in unspaced scripts.

With feature hashing the model needs no vocabulary. Character tokens match the parts of Japanese
and Korean compounds, whatever their spacing and particles.
"""

from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex

from ..arrays.phrase_matcher import SEPARATOR_TOKEN
from ..arrays.ragged import RaggedArray
from ..text.scripts import UNSPACED_CHARACTERS
from ..text.stemmer import stem_word
from ..text.tokenizer import split_chunks, tokenize_chunk
from ..text.tokens import SENTENCE_BREAK, Word

#: A title or a description is truncated to this many tokens, and this many characters.
MAX_TOKENS = 600
MAX_CHARACTERS = 12 * MAX_TOKENS
#: Stems are truncated to this length, which conflates derived words in any language.
STEM_LENGTH = 6

_MAX_CACHED_CHUNK_LENGTH = 30
_SUBWORD_PATTERN = regex.compile(rf"[{UNSPACED_CHARACTERS}]|[^{UNSPACED_CHARACTERS}]+")


class TokenizedDocuments(NamedTuple):
    """A row of tokens for each document. Its title and its description end with a separator."""

    tokens: RaggedArray
    #: Shape (token count,).
    in_title: np.ndarray

    @classmethod
    def from_text(cls, title: str, notes: str) -> "TokenizedDocuments":
        """Tokenize one document."""
        title_tokens = [*_hash_text(title), SEPARATOR_TOKEN]
        tokens = np.array([*title_tokens, *_hash_text(notes), SEPARATOR_TOKEN], np.uint32)
        in_title = np.arange(len(tokens)) < len(title_tokens)
        return cls(RaggedArray.from_sizes([len(tokens)], tokens), in_title)

    def append_title_tokens(self, suffixes: RaggedArray) -> "TokenizedDocuments":
        """Append row ``i`` of `suffixes`, which ends with a separator, to document ``i``."""
        positions = self.tokens.offsets[1:].repeat(suffixes.get_sizes())
        items = np.insert(self.tokens.items, positions, suffixes.items)
        tokens = RaggedArray(self.tokens.offsets + suffixes.offsets, items)
        return TokenizedDocuments(tokens, np.insert(self.in_title, positions, True))


def hash_word(word: Word) -> list[int]:
    """Return the tokens of `word`."""
    if word == SENTENCE_BREAK:
        return [SEPARATOR_TOKEN]
    subwords = [word.form] if word.form.isascii() else _SUBWORD_PATTERN.findall(word.form)
    return [*map(_hash_subword, subwords)]


@lru_cache(maxsize=10_000)
def _hash_subword(subword: str) -> int:
    stem = stem_word(subword)
    stem = stem[:STEM_LENGTH] if stem.isalpha() else stem
    return crc32(stem.encode(errors="replace")) or 1


def _hash_text(text: str) -> list[int]:
    tokens: list[int] = []
    for chunk in split_chunks(text[:MAX_CHARACTERS]):
        is_short = len(chunk) <= _MAX_CACHED_CHUNK_LENGTH
        tokens += _hash_chunk_cached(chunk) if is_short else _hash_chunk(chunk)
        if len(tokens) >= MAX_TOKENS:
            break
    return tokens[:MAX_TOKENS]


def _hash_chunk(chunk: str) -> tuple[int, ...]:
    return tuple(token for word in tokenize_chunk(chunk) for token in hash_word(word))


_hash_chunk_cached = lru_cache(maxsize=10_000)(_hash_chunk)
