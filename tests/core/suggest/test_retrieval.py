import pytest

from ckanext.taghierarchy.core.suggest import retrieval
from ckanext.taghierarchy.core.suggest.hashing import TokenizedDocuments
from ckanext.taghierarchy.core.suggest.retrieval import TermVectors, TfidfIndex


def compute_cosines(titles, query):
    index = TfidfIndex.from_batches(
        [TermVectors.from_documents(TokenizedDocuments.from_text(title, "")) for title in titles]
    )
    return index.search(
        TermVectors.from_documents(TokenizedDocuments.from_text(query, "")), is_indexed=True
    ).compute_dot_products(len(titles))


def test_cosine_ignores_accents_and_plurals():
    same, partial, other = compute_cosines(
        ["Écoles publiques", "ecole privée", "Routes"], "ecole publique"
    )
    assert same == pytest.approx(1, abs=0.01)
    assert same > partial > other == 0


def test_pruning_keeps_rare_shared_terms(monkeypatch):
    monkeypatch.setattr(retrieval, "MAX_POSTINGS", 4)
    titles = ["list. oak. one", "list. oak. two", "list. elm. three", "list. elm. four"]
    assert compute_cosines(titles, "oak").astype(bool).tolist() == [True, True, False, False]
    assert not compute_cosines(titles, "list. one").any()
