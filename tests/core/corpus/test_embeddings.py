import random

import numpy as np
import pytest

from ckanext.taghierarchy.core.corpus import embeddings
from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings import CorpusEmbeddings, load_embedding_model
from ckanext.taghierarchy.core.corpus.embeddings_tokenizer import SubwordTokenizer
from ckanext.taghierarchy.core.errors import InputError
from tests.embedding_models import write_model

VECTORS = {"▁bus": [3, 0, 0], "▁school": [0, 4, 0], "s": [0, 0, 1], "▁unused": [9, 9, 9]}


@pytest.fixture
def directory(tmp_path):
    return write_model(tmp_path, VECTORS)


@pytest.mark.parametrize("dtype", ["F32", "F16"])
def test_embed_words_sums_piece_rows_and_ignores_unknown_pieces(tmp_path, dtype, monkeypatch):
    monkeypatch.setattr(embeddings, "WEIGHT_BLOCK_SIZE", 2)
    model = load_embedding_model(str(write_model(tmp_path, VECTORS, dtype)))
    vectors = model.embed_words(["schools", "bus", "ξ", ""])
    assert vectors.tolist() == [[0, 4, 1], [3, 0, 0], [0, 0, 0], [0, 0, 0]]


def test_embed_texts_returns_unit_vector_for_each_text_including_duplicates(directory):
    vectors = load_embedding_model(str(directory)).embed_texts(["School BUS.", "", "School BUS."])
    assert np.allclose(vectors, [[0.6, 0.8, 0], [0, 0, 0], [0.6, 0.8, 0]])


def test_embed_texts_accepts_empty_list(directory):
    assert load_embedding_model(str(directory)).embed_texts([]).shape == (0, 3)


def test_corpus_embeddings_follow_order_of_tags_and_rows(directory):
    corpus = Corpus([Dataset(title="bus", tags=("school",)), Dataset(title="a", tags=("bus",))])
    embedded = CorpusEmbeddings(corpus, load_embedding_model(str(directory)))
    assert embedded.tag_vectors.tolist() == [[1, 0, 0], [0, 1, 0]]
    assert np.allclose(embedded.embed_datasets(np.arange(2)), [[1, 0, 0], [0.5**0.5, 0.5**0.5, 0]])


@pytest.mark.parametrize("seed", range(3))
def test_pruned_tokenizer_matches_full_tokenizer(tmp_path, seed, monkeypatch):
    rng = random.Random(seed)

    def make_word(max_length):
        return "".join(rng.choices("abcé交𠮷", k=rng.randint(1, max_length)))

    pieces = dict.fromkeys(rng.choice(["▁", ""]) + make_word(7) for _ in range(3000))
    write_model(tmp_path, {piece: [0] for piece in pieces})
    words = [make_word(12) for _ in range(40)]
    tokenizer = SubwordTokenizer(tmp_path / "tokenizer.json")
    assert len(tokenizer._find_matchable_pieces(words)) < len(pieces) / 2
    pruned = tokenizer.encode_words(words)
    monkeypatch.setattr(tokenizer, "_find_matchable_pieces", lambda _: np.arange(len(pieces) + 1))
    full = tokenizer.encode_words(words)
    assert pruned.items.tolist() == full.items.tolist()
    assert pruned.offsets.tolist() == full.offsets.tolist()


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("fault", ["missing", "truncated", "other content"])
def test_load_rejects_damaged_file(directory, name, fault):
    path = directory / name
    path.write_bytes(path.read_bytes()[:-5] if fault == "truncated" else b'["not a model"]')
    if fault == "missing":
        path.unlink()
    with pytest.raises(InputError, match="Cannot read the embedding model"):
        load_embedding_model(str(directory))


def test_load_rejects_weights_of_another_tokenizer(directory, tmp_path_factory):
    other = write_model(tmp_path_factory.mktemp("other"), {"a": [1]})
    (other / "model.safetensors").replace(directory / "model.safetensors")
    with pytest.raises(InputError, match="2 vectors for 5 tokens"):
        load_embedding_model(str(directory))


def test_default_model_puts_translations_nearest():
    english, others = ["hospital", "school", "bicycle"], ["病院", "escuela", "Fahrrad"]
    vectors = load_embedding_model().embed_texts(english + others)
    assert (vectors[:3] @ vectors[3:].T).argmax(axis=1).tolist() == [0, 1, 2]
