"""Pretrained static embeddings in the Model2Vec format, for words, texts and a whole corpus.

A word's vector is the sum of its pieces' rows, and a text's is the normalized sum of its words'.
The length of a word's vector is its weight: function words are short.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from ..arrays.ragged import RaggedArray
from ..errors import InputError
from ..messages import N_
from ..progress import ProgressCallback, ignore_progress
from .corpus import Corpus
from .embeddings_hub import DEFAULT_MODEL, TOKENIZER_FILE, WEIGHTS_FILE, locate_model
from .embeddings_tokenizer import SubwordTokenizer
from .texts import TokenizedTexts

#: Rows of the weight matrix mapped at a time. Mapped pages count as the process's memory.
WEIGHT_BLOCK_SIZE = 32_768
#: Only this many tokens of a text are embedded.
MAX_TOKENS = 60

_DTYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "I8": "i1"}


def load_embedding_model(
    model: str = DEFAULT_MODEL, progress: ProgressCallback = ignore_progress
) -> "EmbeddingModel":
    """Load `model`, a directory or a Hugging Face id. Raise `InputError` if that fails."""
    directory = locate_model(model, progress)
    try:
        return EmbeddingModel(directory)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        message = N_(
            "Cannot read the embedding model {model}: {cause}. It must be a static model in the"
            " Model2Vec format, with tokenizer.json and model.safetensors."
        )
        raise InputError(message, model=model, cause=error) from error


class EmbeddingModel:
    """A loaded model, of about 20 MB. Each call has a fixed cost of 0.2 s, so pass whole lists."""

    def __init__(self, directory: Path) -> None:
        self._weights = _WeightFile(directory / WEIGHTS_FILE)
        self._tokenizer = SubwordTokenizer(directory / TOKENIZER_FILE)
        row_count, self.dimension = self._weights.shape
        if row_count != self._tokenizer.piece_count:
            raise ValueError(f"{row_count} vectors for {self._tokenizer.piece_count} tokens")

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        """Return unnormalized vectors of shape (words, dimension) for the folded `words`."""
        pieces = self._tokenizer.encode_words(words)
        piece_ids, columns = np.unique(pieces.items, return_inverse=True)
        rows = self._weights.read_rows(piece_ids)
        return count_tokens(RaggedArray(pieces.offsets, columns), len(rows)) @ rows

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        """Return unit vectors of shape (texts, dimension). A text without words gets zeros."""
        tokenized = TokenizedTexts(texts)
        indices = np.array([tokenized.index_by_text[text] for text in texts], np.intp)
        word_vectors = self.embed_words([word.form for word in tokenized.words])
        return _embed_tokenized_texts(tokenized, indices, word_vectors)


class CorpusEmbeddings:
    """The vectors of a corpus, each computed on first access. A build has one instance."""

    def __init__(self, corpus: Corpus, model: EmbeddingModel) -> None:
        self.corpus, self.model = corpus, model

    @cached_property
    def word_vectors(self) -> np.ndarray:
        """Shape (words, dimension), unnormalized, in the order of ``corpus.texts.words``."""
        return self.model.embed_words([word.form for word in self.corpus.texts.words])

    @cached_property
    def tag_vectors(self) -> np.ndarray:
        """Shape (tags, dimension), unit or zero, in the order of ``corpus.tags``."""
        return self.embed_text_indices(np.arange(len(self.corpus.tags)))

    def embed_text_indices(self, indices: np.ndarray) -> np.ndarray:
        """Return unit or zero vectors for the texts at `indices` in ``corpus.texts``."""
        return _embed_tokenized_texts(self.corpus.texts, indices, self.word_vectors)

    def embed_datasets(self, rows: np.ndarray) -> np.ndarray:
        """Return unit or zero vectors for `rows`. Title, description and tags weigh the same."""
        vectors = normalize_vectors(self.corpus.tag_matrix[rows].astype("f4") @ self.tag_vectors)
        vectors += self.embed_text_indices(self.corpus.title_indices[rows])
        vectors += self.embed_text_indices(self.corpus.notes_indices[rows])
        return normalize_vectors(vectors)


def normalize_vectors(vectors: np.ndarray) -> np.ndarray:
    """Return the rows of `vectors` at unit L2 norm. A zero row stays zero."""
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / norms.clip(1e-9)[:, None]


def count_tokens(token_rows: RaggedArray, vocabulary_size: int) -> sparse.csr_array:
    """Return a matrix of shape (rows, `vocabulary_size`) with an entry of 1 for each token."""
    ones = np.ones(len(token_rows.items), np.float32)
    shape = token_rows.row_count, vocabulary_size
    return sparse.csr_array((ones, token_rows.items, token_rows.offsets), shape)


def _embed_tokenized_texts(
    texts: TokenizedTexts, indices: np.ndarray, word_vectors: np.ndarray
) -> np.ndarray:
    token_rows = texts.token_rows.take(indices, MAX_TOKENS)
    token_rows = token_rows.compress(token_rows.items > 0)
    return normalize_vectors(count_tokens(token_rows, len(word_vectors)) @ word_vectors)


class _WeightFile:
    """A safetensors file with one matrix.

    The safetensors library keeps the whole file mapped, and scattered reads make it all resident.
    """

    def __init__(self, path: Path) -> None:
        self.path, file_size = path, path.stat().st_size
        with path.open("rb") as stream:
            header_size = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(header_size, file_size)))
        tensors = [tensor for name, tensor in header.items() if name != "__metadata__"]
        if len(tensors) != 1:
            raise ValueError(f"{path.name} has {len(tensors)} tensors instead of 1")
        self.dtype, self.shape = np.dtype(_DTYPES[tensors[0]["dtype"]]), tuple(tensors[0]["shape"])
        self.offset = 8 + header_size
        if file_size < self.offset + self.dtype.itemsize * np.prod(self.shape):
            raise ValueError(f"{path.name} is truncated")

    def read_rows(self, sorted_rows: np.ndarray) -> np.ndarray:
        """Return the float32 matrix of `sorted_rows`."""
        result = np.empty((len(sorted_rows), self.shape[1]), np.float32)
        for first_row in range(0, self.shape[0], WEIGHT_BLOCK_SIZE):
            block = slice(*sorted_rows.searchsorted([first_row, first_row + WEIGHT_BLOCK_SIZE]))
            matrix = np.memmap(self.path, self.dtype, "r", self.offset, self.shape)
            result[block] = matrix[sorted_rows[block]]
        return result
