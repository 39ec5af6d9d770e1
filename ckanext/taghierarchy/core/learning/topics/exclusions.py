"""Concepts that go under no topic: generic words, dates, countries and boilerplate."""

import numpy as np

from ...text.lexicon import DATE_UNITS, GRAMMARS, get_country_names, get_month_names
from ...text.normalizer import make_search_key
from ...text.tokenizer import TAG_PATTERN, scan_tokens
from .concepts import ConceptIndex
from .keywords import find_generic


def find_non_subjects(
    index: ConceptIndex, similarities: np.ndarray, is_generic_tag: np.ndarray
) -> np.ndarray:
    """Return a mask of the concepts. `similarities` has shape (concepts, topics + 1)."""
    date_words = DATE_UNITS.union(*map(get_month_names, GRAMMARS))
    countries = {make_search_key(n) for code in (*GRAMMARS, "ja") for n in get_country_names(code)}
    is_excluded = [
        concept.is_boilerplate or make_search_key(key) in countries or _is_date(key, date_words)
        for concept, key in zip(index.concepts, index.keys, strict=True)
    ]
    has_only_generic_tags = index.tag_matrix @ ~is_generic_tag == 0
    return np.array(is_excluded, bool) | has_only_generic_tags | find_generic(similarities)


def _is_date(key: str, date_words: frozenset[str]) -> bool:
    if not any(map(str.isdigit, key)):
        return key in date_words
    tokens = scan_tokens(key, TAG_PATTERN)
    return all(token.text in date_words for token in tokens if token.text.isalpha())
