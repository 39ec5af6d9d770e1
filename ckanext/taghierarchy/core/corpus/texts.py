"""Texts as token arrays, with each distinct text and chunk tokenized once."""

from array import array
from collections.abc import Iterable
from itertools import chain

import numpy as np

from ..arrays.ragged import RaggedArray
from ..text.tokenizer import split_chunks, tokenize_chunk
from ..text.tokens import SENTENCE_BREAK, Word

#: Longer texts are truncated to this many characters.
MAX_TEXT_LENGTH = 20_000


class TokenizedTexts:
    """Distinct texts. A token is an index into `words`, and token 0 is the sentence break."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.index_by_text = {text: i for i, text in enumerate(dict.fromkeys(texts))}
        cache = _ChunkCache()
        tokens, offsets = array("i"), [0]
        for text in self.index_by_text:
            chunks = split_chunks(text[:MAX_TEXT_LENGTH])
            tokens.extend(chain.from_iterable(map(cache.__getitem__, chunks)))
            offsets.append(len(tokens))
        self.words = list(cache.vocabulary)
        #: The tokens of all texts, concatenated, and the start of each text in them.
        self.tokens = np.array(tokens, dtype=np.int32)
        self.offsets = np.array(offsets, dtype=np.int64)
        #: The same arrays, with a row for each text.
        self.token_rows = RaggedArray(self.offsets, self.tokens)

    def __len__(self) -> int:
        return len(self.index_by_text)

    def get_tokens(self, text: str) -> np.ndarray:
        return self.token_rows.get_row(self.index_by_text[text])

    def get_words(self, text: str) -> list[Word]:
        return [self.words[token] for token in self.get_tokens(text)]


class _ChunkCache(dict[str, tuple[int, ...]]):
    """The tokens of each chunk, computed on first access."""

    def __init__(self) -> None:
        self.vocabulary: dict[Word, int] = {SENTENCE_BREAK: 0}

    def __missing__(self, chunk: str) -> tuple[int, ...]:
        vocabulary, words = self.vocabulary, tokenize_chunk(chunk)
        self[chunk] = tuple(vocabulary.setdefault(word, len(vocabulary)) for word in words)
        return self[chunk]
