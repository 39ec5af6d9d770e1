"""Finding terms in a text."""

import pytest

from ckanext.taghierarchy.core.autotag.matching import TermMatcher

MATCHER = TermMatcher(
    ["避難", "避難所", "福祉避難所", "京都", "下水", "bus stop", "art", "AED", "!"]
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("避難所一覧", ["避難所"]),
        ("福祉避難所と避難の手引き", ["福祉避難所", "避難"]),
        ("東京都の下水道", []),
        ("ＡＥＤ設置場所", ["AED"]),
        ("Night Bus-Stops, by department!", ["bus stop"]),
        ("", []),
    ],
)
def test_find_terms_returns_longest_whole_matches(text, expected):
    assert MATCHER.find_terms(text) == expected
