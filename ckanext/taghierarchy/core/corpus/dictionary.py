"""The words that a visitor may type, from the frequency lists of the wordfreq package."""

import gzip
from collections import Counter
from itertools import chain, islice

import msgpack
import numpy as np

from .corpus import Corpus

#: Every site gets the whole list of English and of its own languages, about 30,000 words each.
MAX_SITE_LANGUAGES = 3
#: A language is the site's if its most frequent words cover this fraction of the remaining text.
MIN_LANGUAGE_COVERAGE, DETECTION_WORD_COUNT = 0.05, 500
#: Every site also gets this many of the most frequent words of each of these languages.
FOREIGN_WORD_COUNT, FOREIGN_LANGUAGES = 5_000, ("de", "es", "fr", "it", "pt", "zh")


def select_dictionary_words(corpus: Corpus) -> list[str]:
    """Return distinct folded words. Only the choice of languages depends on `corpus`."""
    paths = _get_list_paths()
    lists = [_read_word_list(paths[language]) for language in ["en", *detect_languages(corpus)]]
    lists += [_read_word_list(paths[code], FOREIGN_WORD_COUNT) for code in FOREIGN_LANGUAGES]
    return [*filter(str.isalpha, dict.fromkeys(chain(*lists)))]


def detect_languages(corpus: Corpus) -> list[str]:
    """Return the codes of the languages that cover most of the text, by greedy set cover."""
    texts = corpus.texts
    counts: Counter[str] = Counter()
    for word, count in zip(texts.words[1:], np.bincount(texts.tokens)[1:].tolist(), strict=True):
        counts[word.form] += count
    uncovered = {
        language: counts.keys() & _read_word_list(path, DETECTION_WORD_COUNT)
        for language, path in sorted(_get_list_paths().items())
    }
    languages = []
    for _ in range(MAX_SITE_LANGUAGES):
        coverage = {code: sum(map(counts.__getitem__, words)) for code, words in uncovered.items()}
        best = max(coverage, key=coverage.__getitem__)
        if coverage[best] <= MIN_LANGUAGE_COVERAGE * counts.total():
            break
        languages.append(best)
        uncovered = {code: words - uncovered[best] for code, words in uncovered.items()}
    return languages


def _get_list_paths() -> dict[str, str]:
    from wordfreq import available_languages  # The import takes 0.2 s.

    return available_languages("small")


def _read_word_list(path: str, limit: int | None = None) -> list[str]:
    """Read the `limit` most frequent words. `wordfreq.top_n_list` would load and cache them all."""
    with gzip.open(path) as stream:
        # The cBpack format is an array: a header, then a list of words for each frequency.
        unpacker = msgpack.Unpacker(stream, read_size=1 << 14)
        unpacker.read_array_header()
        unpacker.skip()
        return list(islice(chain.from_iterable(unpacker), limit))
