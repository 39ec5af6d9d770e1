"""The subword tokenizer of an embedding model, built per call from the pieces that can match.

A tokenizer of 500,000 pieces takes 600 MB and seconds to build. A catalogue needs few of them.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays.ragged import RaggedArray

#: A piece is dropped if one of its character n-grams, up to this length, is in no word.
MAX_NGRAM_LENGTH = 5
#: The n-grams of the words are hashed into a table of ``2 ** HASH_BITS`` flags.
HASH_BITS = 23
#: Words tokenized at a time, which bounds temporary memory.
WORD_BATCH_SIZE = 10_000

_HASH_MULTIPLIER = np.uint32(0x9E3779B1)
_SEPARATOR = "\0"
#: What SentencePiece puts before a word.
_WORD_START = "▁"


class SubwordTokenizer:
    """A ``tokenizer.json`` file in compact form. Only a Unigram vocabulary is pruned."""

    def __init__(self, path: Path) -> None:
        self._definition = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
        model = self._definition["model"]
        self.piece_count = len(model["vocab"])
        self._is_unigram = model["type"] == "Unigram"
        if self._is_unigram:
            vocabulary = model.pop("vocab")
            self._piece_offsets = np.cumsum([0, *(len(piece) + 1 for piece, _ in vocabulary)])
            self._joined_pieces = "".join(piece + _SEPARATOR for piece, _ in vocabulary)
            self._scores = np.array([score for _, score in vocabulary])

    def encode_words(self, words: Sequence[str]) -> RaggedArray:
        """Return a row of piece ids for each of the folded `words`, without special tokens."""
        definition, piece_ids = self._definition, np.arange(self.piece_count)
        if self._is_unigram:
            piece_ids = self._find_matchable_pieces(words)
            definition = self._restrict_definition(piece_ids)
        encoded = RaggedArray.from_lists([*_encode_words(definition, words)])
        encoded = RaggedArray(encoded.offsets, piece_ids[encoded.items])
        return encoded.compress(~np.isin(encoded.items, self._get_special_ids()))

    def _get_special_ids(self) -> list[int]:
        return [token["id"] for token in self._definition["added_tokens"] if token["special"]]

    def _find_matchable_pieces(self, words: Sequence[str]) -> np.ndarray:
        """Return the sorted ids of a superset of the pieces that are substrings of `words`."""
        text = _WORD_START + _WORD_START.join(words)
        is_present = np.zeros(1 << HASH_BITS, bool)
        for hashes in _hash_ngrams(_get_code_points(text)):
            is_present[hashes] = True
        code_points = _get_code_points(self._joined_pieces)
        is_inside_piece = np.ones(len(code_points), bool)
        is_absent = np.zeros(len(code_points), bool)
        for shift, hashes in enumerate(_hash_ngrams(code_points)):
            is_inside_piece = is_inside_piece[: len(hashes)] & (code_points[shift:] != 0)
            is_absent[: len(hashes)] |= is_inside_piece & ~is_present[hashes]
        is_dropped = np.logical_or.reduceat(is_absent, self._piece_offsets[:-1])
        is_dropped[[*self._get_special_ids(), self._definition["model"]["unk_id"]]] = False
        return np.flatnonzero(~is_dropped)

    def _restrict_definition(self, piece_ids: np.ndarray) -> dict[str, Any]:
        """Return the definition of a tokenizer whose piece ``i`` is ``piece_ids[i]``."""
        starts, ends = self._piece_offsets[piece_ids], self._piece_offsets[piece_ids + 1] - 1
        pieces = map(self._joined_pieces.__getitem__, map(slice, starts.tolist(), ends.tolist()))
        model = self._definition["model"]
        model = model | {
            "vocab": [*zip(pieces, self._scores[piece_ids].tolist(), strict=True)],
            "unk_id": int(piece_ids.searchsorted(model["unk_id"])),
        }
        return self._definition | {"model": model, "added_tokens": [], "post_processor": None}


def _encode_words(definition: dict[str, Any], words: Sequence[str]) -> Iterator[list[int]]:
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str(json.dumps(definition))
    # From tokenizers 1.0, a `Tokenizer` only describes the pipeline.
    encoder = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    for start in range(0, len(words), WORD_BATCH_SIZE):
        batch = list(words[start : start + WORD_BATCH_SIZE])
        yield from (item.ids for item in encoder.encode_batch(batch, add_special_tokens=False))


def _get_code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _hash_ngrams(code_points: np.ndarray) -> Iterator[np.ndarray]:
    """Yield, for n from 1, the hash of the n-gram that starts at each index of `code_points`."""
    hashes = np.ones(len(code_points), np.uint32)
    for shift in range(MAX_NGRAM_LENGTH):
        last = code_points[shift:]
        hashes = (hashes[: len(last)] + last) * _HASH_MULTIPLIER
        yield hashes >> (32 - HASH_BITS)
