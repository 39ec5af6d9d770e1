"""Writing systems of texts and locales."""

import regex

#: Character classes, without brackets. Chinese text is in the "Japanese" script too.
JAPANESE_CHARACTERS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
UNSPACED_CHARACTERS = JAPANESE_CHARACTERS + r"\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

# In order of precedence for mixed text.
_SCRIPT_PATTERNS = {
    "Japanese": regex.compile(f"[{JAPANESE_CHARACTERS}]"),
    **{
        name: regex.compile(rf"\p{{{name}}}")
        for name in ("Hangul", "Cyrillic", "Greek", "Arabic", "Hebrew", "Thai", "Devanagari")
    },
}
_UNSPACED_PATTERN = regex.compile(f"[{UNSPACED_CHARACTERS}]")
_SCRIPT_BY_LANGUAGE = {
    **dict.fromkeys(("ja", "zh"), "Japanese"),
    **dict.fromkeys(("bg", "mk", "mn", "ru", "sr", "uk"), "Cyrillic"),
    **dict.fromkeys(("ar", "fa"), "Arabic"),
    **dict.fromkeys(("hi", "ne"), "Devanagari"),
    "ko": "Hangul",
    "el": "Greek",
    "he": "Hebrew",
    "th": "Thai",
}


def detect_script(text: str) -> str:
    """Return the name of the first non-Latin script that occurs in `text`, or "Latin"."""
    if text.isascii():
        return "Latin"
    return next((name for name, letter in _SCRIPT_PATTERNS.items() if letter.search(text)), "Latin")


def get_locale_script(locale: str) -> str:
    """Return the script of a `locale` such as "uk_UA", named as by :func:`detect_script`."""
    return "Latin" if "Latn" in locale else _SCRIPT_BY_LANGUAGE.get(locale.split("_")[0], "Latin")


def is_unspaced(text: str) -> bool:
    """Return whether `text` uses a script in which spaces do not delimit every word."""
    return bool(_UNSPACED_PATTERN.search(text))
