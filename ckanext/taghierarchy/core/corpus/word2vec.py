"""Word vectors: trained on a corpus, or streamed from a word2vec file."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Container, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from ..errors import InputError
from ..messages import N_
from ..progress import ProgressCallback, ignore_progress
from ..text.normalizer import fold_text
from ..text.tokens import PartOfSpeech
from .corpus import Corpus

WordVectors = dict[str, np.ndarray]

#: The paper's settings: skip-gram, 300 dimensions, window 8, and rare words kept.
PAPER_SETTINGS = {"sg": 1, "vector_size": 300, "window": 8, "min_count": 1, "epochs": 5}
#: The limit on a word with its vector, which bounds the memory used on a corrupt file.
MAX_RECORD_BYTES = 1 << 18
#: A file is text if this many bytes after its first word, or one per dimension, are printable.
FORMAT_SAMPLE_BYTES = 32

_OPEN_BY_SUFFIX: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_ARCHIVE_SUFFIXES = (".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".zip")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,12})\s+([1-9]\d{0,3})\s*")


def train_vectors(corpus: Corpus, progress: ProgressCallback = ignore_progress) -> WordVectors:
    """Train on each dataset's title, description and tags. One thread makes it deterministic."""
    if all(word.part_of_speech == PartOfSpeech.BREAK for word in corpus.texts.words):
        return {}
    try:
        from gensim.models import Word2Vec
    except ModuleNotFoundError as error:
        message = N_(
            "Training word vectors needs gensim, which is not installed. On Python 3.14, install"
            " it from conda-forge (see docs/installing.md). Or set vectors to a word2vec file or"
            " an embedding model."
        )
        raise InputError(message) from error
    sentences = _Sentences(corpus, progress, pass_count=1 + PAPER_SETTINGS["epochs"])
    model = Word2Vec(sentences, workers=1, seed=1, **PAPER_SETTINGS)
    return dict(zip(model.wv.index_to_key, model.wv.vectors, strict=True))


class _Sentences:
    """The words of each dataset. gensim iterates once for the vocabulary and once per epoch."""

    def __init__(self, corpus: Corpus, progress: ProgressCallback, pass_count: int) -> None:
        self.corpus, self.progress = corpus, progress
        self.pass_index, self.pass_count = 0, pass_count

    def __iter__(self) -> Iterator[list[str]]:
        self.progress(N_("Training word vectors"), self.pass_index, self.pass_count)
        self.pass_index += 1
        texts = self.corpus.texts
        forms = np.array([word.form for word in texts.words], dtype=object)
        for dataset in self.corpus.datasets:
            parts = (dataset.title, dataset.notes, *dataset.tags)
            tokens = np.concatenate([texts.get_tokens(part) for part in parts])
            yield forms[tokens[tokens > 0]].tolist()


def read_vectors(path: Path, vocabulary: Container[str]) -> WordVectors:
    """Return the vectors of the folded words in `vocabulary`, from a text or binary word2vec file.

    The file may be compressed. It is streamed, and no other word's vector is parsed.
    """
    if path.name.lower().endswith(_ARCHIVE_SUFFIXES):
        message = N_(
            "{path} is an archive. Extract it, and set vectors to the word2vec file in it."
        )
        raise InputError(message, path=path)
    try:
        with _OPEN_BY_SUFFIX.get(path.suffix, open)(path, "rb") as stream:
            return _Word2VecReader(path, stream).read_vectors(vocabulary)
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        message = N_("Cannot read the word2vec file {path}: {cause}")
        raise InputError(message, path=path, cause=error) from error


class _Word2VecReader:
    """Reads a header of the word count and the dimension, then a record for each word."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self.path, self.stream = path, stream
        if not (header := _HEADER.fullmatch(stream.readline(MAX_RECORD_BYTES))):
            message = N_(
                "{path} is not a word2vec file: line 1 must be the word count and the dimension"
            )
            raise InputError(message, path=path)
        self.word_count, self.dimension = map(int, header.groups())
        self._first_line = stream.readline(MAX_RECORD_BYTES)
        pattern = rb"[^ ]* [ -~]{%d}" % min(2 * self.dimension - 1, FORMAT_SAMPLE_BYTES)
        self._is_text = bool(re.match(pattern, self._first_line))

    def read_vectors(self, vocabulary: Container[str]) -> WordVectors:
        records = self._iter_text_records() if self._is_text else self._iter_binary_records()
        vectors: WordVectors = {}
        record_count = 0
        for record_count, (encoded_word, values) in enumerate(islice(records, self.word_count), 1):
            word = fold_text(encoded_word.decode(errors="replace"))
            # Files list words by frequency, so the first spelling is the usual one.
            if word in vocabulary and word not in vectors:
                vectors[word] = self._parse_values(values, line_number=record_count + 1)
        if record_count < self.word_count:
            message = N_("The word2vec file {path} is truncated: it has {count} of {total} words")
            raise InputError(message, path=self.path, count=record_count, total=self.word_count)
        return vectors

    def _iter_text_records(self) -> Iterator[tuple[bytes, bytes]]:
        lines = iter(lambda: self.stream.readline(MAX_RECORD_BYTES), b"")
        for line_number, line in enumerate(chain([self._first_line], lines), 2):
            word, _, values = line.rstrip().partition(b" ")
            if not values or values.count(b" ") != self.dimension - 1:
                raise self._make_record_error(line_number)
            yield word, values

    def _iter_binary_records(self) -> Iterator[tuple[bytes, bytes]]:
        buffer, vector_size = self._first_line, self.dimension * np.dtype(np.float32).itemsize
        while len(buffer) <= MAX_RECORD_BYTES:
            chunk = self.stream.read(MAX_RECORD_BYTES)
            buffer, start = buffer + chunk, 0
            while 0 <= (space := buffer.find(b" ", start)) < len(buffer) - vector_size:
                yield buffer[start:space], buffer[space + 1 : space + 1 + vector_size]
                start = space + 1 + vector_size
            if not chunk:
                return
            buffer = buffer[start:]

    def _parse_values(self, values: bytes, line_number: int) -> np.ndarray:
        try:
            if self._is_text:
                return np.asarray_chkfinite(values.split(b" "), np.float32)
            return np.asarray_chkfinite(np.frombuffer(values, "<f4"))
        except ValueError as error:
            raise self._make_record_error(line_number) from error

    def _make_record_error(self, line_number: int) -> InputError:
        message = N_("Line {line} of {path} is not a word followed by {dimension} finite numbers")
        return InputError(message, line=line_number, path=self.path, dimension=self.dimension)
