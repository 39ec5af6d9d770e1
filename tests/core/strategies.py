"""Hypothesis strategies for malformed text."""

from hypothesis import strategies as st

FRAGMENTS = [
    *"\0\ud800\udfff\ufeff\u200d\u202e\u0301\u3099\u3000\x1c\x85\n\t ",
    *"ｶﾞーㇷ゚々〇𠮷㍿ﷺİßǅ²½٣Ⅷ①😀",
    *"\"'’()<>,/&;:#+-_.。・、",
    *("&#", "&#x", "&#0;", "&#xd800;", "&amp", "<b>", "http://", "a@b", " > "),
    *("water", "of", "and", "non", "l'", "2020", "発電", "の", "東京都", "대기오염", "น้ำ"),
]
#: Any code points, including NUL and lone surrogates, mixed with markup and words.
TEXTS = st.lists(
    st.sampled_from(FRAGMENTS) | st.text(st.characters(exclude_categories=()), max_size=3),
    max_size=8,
).map("".join)

#: By name, since pytest would use the value as the test's id.
HUGE_TEXTS = {
    "character_reference": "&#" + "1" * 4301,
    "hexadecimal_reference": "&#x" + "f" * 5000,
    "numeral": "9" * 100_000,
    "japanese_numeral": "9" * 100_000 + "年",
    "word": "a" * 100_000,
    "words": "water quality " * 10_000,
    "kanji": "発電" * 50_000,
    "katakana": "ア" * 100_000,
    "hangul": "오염" * 50_000,
    "combining_marks": "a" + "\u0301\u0316" * 10_000,
    "expanding_ligatures": "ﷺ" * 20_000,
    "brackets": "<a(" * 30_000,
    "path": "a > " * 30_000,
}
