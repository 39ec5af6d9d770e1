"""Normal forms of strings, from the least lossy to the most."""

import unicodedata

import regex

# Other scripts' combining marks distinguish letters (й, が). Russian often omits the one on ё.
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+|(?<=е)\u0308")
_SEARCH_EQUIVALENTS: dict[int, int | str] = {
    **{katakana: katakana - 0x60 for katakana in range(ord("ァ"), ord("ヶ") + 1)},
    **dict.fromkeys(map(ord, "-_'’"), " "),
}


def collapse_whitespace(text: str) -> str:
    """Trim `text`, and replace each run of whitespace with one space."""
    return " ".join(text.split())


def fold_text(text: str) -> str:
    """Apply NFKC and case folding, and collapse whitespace.

    >>> fold_text(" ＡＥＤ  Map")
    'aed map'
    """
    return collapse_whitespace(unicodedata.normalize("NFKC", text).casefold())


def strip_accents(text: str) -> str:
    """Remove the diacritics that writers often omit from folded `text`.

    >>> strip_accents("qualité œuf ガス")
    'qualite oeuf ガス'
    """
    if text.isascii():
        return text
    stripped = _ACCENT.sub("", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", stripped).replace("œ", "oe")


def make_search_key(text: str) -> str:
    """Remove differences of width, case, kana type, accents and word separators.

    >>> make_search_key("ｺﾞﾐ Qualité_de-l'air")
    'ごみ qualite de l air'
    """
    return collapse_whitespace(strip_accents(fold_text(text)).translate(_SEARCH_EQUIVALENTS))
