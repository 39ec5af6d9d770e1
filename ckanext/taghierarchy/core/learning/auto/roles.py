"""Detection of concepts that are not subjects: boilerplate, dates and places."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays.sparse import count_column_entries
from ...text.lexicon import CATALOGUE_TERMS, DATE_UNITS, get_country_names, get_month_names
from ...text.normalizer import fold_text
from .keyword_paths import split_keyword_path
from .mentions import TextStatistics
from .phrases import Phrase, parse_phrase
from .usage import TagUsage
from .vocabulary import Vocabulary

#: An identifier, such as a corporate number, has at least this many consecutive digits.
MIN_IDENTIFIER_DIGITS = 7
#: Month and country names are looked up in the languages of at least this fraction of the tags.
MIN_LANGUAGE_FRACTION = 0.05

#: A marker is on at least this number and this fraction of the tag sets.
MIN_MARKER_SUPPORT, MIN_MARKER_FRACTION = 10, 0.1
#: From this number and fraction, it is a marker if its co-occurring tags are typical.
MIN_DOMINANT_SUPPORT, DOMINANT_FRACTION = 20, 0.35
#: The same holds if the chi-squared per degree of freedom of those tags' counts is below this,
#: with at least this many degrees of freedom. On a small site the cosine is too noisy.
MAX_MARKER_DISPERSION, MIN_DEGREES_OF_FREEDOM = 1.5, 10
#: A count with a lower variance is not part of that test.
MIN_TESTED_VARIANCE = 0.75
#: From this number and fraction, it is a marker without further evidence.
MIN_UNIVERSAL_SUPPORT, UNIVERSAL_FRACTION = 30, 0.9
#: Cosines between a concept's tag sets and the others above which they are typical of the site.
MIN_MARKER_TAG_SIMILARITY, MIN_MARKER_TEXT_SIMILARITY = 0.95, 0.88
#: A subject is mentioned in the text of at least this fraction of its tag sets.
MIN_SUBJECT_MENTION_RATE = 0.02
#: A longer tag is rarely mentioned verbatim, even if it is a subject.
MAX_MENTIONABLE_LENGTH = 2
#: An unmentioned concept on more than this fraction of the tag sets is a marker, provided that
#: the site's texts mention this fraction of their tags.
MAJORITY_FRACTION, MIN_SITE_MENTION_RATE = 0.5, 0.25
#: Otherwise, the marker of a harvest source co-occurs with more concepts than this.
MIN_HARVEST_NEIGHBORS = 500

_LANGUAGE_BY_SCRIPT = {"Japanese": "ja", "Hangul": "ko"}


class ConceptRoles(NamedTuple):
    """Masks of shape (concepts,)."""

    #: Uninformative about a dataset's subject: "open data", an identifier or a portal's marker.
    is_boilerplate: np.ndarray
    #: A year or a month: FY2020, 平成20年度, March.
    is_date: np.ndarray
    #: A country, or a Japanese place name.
    is_place: np.ndarray
    #: A tag that states its ancestors, and so gets no other link: "Energy > Wind".
    is_keyword_path: np.ndarray


def classify_roles(concepts: Vocabulary, text: TextStatistics) -> ConceptRoles:
    """Find the boilerplate, the dates and the places among `concepts`."""
    languages = _get_main_languages(concepts)
    months = {name for language in languages for name in get_month_names(language)}
    country_names = {name for language in languages for name in get_country_names(language)}
    countries = {parse_phrase(fold_text(name)).spelling_key for name in country_names}
    entries = list(zip(concepts.keys, concepts.phrases, strict=True))
    return ConceptRoles(
        np.array([_has_boilerplate_form(*e) for e in entries]) | _find_markers(concepts, text),
        np.array([k in months or DATE_UNITS.issuperset(p.non_numeric_terms) for k, p in entries]),
        np.array([p.spelling_key in countries or p.is_place_name for p in concepts.phrases]),
        np.array([bool(split_keyword_path(tag)) for tag in concepts.tags]),
    )


def _get_main_languages(concepts: Vocabulary) -> set[str]:
    counts = Counter(
        _LANGUAGE_BY_SCRIPT.get(phrase.script, language)
        for phrase, language in zip(concepts.phrases, concepts.languages, strict=True)
    )
    min_count = MIN_LANGUAGE_FRACTION * len(concepts)
    return {"en", *(language for language, count in counts.items() if count >= min_count)}


def _has_boilerplate_form(key: str, phrase: Phrase) -> bool:
    return (
        phrase.spelling_key in _get_catalogue_spelling_keys()
        or not any(map(str.isalpha, key))
        or any(len(term) >= MIN_IDENTIFIER_DIGITS and term.isdigit() for term in phrase.terms)
    )


@cache
def _get_catalogue_spelling_keys() -> frozenset[str]:
    return frozenset(parse_phrase(term).spelling_key for term in CATALOGUE_TERMS)


def _find_markers(concepts: Vocabulary, text: TextStatistics) -> np.ndarray:
    """Return a mask of the frequent concepts that mark a portal or a source, not a subject."""
    usage = concepts.usage
    ((main_script, _),) = Counter(phrase.script for phrase in concepts.phrases).most_common(1)
    counts = usage.tag_set_counts
    fractions = counts / max(usage.tag_set_count, 1)
    is_marker = (counts >= MIN_UNIVERSAL_SUPPORT) & (fractions > UNIVERSAL_FRACTION)
    is_frequent = (counts >= MIN_MARKER_SUPPORT) & (fractions >= MIN_MARKER_FRACTION)
    for index in np.flatnonzero(is_frequent & (fractions <= UNIVERSAL_FRACTION)).tolist():
        phrase = concepts.phrases[index]
        is_dominant = (
            fractions[index] >= DOMINANT_FRACTION and counts[index] >= MIN_DOMINANT_SUPPORT
        )
        is_mentionable = (
            len(phrase.terms) <= MAX_MENTIONABLE_LENGTH and phrase.script == main_script
        )
        is_marker[index] = (is_dominant and _has_typical_tags(usage, index)) or (
            is_mentionable and _is_source_marker(usage, text, index)
        )
    return is_marker


def _has_typical_tags(usage: TagUsage, index: int) -> bool:
    """Return whether the tag sets of concept `index` resemble a sample of the site's."""
    counts = usage.shared_tag_sets[[index]].toarray()[0]
    similarity = _compare_with_remainder(counts, usage.tag_set_counts, index)
    return similarity > MIN_MARKER_TAG_SIMILARITY or _is_random_sample(counts, usage, index)


