import pytest
from hypothesis import given, settings

from ckanext.taghierarchy.core.text.stemmer import stem_word
from ckanext.taghierarchy.core.text.tokenizer import tokenize_text
from tests.core.strategies import TEXTS


@pytest.mark.parametrize(
    ("singular", "plural"),
    [("city", "cities"), ("bus", "buses"), ("tax", "taxes"), ("journal", "journaux")],
)
def test_stem_word_maps_plural_and_singular_to_one_stem(singular, plural):
    assert stem_word(singular) == stem_word(plural)


@pytest.mark.parametrize("word", ["news", "class", "analysis", "gas", "pays", "発電"])
def test_stem_word_keeps_word_without_plural_ending(word):
    assert stem_word(word) == word


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(TEXTS)
def test_stem_word_returns_nonempty_stem(text):
    assert all(stem_word(word.form) for word in tokenize_text(text))
