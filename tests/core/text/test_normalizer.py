import pytest
from hypothesis import given, settings

from ckanext.taghierarchy.core.text.normalizer import fold_text, make_search_key, strip_accents
from tests.core.strategies import TEXTS


@pytest.mark.parametrize(
    ("text", "expected"), [("qualité", "qualite"), ("ёж", "еж"), ("й", "й"), ("が", "が")]
)
def test_strip_accents_keeps_marks_that_distinguish_letters(text, expected):
    assert strip_accents(text) == expected


def test_make_search_key_ignores_kana_type_and_separators():
    assert make_search_key("ゴミ_Map") == make_search_key("ごみ-ｍａｐ") == "ごみ map"


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(TEXTS)
def test_fold_text_is_idempotent(text):
    assert fold_text(fold_text(text)) == fold_text(text)
