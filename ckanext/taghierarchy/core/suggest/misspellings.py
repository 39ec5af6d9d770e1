"""Find the labels that are probably typos of other labels, so that they are not suggested."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ..corpus.corpus import Corpus
from ..corpus.dictionary import select_dictionary_words
from ..text.spelling import SpellingCorrector
from ..text.stemmer import stem_word

#: A misspelled label has at most this many examples.
MAX_MISSPELLING_COUNT = 2
#: The correct label has at least this many times as many.
MIN_COUNT_RATIO = 3


def find_misspelled_labels(corpus: Corpus, names: Sequence[str], counts: np.ndarray) -> np.ndarray:
    """Return the rare labels that become a much more used one when their typos are corrected.

    `counts` is the number of examples of each of `names`. A plural or a dictionary word is no typo.
    """
    count_by_name = dict(zip(names, counts.tolist(), strict=True))
    common = [name for name, count in count_by_name.items() if count >= MIN_COUNT_RATIO]
    common.sort(key=lambda name: -count_by_name[name])
    common_words = [word for name in common for word in name.split()]
    correct_word = cache(SpellingCorrector(common_words).correct_word)
    typos_by_label = {}
    for label in np.flatnonzero(counts <= MAX_MISSPELLING_COUNT).tolist():
        words = names[label].split()
        corrected = [*map(correct_word, words)]
        is_common = count_by_name.get(" ".join(corrected), 0) >= MIN_COUNT_RATIO * counts[label]
        if is_common and [*map(stem_word, words)] != [*map(stem_word, corrected)]:
            typos_by_label[label] = set(words).difference(corrected)
    dictionary = set(select_dictionary_words(corpus) if typos_by_label else ())
    labels = [label for label, typos in typos_by_label.items() if typos.isdisjoint(dictionary)]
    return np.array(labels, np.int32)
