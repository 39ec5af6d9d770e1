"""The language of each tag, and elisions that slugs have lost."""

from collections import Counter

import numpy as np

from ...arrays.sparse import make_incidence_matrix
from ...corpus.corpus import Corpus
from ...text.lexicon import ELIDED_WORDS, FUNCTION_WORDS, GRAMMARS
from ...text.normalizer import strip_accents
from .mentions import get_leading_tokens
from .usage import TagUsage

#: Pseudo-votes for English in the site's total, which decide if the site has no text.
ENGLISH_PRIOR_VOTES = 2
#: Pseudo-votes for the site's main language in each tag's total.
SITE_PRIOR_VOTES = 4

_LANGUAGES = list(GRAMMARS)
_LETTERS_AFTER_ELISION = "aeiouh"


def detect_tag_languages(corpus: Corpus, usage: TagUsage) -> list[str]:
    """Return a key of `GRAMMARS` for each column of `usage`.

    Each function word in the text of a tag's datasets is a vote for the languages that have it.
    """
    texts, votes = corpus.texts, _get_language_votes(corpus)
    tokens = get_leading_tokens(corpus, usage.first_rows)
    shape = usage.tag_set_count, len(votes)
    tag_set_votes = make_incidence_matrix(tokens.get_row_indices(), tokens.items, shape) @ votes
    tag_tokens = texts.tokens[: texts.offsets[len(corpus.tags)]]
    site_votes = tag_set_votes.sum(axis=0) + votes[tag_tokens].sum(axis=0)
    site_votes[_LANGUAGES.index("en")] += ENGLISH_PRIOR_VOTES
    tag_votes = usage.tag_sets.T @ tag_set_votes + SITE_PRIOR_VOTES * site_votes / site_votes.max()
    return [_LANGUAGES[index] for index in tag_votes.argmax(axis=1)]


def _get_language_votes(corpus: Corpus) -> np.ndarray:
    """Return a matrix of shape (words, languages) with 1 for each language's function words."""
    function_words = [GRAMMARS[language].function_words for language in _LANGUAGES]
    votes = np.zeros((len(corpus.texts.words), len(_LANGUAGES)), dtype=np.float32)
    for token, word in enumerate(corpus.texts.words):
        if word.form in FUNCTION_WORDS:
            votes[token] = [word.form in words for words in function_words]
    return votes


def find_elisions(corpus: Corpus) -> dict[str, str]:
    """Map words that lost an apostrophe in a slug to their original form: "leau" to "l'eau".

    A word is included if the texts have it more often with the apostrophe, unlike "lait".
    """
    texts = corpus.texts
    tokens = texts.tokens[texts.offsets[len(corpus.tags)] :]
    forms = [strip_accents(word.form) for word in texts.words]
    form_counts: Counter[str] = Counter()
    for form, count in zip(forms, np.bincount(tokens).tolist(), strict=False):
        form_counts[form] += count
    is_elided = np.array([word.form in ELIDED_WORDS for word in texts.words])
    positions = np.flatnonzero(is_elided[tokens[:-1]])
    bigrams = zip(tokens[positions].tolist(), tokens[positions + 1].tolist(), strict=True)
    return {
        first + second: f"{first}'{second}"
        for (first, second), count in Counter((forms[a], forms[b]) for a, b in bigrams).items()
        if second[0] in _LETTERS_AFTER_ELISION
        and second not in FUNCTION_WORDS
        and count > form_counts[first + second]
    }
