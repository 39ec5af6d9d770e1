"""Separate content words from dates, units, markup and the generic words of catalogues."""

import numpy as np
import regex

from ..corpus.corpus import Corpus
from ..text.korean import is_korean_predicate
from ..text.lexicon import CATALOGUE_TERMS, GRAMMARS, get_month_names
from ..text.tokens import PartOfSpeech
from .vocabulary import LabelVocabulary

#: A word with more of its occurrences next to a numeral is a unit, a counter or part of a date.
MAX_NUMERAL_ADJACENCY = 0.75

_DATES = "平成 令和 昭和 年度 年版 年月 月日 時点 現在 年月日 date year annee 년도"
_MARKUP = (
    "http https www com org gov html htm php aspx jpg jpeg png nbsp amp quot href url link click"
)
# What descriptions use to say that a dataset holds something, and the Japanese and Korean
# grammar that is left among the nouns and verbs.
_FILLERS = """
    include included including contain contained containing provide provided providing use used
    using show shown see refer available based related represent find found make made following
    update updated
    なる ない よる おく つく いう いく くる おる 行う 関する 対する 係る 基づく 含む 用いる 向ける
    ため よう とも ほか うち ごと 示す 대한 대해 따른 위한 통해 해당 관련 제공
"""
# A single character is an affix or an initial, and a word with a digit is a code or a date.
_FRAGMENT = regex.compile(r"^.$|\d|.{30}")
_DATE_OR_LETTER = regex.compile(r"(?:19|20)\d\d|^(?:q|fy)?\d|^\P{Han}$")


def get_content_word_mask(corpus: Corpus, vocabulary: LabelVocabulary) -> np.ndarray:
    """Return a mask over `vocabulary` of the words that can describe a subject."""
    forms = vocabulary.forms
    mask = ~_get_unit_mask(corpus, vocabulary)
    mask[[i for i, form in enumerate(forms) if _FRAGMENT.search(form)]] = False

    # A fragment that is a tag by itself, such as 水 or CO2, is a word.
    offsets = corpus.texts.offsets[: len(corpus.tags) + 1]
    tags = vocabulary.word_by_token[corpus.texts.tokens[offsets[:-1][np.diff(offsets) == 1]]]
    mask[[tag for tag in tags[tags >= 0] if not _DATE_OR_LETTER.search(forms[tag])]] = True

    generic = [*CATALOGUE_TERMS, *f"{_DATES} {_MARKUP} {_FILLERS}".split()]
    generic += [month for language in GRAMMARS for month in get_month_names(language)]
    mask[[word for word in map(vocabulary.find_word, generic) if word is not None]] = False
    mask[[i for i, form in enumerate(forms) if is_korean_predicate(form)]] = False
    return mask


def _get_unit_mask(corpus: Corpus, vocabulary: LabelVocabulary) -> np.ndarray:
    """Return a mask of the words that are nearly always adjacent to a numeral."""
    texts = corpus.texts
    is_numeral = np.array([part == PartOfSpeech.NUMERAL for _, part in texts.words])[texts.tokens]
    is_adjacent = np.zeros_like(is_numeral)
    is_adjacent[1:] |= is_numeral[:-1]
    is_adjacent[:-1] |= is_numeral[1:]
    adjacent_counts = vocabulary.count_words(texts.tokens[is_adjacent])
    return adjacent_counts > MAX_NUMERAL_ADJACENCY * vocabulary.counts
