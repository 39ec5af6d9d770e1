"""The token spans of a text that start and end at word boundaries."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ..text.stemmer import stem_word
from ..text.tokenizer import PROSE_PATTERN, Token, scan_tokens
from .stoplists import DELIMITER_STEMS

#: Only this many characters of a text are read.
MAX_TEXT_LENGTH = 500
#: A longer term is never found.
MAX_SPAN_LENGTH = 8


class Span(NamedTuple):
    """The tokens from `start` up to, but not including, `end`."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class ScannedText:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFKC", text[:MAX_TEXT_LENGTH])
        tokens = scan_tokens(self.text, PROSE_PATTERN)
        self.tokens = [token for token in tokens if token.category != "full_stop"]
        self.stems = [stem_word(token.text.casefold()) for token in self.tokens]

    def get_key(self, span: Span) -> str:
        """Return a string that ignores case, width, spacing, punctuation and plural endings."""
        return "".join(self.stems[span.start : span.end])

    def get_surface(self, span: Span) -> str:
        return self.text[self.tokens[span.start].start : self.tokens[span.end - 1].end]

    def is_adjacent(self, index: int) -> bool:
        """Return whether token `index` continues the phrase of the previous token."""
        if not 0 < index < len(self.tokens):
            return False
        previous, token = self.tokens[index - 1 : index + 1]
        separator = self.text[previous.end : token.start]
        is_japanese = previous.morpheme or token.morpheme
        return not separator or (not is_japanese and separator in (" ", "-"))

    def is_word_boundary(self, index: int) -> bool:
        """Return False if token `index` is a suffix or follows a prefix, as in 避難|所."""
        if not self.is_adjacent(index) or self.stems[index] in DELIMITER_STEMS:
            return True
        return not (_is_prefix(self.tokens[index - 1]) or _is_suffix(self.tokens[index]))

    def iter_spans(self) -> Iterator[Span]:
        """Yield each span of up to `MAX_SPAN_LENGTH` tokens between two word boundaries."""
        boundaries = list(filter(self.is_word_boundary, range(len(self.tokens) + 1)))
        for position, start in enumerate(boundaries, 1):
            ends = boundaries[position : position + MAX_SPAN_LENGTH]
            yield from (Span(start, end) for end in ends if end - start <= MAX_SPAN_LENGTH)


def make_term_key(term: str) -> str:
    """Return the key by which `term` is found in a text.

    >>> make_term_key("Bus-Stops"), make_term_key("ﾊｻﾞｰﾄﾞ マップ")
    ('busstop', 'ハザードマップ')
    """
    return "".join(ScannedText(term).stems)


def _is_prefix(token: Token) -> bool:
    return token.morpheme is not None and token.morpheme.feature.pos1 == "接頭辞"


def _is_suffix(token: Token) -> bool:
    """UniDic tags many one-character suffixes as nouns, such as 道 in 下水道."""
    if token.morpheme is None:
        return False
    part_of_speech = token.morpheme.feature.pos1
    is_short_noun = part_of_speech == "名詞" and len(token.text) == 1 and token.text.isalpha()
    return part_of_speech == "接尾辞" or is_short_noun
