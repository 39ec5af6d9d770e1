"""Labels for a set of texts, by the method of Wakazono and Sunayama.

Shino Wakazono and Wataru Sunayama, "Automatic Generation of Labels for Text Sets Based on Word
Combinations" (単語の組み合わせによるテキスト集合のラベルの自動生成).
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise, permutations
from typing import TypeVar

import numpy as np

from .index import PositionalIndex, WordFilter

Word = TypeVar("Word", int, str)
Label = tuple[int, ...]

LABEL_LENGTH = 3
LABELS_PER_SET = 3


def score_word(frequency: int, is_shared: bool) -> float:
    """Return TF × (log10(n / DF) + 1), with n = 2: the target set, and the related sets as one.

    TF is the word's document `frequency` in the target set. DF is 2 if the word `is_shared` with
    a related set, and otherwise 1.

    >>> score_word(337, is_shared=True), round(score_word(17, is_shared=False), 1)
    (337.0, 22.1)
    """
    return frequency * (math.log10(2 / (2 if is_shared else 1)) + 1)


def rank_words(
    frequencies: Iterable[tuple[int, Word]], is_shared: Callable[[Word], bool]
) -> Iterator[Word]:
    """Yield words by descending score, given (TF, word) pairs by descending TF.

    `is_shared` is expensive, so it is called only when a word could be the next one.
    """
    shared: deque[tuple[float, Word]] = deque()
    for frequency, word in frequencies:
        while shared and shared[0] < (-score_word(frequency, False), word):
            yield shared.popleft()[1]
        if is_shared(word):
            shared.append((-score_word(frequency, True), word))
        else:
            yield word
    yield from (word for _, word in shared)


def select_words(ranked: Iterable[Word], is_verb: Callable[[Word], bool]) -> list[Word]:
    """Return the first three `ranked` words, skipping any verb after the first."""
    selected: list[Word] = []
    for word in ranked:
        if not (is_verb(word) and any(map(is_verb, selected))):
            selected.append(word)
            if len(selected) == LABEL_LENGTH:
                break
    return selected


def order_words(
    words: Sequence[Word],
    count_precedence: Callable[[Word, Word], int],
    is_verb: Callable[[Word], bool],
) -> tuple[Word, ...]:
    """Return the permutation whose adjacent pairs have the highest total count, with the verb last.

    Of permutations with equal totals, the one closest to the given order wins.
    """
    counts = {pair: count_precedence(*pair) for pair in permutations(words, 2)}
    verbs = tuple(filter(is_verb, words))
    orders = (order + verbs for order in permutations(w for w in words if w not in verbs))
    return max(orders, key=lambda order: sum(counts[pair] for pair in pairwise(order)))


def format_label(label: Label, forms: Sequence[str]) -> str:
    return "+".join(forms[word] for word in label)


class TextSetLabeler:
    """Labels the documents `target` of `index` against those in the mask `related`.

    `is_candidate` and `min_frequency`, the lowest TF of a label's word, are not in the paper.
    """

    def __init__(
        self,
        index: PositionalIndex,
        target: np.ndarray,
        related: np.ndarray,
        is_candidate: WordFilter | None = None,
        min_frequency: int = 1,
    ) -> None:
        self._index, self._related, self._min_frequency = index, related, min_frequency
        self._table = index.make_table(target, is_candidate)

    def get_labels(self) -> list[Label]:
        """Return the distinct labels whose input words are the three best of the whole set."""
        best = islice(self._rank_words(self._table.contains, self._related), LABELS_PER_SET)
        selections = {frozenset(words): words for words in map(self._select_words, best)}
        return [self._order_words(words) for words in selections.values()]

    def get_label(self, input_word: int) -> Label:
        """Return the label of the documents that contain `input_word`, or () if none does."""
        is_present = input_word in self._table.column_by_word
        return self._order_words(self._select_words(input_word)) if is_present else ()

    def _select_words(self, input_word: int) -> list[int]:
        contains = self._table.contains
        target = contains[contains[:, self._table.column_by_word[input_word]]]
        postings = self._index.postings.get_row(input_word)
        related = np.zeros_like(self._related)
        related[postings] = self._related[postings]
        return select_words(self._rank_words(target, related), self._index.vocabulary.is_verb)

    def _rank_words(self, contains: np.ndarray, related: np.ndarray) -> Iterator[int]:
        frequencies, get_postings = contains.sum(axis=0), self._index.postings.get_row
        frequent_count = np.count_nonzero(frequencies >= self._min_frequency)
        order = np.argsort(-frequencies, kind="stable")[:frequent_count]
        pairs = zip(frequencies[order].tolist(), self._table.words[order].tolist(), strict=True)
        return rank_words(pairs, lambda w: bool(np.count_nonzero(related.take(get_postings(w)))))

    def _order_words(self, words: list[int]) -> Label:
        return order_words(words, self._table.count_precedence, self._index.vocabulary.is_verb)
