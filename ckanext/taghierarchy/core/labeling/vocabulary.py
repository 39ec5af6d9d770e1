"""The words that a label may use: nouns, verbs and adjectives, in dictionary form."""

from collections import Counter

import numpy as np

from ..corpus.texts import TokenizedTexts
from ..text.korean import strip_korean_particle
from ..text.stemmer import stem_word
from ..text.stopwords import select_stop_words
from ..text.tokens import PartOfSpeech

_CONTENT_PARTS = (PartOfSpeech.NOUN, PartOfSpeech.VERB, PartOfSpeech.ADJECTIVE)


class LabelVocabulary:
    """Words, indexed in code point order. Forms with one stem are one word."""

    def __init__(self, texts: TokenizedTexts) -> None:
        form_counts, verb_counts = _count_forms(texts)
        stop_words = select_stop_words(form_counts)
        form_by_stem: dict[str, str] = {}
        canonical_forms: dict[str, str] = {}
        for form in sorted(form_counts.keys() - stop_words, key=lambda f: (-form_counts[f], f)):
            if (bare := strip_korean_particle(form, form_counts)) not in stop_words:
                canonical_forms[form] = form_by_stem.setdefault(stem_word(bare), bare)

        #: The most frequent form of each word.
        self.forms = sorted(form_by_stem.values())
        index = {form: i for i, form in enumerate(self.forms)}
        self._index_by_stem = {stem: index[form] for stem, form in form_by_stem.items()}
        self._verbs = {
            index[form]
            for form, count in verb_counts.items()
            if form in index and 2 * count > form_counts[form]
        }
        #: For each token of `texts`, its word, or -1.
        self.word_by_token = np.array(
            [
                index[canonical_forms[form]]
                if part in _CONTENT_PARTS and form in canonical_forms
                else -1
                for form, part in texts.words
            ],
            dtype=np.int32,
        )
        #: The number of occurrences of each word.
        self.counts = self.count_words(texts.tokens)

    def count_words(self, tokens: np.ndarray) -> np.ndarray:
        """Return the number of occurrences of each word among `tokens`."""
        token_counts = np.bincount(tokens, minlength=len(self.word_by_token))
        return np.bincount(self.word_by_token + 1, token_counts, len(self.forms) + 1)[1:]

    def find_word(self, form: str) -> int | None:
        return self._index_by_stem.get(stem_word(form))

    def is_verb(self, word: int) -> bool:
        return word in self._verbs


def _count_forms(texts: TokenizedTexts) -> tuple[Counter[str], Counter[str]]:
    """Return the occurrences of each form as any content word, and as a verb."""
    token_counts = np.bincount(texts.tokens, minlength=len(texts.words)).tolist()
    form_counts: Counter[str] = Counter()
    verb_counts: Counter[str] = Counter()
    for (form, part), count in zip(texts.words, token_counts, strict=True):
        if part in _CONTENT_PARTS:
            form_counts[form] += count
        if part == PartOfSpeech.VERB:
            verb_counts[form] += count
    return form_counts, verb_counts
