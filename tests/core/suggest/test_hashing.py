import numpy as np
import pytest

from ckanext.taghierarchy.core.arrays.phrase_matcher import SEPARATOR_TOKEN
from ckanext.taghierarchy.core.arrays.ragged import RaggedArray
from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.suggest.hashing import MAX_TOKENS, TokenizedDocuments
from ckanext.taghierarchy.core.suggest.indexing import Examples


@pytest.mark.parametrize(
    "notes",
    ["", "<p>Écoles. See https://example.org</p>\n風力で発電した 가스", "ab 地図 " * MAX_TOKENS],
)
def test_draft_and_corpus_are_tokenized_equally(notes):
    indexed = Examples(Corpus([Dataset("", "Wind", notes, ("a",))])).tokenize_examples(
        np.array([0])
    )
    typed = TokenizedDocuments.from_text("Wind", notes)
    assert indexed.tokens.items.tolist() == typed.tokens.items.tolist()
    assert indexed.in_title.tolist() == typed.in_title.tolist()


def test_append_title_tokens_extends_each_document():
    documents = TokenizedDocuments(
        RaggedArray.from_lists([[1, SEPARATOR_TOKEN], [2, SEPARATOR_TOKEN], [3, SEPARATOR_TOKEN]]),
        np.zeros(6, bool),
    )
    tokens, in_title = documents.append_title_tokens(
        RaggedArray.from_lists([[7, SEPARATOR_TOKEN], [], [8, 9, SEPARATOR_TOKEN]])
    )
    assert [tokens.get_row(i).tolist() for i in range(3)] == [[1, 0, 7, 0], [2, 0], [3, 0, 8, 9, 0]]
    assert in_title.nonzero()[0].tolist() == [2, 3, 8, 9, 10]


@pytest.mark.parametrize(
    ("first", "second"), [("city", "cities"), ("bus", "buses"), ("réseau", "reseaux")]
)
def test_singular_and_plural_have_one_token(first, second):
    tokens = TokenizedDocuments.from_text(first, second).tokens.items
    assert tokens[0] == tokens[2] != SEPARATOR_TOKEN
