"""A catalogue as documents to label: one for all editions of a dataset, without boilerplate."""

from collections import Counter

import numpy as np

from ..arrays.ragged import RaggedArray
from ..corpus.corpus import Corpus
from ..corpus.texts import TokenizedTexts
from ..text.scripts import detect_script
from ..text.tokens import PartOfSpeech
from .content_words import get_content_word_mask
from .index import PositionalIndex
from .vocabulary import LabelVocabulary

#: A sentence in the descriptions of this many datasets is boilerplate.
MIN_BOILERPLATE_REPEATS = 3
#: A word is displayed with a suffix that follows at least this share of its occurrences.
MIN_SUFFIX_SHARE = 0.75


class DeduplicatedDocuments:
    """The distinct documents, each the content words of a title and a description."""

    def __init__(self, corpus: Corpus) -> None:
        vocabulary = LabelVocabulary(corpus.texts)
        rng = np.random.default_rng(0)
        word_hashes = rng.integers(2**64, size=len(vocabulary.forms), dtype="uint64")
        self._content_words = _extract_content_words(corpus, vocabulary, word_hashes)

        # Without their numbers and dates, the editions of a dataset have the same words.
        text_hashes = _hash_spans(
            word_hashes[self._content_words.items], self._content_words.offsets
        )
        fields = np.column_stack([corpus.title_indices, corpus.notes_indices])
        _, first_rows, document_by_row = np.unique(
            text_hashes[fields].sum(axis=1), return_index=True, return_inverse=True
        )
        self._title_indices = corpus.title_indices[first_rows]
        by_field = self._content_words.take(fields[first_rows].ravel())
        self.index = PositionalIndex(vocabulary, RaggedArray(by_field.offsets[::2], by_field.items))
        #: Shape (datasets,): the document of each dataset.
        self.document_by_row = document_by_row
        #: The displayed form of each word of the vocabulary.
        self.display_forms = _attach_suffixes(corpus.texts, vocabulary)

    def get_title_word_mask(self, documents: np.ndarray) -> np.ndarray:
        """Return a mask over the vocabulary of the words in the titles of `documents`."""
        mask = np.zeros(len(self.display_forms), dtype=bool)
        mask[self._content_words.take(self._title_indices[documents]).items] = True
        return mask


def _extract_content_words(
    corpus: Corpus, vocabulary: LabelVocabulary, word_hashes: np.ndarray
) -> RaggedArray:
    """Return the content words of each text of `corpus`, without boilerplate sentences."""
    texts = corpus.texts
    # The appended entry is for index -1, a token outside the vocabulary.
    is_content = np.append(get_content_word_mask(corpus, vocabulary), False)
    positions = np.flatnonzero(is_content[vocabulary.word_by_token][texts.tokens])
    words = RaggedArray(
        np.searchsorted(positions, texts.offsets), vocabulary.word_by_token[texts.tokens[positions]]
    )
    sentence_starts = np.searchsorted(positions, np.flatnonzero(texts.tokens == 0))

    is_tag_or_title = np.arange(len(texts)) < len(corpus.tags)
    is_tag_or_title[corpus.title_indices] = True
    repeats = np.bincount(corpus.notes_indices, minlength=len(texts))
    is_boilerplate = _find_boilerplate(
        word_hashes[words.items], words.offsets, sentence_starts, repeats
    )
    return words.compress(is_tag_or_title.repeat(words.get_sizes()) | ~is_boilerplate)


def _find_boilerplate(
    hashes: np.ndarray, text_starts: np.ndarray, sentence_starts: np.ndarray, repeats: np.ndarray
) -> np.ndarray:
    """Return a mask of the words in frequent sentences, where text i counts `repeats[i]` times."""
    is_boundary = np.zeros(len(hashes) + 1, dtype=bool)
    is_boundary[text_starts] = is_boundary[sentence_starts] = True
    boundaries = np.flatnonzero(is_boundary)
    texts = np.searchsorted(text_starts, boundaries[:-1], side="right") - 1
    _, sentences = np.unique(_hash_spans(hashes, boundaries), return_inverse=True)
    counts = np.bincount(sentences, weights=repeats[texts])
    return (counts >= MIN_BOILERPLATE_REPEATS)[sentences].repeat(np.diff(boundaries))


def _hash_spans(hashes: np.ndarray, boundaries: np.ndarray) -> np.ndarray:
    """Return the sum of `hashes` between consecutive `boundaries`, modulo 2**64."""
    prefix_sums = np.zeros(len(hashes) + 1, dtype=np.uint64)
    np.cumsum(hashes, out=prefix_sums[1:])
    return np.diff(prefix_sums[boundaries])


def _attach_suffixes(texts: TokenizedTexts, vocabulary: LabelVocabulary) -> list[str]:
    """Return the vocabulary's forms, with bound stems such as 温暖 completed to 温暖化."""
    is_suffix = np.array(
        [
            len(form) == 1 and part == PartOfSpeech.NOUN and detect_script(form) == "Japanese"
            for form, part in texts.words
        ]
    )
    starts = np.flatnonzero(is_suffix[texts.tokens[1:]])
    bigrams = zip(texts.tokens[starts].tolist(), texts.tokens[starts + 1].tolist(), strict=True)
    forms = list(vocabulary.forms)
    for (token, suffix), count in Counter(bigrams).items():
        word = vocabulary.word_by_token[token]
        is_noun = word >= 0 and texts.words[token].part_of_speech == PartOfSpeech.NOUN
        if is_noun and count > 1 and count >= MIN_SUFFIX_SHARE * vocabulary.counts[word]:
            forms[word] += texts.words[suffix].form
    return forms
