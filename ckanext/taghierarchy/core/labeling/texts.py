"""The labelling method exactly as published, for texts outside a catalogue."""

from collections.abc import Sequence

import numpy as np

from ..arrays.ragged import RaggedArray
from ..corpus.texts import TokenizedTexts
from ..errors import InputError
from ..text.normalizer import fold_text
from ..text.tokenizer import tokenize_text
from ..text.tokens import PartOfSpeech
from .index import PositionalIndex
from .method import TextSetLabeler, format_label
from .vocabulary import LabelVocabulary


def label_texts(
    target: Sequence[str], related: Sequence[str] = (), word: str | None = None
) -> list[str]:
    """Return the label of `target` for an input `word` or, without one, up to three labels.

    >>> label_texts(["生地を丸める", "生地を発酵させて丸める"], word="生地")
    ['生地+発酵+丸める']
    """
    index = _index_texts([*target, *related])
    labeler = TextSetLabeler(index, np.arange(len(target)), np.arange(index.size) >= len(target))
    forms = index.vocabulary.forms
    if word is None:
        return [format_label(label, forms) for label in labeler.get_labels()]

    input_word = _find_input_word(word, index.vocabulary)
    if input_word is None or not (label := labeler.get_label(input_word)):
        message = "“{word}” is in none of the texts as one word, or is a stop word. Try: {best}"
        best = dict.fromkeys(forms[w] for label in labeler.get_labels() for w in label)
        raise InputError(message, word=word, best=", ".join(best) or "longer texts")
    return [format_label(label, forms)]


def _index_texts(texts: Sequence[str]) -> PositionalIndex:
    tokenized = TokenizedTexts(texts)
    vocabulary = LabelVocabulary(tokenized)
    tokens = tokenized.token_rows.take(np.array([tokenized.index_by_text[t] for t in texts], int))
    words = RaggedArray(tokens.offsets, vocabulary.word_by_token[tokens.items])
    return PositionalIndex(vocabulary, words.compress(words.items >= 0))


def _find_input_word(text: str, vocabulary: LabelVocabulary) -> int | None:
    """Return the index of `text` as typed or, if it is inflected, of its dictionary form."""
    if (index := vocabulary.find_word(fold_text(text))) is not None:
        return index
    forms = [form for form, part in tokenize_text(text) if part != PartOfSpeech.FUNCTION]
    return vocabulary.find_word(forms[0]) if len(forms) == 1 else None
