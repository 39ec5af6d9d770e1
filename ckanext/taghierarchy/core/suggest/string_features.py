"""Character-level features of labels, which hashed stems cannot express."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np

#: The number of occurrences of a label that are examined.
MAX_OCCURRENCES = 8


class SubstringMatch(NamedTuple):
    """Properties that hold for any occurrence of a label in a text."""

    starts_word: bool
    ends_word: bool
    is_whole_words: bool
    is_list_item: bool
    #: The reciprocal logarithm of the first offset.
    position_score: float


def match_substring(name: str, text: str) -> SubstringMatch:
    """Describe the occurrences of `name` in `text`, which has it between its first and last space.

    >>> match_substring("bus", " minibus, business ")[:4]
    (True, True, False, True)
    """
    first = start = text.find(name, 1, -1)
    starts_word = ends_word = is_whole = is_item = False
    for _ in range(MAX_OCCURRENCES):
        end = start + len(name)
        left, right = not text[start - 1].isalnum(), not text[end].isalnum()
        starts_word, ends_word = starts_word or left, ends_word or right
        is_whole = is_whole or (left and right)
        is_item = is_item or text[end] in ",、" or text.endswith((", ", "、"), 0, start)
        if (start := text.find(name, start + 1, -1)) < 0:
            break
    return SubstringMatch(starts_word, ends_word, is_whole, is_item, 1 / log(3 + first))


def compute_substring_features(names: Sequence[str], text: str) -> dict[str, np.ndarray]:
    """Describe how the folded `text`, with a space at each end, spells each of `names`."""
    matrix = np.zeros((len(names), len(SubstringMatch._fields)), np.float32)
    content = text[1:-1]
    if rows := [row for row, name in enumerate(names) if name in content]:
        matrix[rows] = [[*match_substring(names[row], text)] for row in rows]
    columns = dict(zip(SubstringMatch._fields, matrix.T, strict=True))
    return {
        "is_substring": columns["position_score"] > 0,
        "substring_starts_word": columns["starts_word"],
        "substring_ends_word": columns["ends_word"],
        "substring_is_whole_words": columns["is_whole_words"],
        "substring_is_list_item": columns["is_list_item"],
        "substring_position_score": columns["position_score"],
    }


def compute_overlap_features(
    names: Sequence[str], entered: Sequence[str], text: str
) -> dict[str, np.ndarray]:
    """Compare each of `names` with the `entered` tags.

    An entered tag shows its publisher's style: whole phrases or their parts, copied from `text`
    or not, and from which part of it.
    """
    is_part, is_extension, agreement, length_ratio, proximity = np.zeros((5, len(names)), "f4")
    if entered:
        lengths = np.array([len(name) for name in names])
        starts = np.array([text.find(name) for name in names])
    for tag in entered:
        is_part += [name in tag for name in names]
        is_extension += [tag in name for name in names]
        start = text.find(tag)
        agreement += np.where((starts >= 0) == (start >= 0), 1, -1) / len(entered)
        ratios = np.minimum(lengths, len(tag)) / np.maximum(lengths, len(tag))
        np.maximum(length_ratio, ratios, out=length_ratio)
        if start >= 0:
            gaps = np.maximum(starts - start - len(tag), start - starts - lengths).clip(min=0)
            np.maximum(proximity, (starts >= 0) / np.sqrt(1 + gaps), out=proximity)
    return {
        "is_substring_of_entered_tag": is_part > 0,
        "contains_entered_tag": is_extension > 0,
        "entered_tag_mention_agreement": agreement,
        "entered_tag_length_ratio": length_ratio,
        "entered_tag_proximity": proximity,
    }