def _is_source_marker(usage: TagUsage, text: TextStatistics, index: int) -> bool:
    """Return whether concept `index` is too widespread to be a subject that no text mentions."""
    count, mention_counts = (
        usage.tag_set_counts[index],
        text.mention_cooccurrence[[index]].toarray()[0],
    )
    if mention_counts[index] >= MIN_SUBJECT_MENTION_RATE * count:
        return False
    site_mention_rate = text.mention_cooccurrence.diagonal().sum() / usage.tag_sets.nnz
    if (
        count > MAJORITY_FRACTION * usage.tag_set_count
        and site_mention_rate >= MIN_SITE_MENTION_RATE
    ):
        return True
    similarity = _compare_with_remainder(mention_counts, count_column_entries(text.mentions), index)
    neighbor_count = usage.shared_tag_sets[[index]].nnz
    return neighbor_count > MIN_HARVEST_NEIGHBORS and similarity > MIN_MARKER_TEXT_SIMILARITY


def _is_random_sample(counts: np.ndarray, usage: TagUsage, index: int) -> bool:
    """Test whether the tag sets of concept `index`, with these tag `counts`, could be random."""
    fraction = usage.tag_set_counts[index] / usage.tag_set_count
    observed, totals = np.delete(counts, index), np.delete(usage.tag_set_counts, index)
    variances = totals * fraction * (1 - fraction) * (1 - totals / usage.tag_set_count)
    is_testable = variances >= MIN_TESTED_VARIANCE
    statistics = (observed - totals * fraction)[is_testable] ** 2 / variances[is_testable]
    return len(statistics) >= MIN_DEGREES_OF_FREEDOM and statistics.mean() < MAX_MARKER_DISPERSION


def _compare_with_remainder(counts: np.ndarray, totals: np.ndarray, ignored_index: int) -> float:
    """Return the cosine of `counts` and ``totals - counts``, without the entry `ignored_index`."""
    inside, outside = np.delete(counts, ignored_index), np.delete(totals - counts, ignored_index)
    return float(inside @ outside / max(np.linalg.norm(inside) * np.linalg.norm(outside), 1))
