import pytest
from hypothesis import example, given, settings

from ckanext.taghierarchy.core.text.tokenizer import (
    PROSE_PATTERN,
    QUERY_PATTERN,
    TAG_PATTERN,
    scan_tokens,
    tokenize_text,
)
from tests.core.strategies import HUGE_TEXTS, TEXTS


def get_forms(text):
    return [word.form for word in tokenize_text(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<p>R&amp;D in CO2</p>", ["r", "d", "in", "co2"]),
        ("See https://example.org/a or a.b@example.org", ["see", "or"]),
        ("End. Next\nline", ["end", "\n", "next", "\n", "line"]),
        ("ｺﾞﾐを集めた", ["ゴミ", "を", "集める", "た"]),
        ("water\0air\ud800soil", ["water", "air", "soil"]),
    ],
)
def test_tokenize_text_returns_folded_words_without_markup(text, expected):
    assert get_forms(text) == expected


def test_tokenize_text_skips_overlong_character_reference():
    assert get_forms(f"water {HUGE_TEXTS['character_reference']} &#97;ir") == ["water", "air"]


@pytest.mark.parametrize("name", HUGE_TEXTS)
def test_tokenize_text_continues_after_huge_input(name):
    assert get_forms(HUGE_TEXTS[name] + " water")[-1] == "water"


@pytest.mark.parametrize("separator", ["\0", "\ud800"])
def test_scan_tokens_analyzes_japanese_on_both_sides_of_invalid_character(separator):
    tokens = scan_tokens(f"風力{separator}発電", QUERY_PATTERN)
    assert [(token.text, token.start) for token in tokens] == [("風力", 0), ("発電", 3)]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(TEXTS)
@example(HUGE_TEXTS["katakana"])
def test_scan_tokens_yields_ordered_substrings(text):
    for pattern in PROSE_PATTERN, TAG_PATTERN, QUERY_PATTERN:
        end = 0
        for token in scan_tokens(text, pattern):
            assert end <= token.start < token.end
            assert text[token.start : token.end] == token.text
            end = token.end


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(TEXTS)
def test_tokenize_text_returns_nonempty_encodable_words(text):
    assert all(form.encode() and "\0" not in form for form in get_forms(text))
