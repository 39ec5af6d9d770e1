"""The tokenizer: one scanner, with a token pattern each for prose, tags and search queries."""

import html
from collections.abc import Iterator
from typing import NamedTuple

import regex

from .japanese import Morpheme, analyze_japanese
from .normalizer import fold_text
from .scripts import JAPANESE_CHARACTERS as _JAPANESE
from .tokens import SENTENCE_BREAK, PartOfSpeech, Word

#: Digits are part of a word (co2), and punctuation other than a full stop is skipped.
PROSE_PATTERN = regex.compile(
    rf"(?V1)(?P<japanese>\d*[{_JAPANESE}][{_JAPANESE}\d]{{0,1000}})"
    rf"|(?P<word>[[\p{{L}}\p{{M}}\p{{N}}]--[{_JAPANESE}]]+)"
    r"|(?P<full_stop>。|[.!?]$)"
)
#: Numbers and symbols are tokens, since they distinguish tags (c, c++; <5, >5).
TAG_PATTERN = regex.compile(
    rf"(?V1)(?P<japanese>[{_JAPANESE}--・]{{1,200}})"
    r"|(?P<number>[<>≤≥]?\d+(?:[.,:/-]\d+)*)"
    rf"|(?P<word>[[\p{{L}}\p{{M}}]--[{_JAPANESE}]]+[+#]*)(?:['’]s\b)?"
    rf"|(?P<list_separator>[,/&;・、·]|(?<=[{_JAPANESE}])[_ ](?=[{_JAPANESE}]))"
    r"|(?P<qualifier_start>[(:]| - )"
    r"|(?P<symbol>[^\s\p{Pd}\p{Cf}_.'’)]|^-(?=\d))"
)
#: A quoted phrase, or a word after a sign, is Solr syntax.
QUERY_PATTERN = regex.compile(
    r'(?P<syntax>"[^"]*"?|[-+]\S+)'
    rf'|(?P<japanese>(?=[^\s",、]*[{_JAPANESE}])[^\s",、]+)'
    r'|(?P<word>[^\s",、]+)'
)

_URL_OR_EMAIL = regex.compile(r"(?:https?://|ftp://|www\.)[!-~]+|(?<![\w.+-])[a-z0-9.+_-]+@[!-~]+")
_HTML_TAG = regex.compile(r"</?[a-zA-Z][^<>]{0,500}>")
# `html.unescape` passes the digits to `int`, which raises on more than 4,300 of them.
_OVERLONG_CHARACTER_REFERENCE = regex.compile(r"&#\d{20,};?")


class Token(NamedTuple):
    #: The name of the pattern's group that matched.
    category: str
    text: str
    #: The offset of `text` in the scanned string.
    start: int
    #: Set for the category "japanese".
    morpheme: Morpheme | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def scan_tokens(text: str, pattern: regex.Pattern[str]) -> Iterator[Token]:
    """Yield a token per match of `pattern`, or per morpheme of a match of its group "japanese".

    >>> [token.text for token in scan_tokens("co2の排出", TAG_PATTERN)]
    ['co', '2', 'の', '排出']
    """
    for match in pattern.finditer(text):
        category, start = match.lastgroup or "", match.start()
        if category != "japanese":
            yield Token(category, match[category], start)
            continue
        for morpheme in analyze_japanese(match[category]):
            start = text.index(morpheme.surface, start)
            yield Token(category, morpheme.surface, start, morpheme)
            start += len(morpheme.surface)


def tokenize_text(text: str) -> list[Word]:
    """Return the words of running text.

    >>> [word.form for word in tokenize_text("Wind power: 風力で発電した")]
    ['wind', 'power', '風力', 'で', '発電', 'する', 'た']
    """
    return [word for chunk in split_chunks(text) for word in tokenize_chunk(chunk)]


def split_chunks(text: str) -> list[str]:
    """Remove HTML markup and split at whitespace. Callers cache the words of each chunk."""
    if "<" in text:
        text = _HTML_TAG.sub(" ", text)
    if "&#" in text:
        text = _OVERLONG_CHARACTER_REFERENCE.sub(" ", text)
    return html.unescape(text).replace("\n", " 。 ").split()


def tokenize_chunk(chunk: str) -> list[Word]:
    """Return the words of one `chunk`, without URLs and email addresses."""
    text = _URL_OR_EMAIL.sub(" ", fold_text(chunk))
    return [_make_word(token) for token in scan_tokens(text, PROSE_PATTERN)]


def _make_word(token: Token) -> Word:
    if morpheme := token.morpheme:
        return Word(morpheme.dictionary_form, morpheme.part_of_speech)
    if token.category == "full_stop":
        return SENTENCE_BREAK
    return Word(token.text, PartOfSpeech.NUMERAL if token.text.isdigit() else PartOfSpeech.NOUN)
