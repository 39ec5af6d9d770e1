"""Estimates of whether a concept is a proper name, a noun or an adjective, without a tagger."""

from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ...corpus.corpus import Corpus
from ...text.lexicon import ADJECTIVE_ENDING, FUNCTION_WORDS
from ...text.stemmer import stem_word
from ...text.tokens import SENTENCE_BREAK
from .mentions import TextStatistics
from .phrases import Phrase
from .vocabulary import Vocabulary

#: Characters of each text in which capitalization is counted.
MAX_LEADING_CHARACTERS = 400
#: Any word may start a sentence, but a name is rarely in lower case, so that counts more.
LOWER_CASE_WEIGHT = 4
#: Pseudo-count of uncapitalized occurrences of each term.
UNCAPITALIZED_PRIOR_COUNT = 0.3
#: Pseudo-counts of each term's occurrences at a phrase boundary, and in total.
BOUNDARY_PRIOR_COUNT, OCCURRENCE_PRIOR_COUNT = 1, 3

_PHRASE_BOUNDARIES = {*FUNCTION_WORDS, SENTENCE_BREAK.form, *"のをにはがとで"}


class WordClasses(NamedTuple):
    """Arrays of shape (concepts,)."""

    #: From 0 to 1, by the capitalization of the concept's terms.
    proper_name_scores: np.ndarray
    #: The fraction of the occurrences of the concept's head in which it heads a phrase.
    noun_scores: np.ndarray
    #: Whether the concept is one word with the ending of an adjective.
    has_adjective_suffix: np.ndarray
    #: Whether the concept's last word has a plural ending, as names of classes often do.
    is_plural: np.ndarray


def estimate_word_classes(
    corpus: Corpus, concepts: Vocabulary, text: TextStatistics, is_place: np.ndarray
) -> WordClasses:
    """Estimate the word classes of `concepts`. A concept with `is_place` is a proper name."""
    datasets = [corpus.datasets[row] for row in concepts.usage.first_rows.tolist()]
    rates = _compute_capitalization_rates({t for d in datasets for t in (d.title, d.notes)})
    phrases = concepts.phrases
    mean_rates = [fmean([rates.get(t, 0) for t in p.non_numeric_terms] or [0]) for p in phrases]
    head_rates = {order: _compute_head_rates(text, order) for order in (False, True)}
    prior = BOUNDARY_PRIOR_COUNT / OCCURRENCE_PRIOR_COUNT
    return WordClasses(
        np.maximum(np.square(mean_rates), is_place),
        np.array([head_rates[p.is_head_initial].get(p.head, prior) for p in phrases]),
        np.array([len(p.terms) == 1 and bool(ADJECTIVE_ENDING.search(p.head)) for p in phrases]),
        np.array([_is_plural(*entry) for entry in zip(concepts.keys, phrases, strict=True)]),
    )


def _is_plural(key: str, phrase: Phrase) -> bool:
    return key.endswith("s") and not phrase.spelling_key.endswith("s")


def _compute_head_rates(text: TextStatistics, is_head_initial: bool) -> dict[str, float]:
    """Return the smoothed fraction of each term's occurrences that are at a phrase boundary.

    A noun precedes a function word in English and follows one in French. An adjective does not.
    """
    terms, id_count = text.term_rows.items, len(text.term_ids) + 1
    is_boundary = np.zeros(id_count)
    is_boundary[[text.term_ids[word] for word in _PHRASE_BOUNDARIES & text.term_ids.keys()]] = 1
    is_at_boundary = np.roll(is_boundary[terms], 1 if is_head_initial else -1)
    boundary_counts = np.bincount(terms, is_at_boundary, id_count) + BOUNDARY_PRIOR_COUNT
    rates = boundary_counts / (np.bincount(terms, minlength=id_count) + OCCURRENCE_PRIOR_COUNT)
    return dict(zip(text.term_ids, rates[1:].tolist(), strict=True))


def _compute_capitalization_rates(texts: Iterable[str]) -> dict[str, float]:
    """Return the smoothed fraction of each term's occurrences in `texts` that are capitalized."""
    capitalized: Counter[str] = Counter()
    uncapitalized: Counter[str] = Counter()
    for chunk, count in _count_non_initial_chunks(texts).items():
        word = chunk.strip(".,;:()*\"'").replace("’", "'").rpartition("'")[2]
        if word.istitle():
            capitalized[stem_word(word.lower())] += count
        elif word.islower() or word.isupper():
            weight = LOWER_CASE_WEIGHT if word.islower() else 1
            uncapitalized[stem_word(word.lower())] += weight * count
    return {
        term: count / (count + uncapitalized[term] + UNCAPITALIZED_PRIOR_COUNT)
        for term, count in capitalized.items()
    }


def _count_non_initial_chunks(texts: Iterable[str]) -> Counter[str]:
    """Count the words after each text's first, with their case. Skip texts in title case."""
    counts: Counter[str] = Counter()
    for text in texts:
        prefix = text[:MAX_LEADING_CHARACTERS]
        if not prefix.istitle() and not prefix.isupper():
            counts.update(prefix.replace("-", " ").split()[1:])
    return counts
