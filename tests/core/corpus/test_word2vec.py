"""The word2vec file reader, and training."""

import bz2
import gzip
import lzma
import random
import sys
import tarfile
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.word2vec import read_vectors, train_vectors
from ckanext.taghierarchy.core.errors import InputError

TEXT_FILE = "3 2\nSea 1 0\n発電 3 4 \r\nsea 0 1\n".encode()


def read_content(directory, content, name="vectors.txt"):
    (directory / name).write_bytes(content)
    vectors = read_vectors(directory / name, {"sea", "発電"})
    return {word: vector.tolist() for word, vector in vectors.items()}


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)],
)
def test_read_vectors_returns_first_spelling_of_each_word(tmp_path, suffix, compress):
    vectors = read_content(tmp_path, compress(TEXT_FILE), f"vectors.txt{suffix}")
    assert vectors == {"sea": [1, 0], "発電": [3, 4]}


@pytest.mark.parametrize("binary", [False, True])
def test_read_vectors_matches_file_written_by_gensim(tmp_path, binary):
    from gensim.models import KeyedVectors

    expected = KeyedVectors(100)
    words = [f"語{index}" for index in range(1500)]
    expected.add_vectors(words, np.random.default_rng(0).normal(size=(len(words), 100)))
    expected.save_word2vec_format(str(tmp_path / "vectors"), binary=binary)
    vectors = read_vectors(tmp_path / "vectors", set(words[1::2]))
    assert vectors.keys() == set(words[1::2])
    assert all(np.array_equal(vector, expected[word]) for word, vector in vectors.items())


def test_read_vectors_accepts_newline_after_binary_record(tmp_path):
    records = [word + np.float32([1, 2]).tobytes() + b"\n" for word in (b"\xe3\x81 ", b"sea ")]
    assert read_content(tmp_path, b"2 2\n" + b"".join(records)) == {"sea": [1, 2]}


def test_read_vectors_does_not_parse_other_words(tmp_path):
    assert read_content(tmp_path, b"2 2\nsea 1 0\nlake x y\n") == {"sea": [1, 0]}


@pytest.mark.parametrize("record", [b"w" + b" 0.25" * 100 + b"\n", b"w " + bytes(400)], ids=len)
def test_read_vectors_memory_is_independent_of_file_size(tmp_path, record):
    (tmp_path / "vectors").write_bytes(b"20000 100\n" + record * 20_000)
    tracemalloc.start()
    vectors = read_vectors(tmp_path / "vectors", {"w"})
    _, peak_size = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert vectors.keys() == {"w"}
    assert peak_size < 2_000_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1 must be"),
        (b"sea 1 0\n", "line 1 must be"),
        (b"3 2\nsea 1 0\n", "has 1 of 3 words"),
        (b"1 2\nsea \x00\x00\x80", "has 0 of 1 words"),
        (b"2 2\nsea 1 0 0\nlake 1 0\n", "Line 2 of"),
        (b"3 2\nsea 1 0\nlake 1\npond 0 1\n", "Line 3 of .* 2 finite numbers"),
        (b"2 2\nlake 1 0\nsea 1 x\n", "Line 3 of"),
        (b"2 2\nlake 1 0\nsea 1 nan\n", "Line 3 of"),
    ],
)
def test_read_vectors_reports_file_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as error:
        read_content(tmp_path, content)
    assert "vectors.txt" in str(error.value)


def test_read_vectors_reports_missing_or_truncated_gzip_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: .*No such file"):
        read_vectors(tmp_path / "absent.txt", {"sea"})
    with pytest.raises(InputError, match=r"vectors\.gz: Compressed file ended"):
        read_content(tmp_path, gzip.compress(TEXT_FILE)[:20], "vectors.gz")


def test_read_vectors_rejects_tar_archive(tmp_path):
    (tmp_path / "vectors.txt").write_bytes(TEXT_FILE)
    with tarfile.open(tmp_path / "vectors.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "vectors.txt")
    with pytest.raises(InputError, match=r"vectors\.tar\.gz is an archive\. Extract it"):
        read_vectors(tmp_path / "vectors.tar.gz", {"sea"})


@settings(deadline=None, derandomize=True, database=None)
@given(st.integers(0, len(TEXT_FILE)), st.integers(0, 3), st.binary(max_size=9))
def test_read_vectors_raises_only_input_error(tmp_path_factory, start, length, replacement):
    content = TEXT_FILE[:start] + replacement + TEXT_FILE[start + length :]
    try:
        vectors = read_content(tmp_path_factory.getbasetemp(), content)
    except InputError as error:
        assert "vectors.txt" in str(error)
    else:
        assert np.isfinite([*vectors.values()]).all()


def test_train_vectors_is_deterministic_and_independent_of_order():
    rng = random.Random(1)
    words = ["川", "海", "water", "river", "発電", "energy", "森林"]
    datasets = [
        Dataset(str(i), " ".join(rng.choices(words, k=8)), tags=tuple(rng.sample(words, 3)))
        for i in range(40)
    ]
    first, second = train_vectors(Corpus(datasets)), train_vectors(Corpus(datasets[::-1]))
    assert first.keys() == second.keys() == set(words)
    assert all(len(first[w]) == 300 and np.array_equal(first[w], second[w]) for w in words)


def test_only_training_requires_gensim(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(InputError, match=r"^Training word vectors needs gensim"):
        train_vectors(Corpus([Dataset(title="sea")]))
    assert read_content(tmp_path, TEXT_FILE)["sea"] == [1, 0]
