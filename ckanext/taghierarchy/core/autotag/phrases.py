"""Whole noun phrases of titles, found by accessor variety.

A fragment, such as 国勢 or "motor", always has the same neighbor on one side. A whole phrase occurs
at a delimiter, or next to several different words.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

import regex

from ..text.korean import is_korean_predicate
from ..text.stopwords import select_stop_words
from ..text.tokenizer import Token
from .spans import ScannedText, Span
from .stoplists import DELIMITER_STEMS, MODIFIER_STEMS, NONFINAL_STEMS

MAX_PHRASE_TOKENS = 4
#: In characters.
MIN_LENGTH, MIN_ASCII_LENGTH, MAX_JAPANESE_LENGTH = 2, 3, 12
#: A side of a phrase that is never at a delimiter needs this many distinct neighbors.
MIN_ACCESSOR_VARIETY = 3
#: A word in capitals of up to this length is an acronym, and keeps its case.
MAX_ACRONYM_LENGTH = 4

#: The neighbor of a phrase that is at a delimiter.
_DELIMITER = ""
_PARTICIPLE = regex.compile(r"(?<=\w\w[^e])(?<!sh)ed$")


@dataclass
class PhraseStatistics:
    surfaces: Counter[str] = field(default_factory=Counter)
    #: The stems before and after each occurrence.
    contexts: set[tuple[str, str]] = field(default_factory=set)
    is_compound: bool = False

    @property
    def name(self) -> str:
        """The most frequent spelling."""
        return min(self.surfaces, key=lambda surface: (-self.surfaces[surface], surface))

    @property
    def is_whole(self) -> bool:
        if (_DELIMITER, _DELIMITER) in self.contexts:
            return True
        return all(
            _DELIMITER in side or len(side) >= MIN_ACCESSOR_VARIETY
            for side in map(set, zip(*self.contexts, strict=True))
        )


def find_whole_phrases(titles: Iterable[str]) -> list[PhraseStatistics]:
    """Return the whole noun phrases of `titles`."""
    texts = list(map(ScannedText, titles))
    word_counts = Counter(token.text.casefold() for text in texts for token in text.tokens)
    stop_words = select_stop_words(word_counts)
    phrases: dict[str, PhraseStatistics] = defaultdict(PhraseStatistics)
    for text in texts:
        for span, context in _iter_candidates(text, stop_words):
            phrase = phrases[text.get_key(span)]
            phrase.surfaces[_normalize_case(text.get_surface(span))] += 1
            phrase.contexts.add(context)
            phrase.is_compound = any(map(text.is_word_boundary, range(span.start + 1, span.end)))
    return [phrase for phrase in phrases.values() if phrase.is_whole]


def _iter_candidates(
    text: ScannedText, stop_words: Container[str]
) -> Iterator[tuple[Span, tuple[str, str]]]:
    """Yield each noun phrase of `text`, with the stems before and after it."""
    is_content = _get_content_mask(text, stop_words)

    def get_neighbor(index: int, boundary: int) -> str:
        return text.stems[index] if text.is_adjacent(boundary) and is_content[index] else _DELIMITER

    for start, end in text.iter_spans():
        if (
            end - start <= MAX_PHRASE_TOKENS
            and all(is_content[start:end])
            and all(map(text.is_adjacent, range(start + 1, end)))
            and _is_plausible_term(text, Span(start, end))
        ):
            yield Span(start, end), (get_neighbor(start - 1, start), get_neighbor(end, end))


def _get_content_mask(text: ScannedText, stop_words: Container[str]) -> list[bool]:
    """Return whether each token can be part of a term. The suffix of one that cannot, cannot."""
    mask: list[bool] = []
    for index, (token, stem) in enumerate(zip(text.tokens, text.stems, strict=True)):
        is_delimiter = stem in DELIMITER_STEMS or token.text.casefold() in stop_words
        is_attached = not text.is_word_boundary(index) and not mask[-1]
        mask.append(_is_common_noun(token) and not is_delimiter and not is_attached)
    return mask


def _is_common_noun(token: Token) -> bool:
    if token.morpheme is None:
        return token.text.isalpha() and not is_korean_predicate(token.text)
    feature = token.morpheme.feature
    is_nominal = feature.pos1 in ("名詞", "接頭辞", "接尾辞", "形状詞")
    return is_nominal and feature.pos2 not in ("固有名詞", "数詞") and token.text.isalpha()


def _is_plausible_term(text: ScannedText, span: Span) -> bool:
    stems = text.stems[span.start : span.end]
    if MODIFIER_STEMS.issuperset(stems) or stems[-1] in NONFINAL_STEMS:
        return False
    length, last = len(text.get_surface(span)), text.tokens[span.end - 1]
    if last.morpheme is None:
        min_length = MIN_ASCII_LENGTH if last.text.isascii() else MIN_LENGTH
        return length >= min_length and not _PARTICIPLE.search(stems[-1])
    is_noun = last.morpheme.feature.pos1 in ("名詞", "接尾辞")
    return is_noun and MIN_LENGTH <= length <= MAX_JAPANESE_LENGTH


def _normalize_case(surface: str) -> str:
    return " ".join(
        word if word.isupper() and _count_capitals(word) <= MAX_ACRONYM_LENGTH else word.lower()
        for word in surface.split()
    )


def _count_capitals(word: str) -> int:
    return sum(map(str.isupper, word))
