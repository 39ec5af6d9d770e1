"""Proposals to merge concepts with nearly the same embedding. They always await review.

A cosine cannot decide a merge: "dca" is nearer to "dcas" than "bike" is to "bicycle".
"""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import regex

from ...arrays.dense import invert_index
from ...arrays.sparse import binarize_matrix
from ...hierarchy.build import Merge
from ...hierarchy.reasons import Reason
from .candidates import are_siblings, filter_subjects
from .pairs import ConceptPairs
from .phrases import Phrase
from .semantic import ConceptEmbeddings
from .statistics import ConceptStatistics

#: One concept is among this many nearest neighbors of the other.
MAX_NEIGHBOR_RANK = 3
#: The lowest cosine of two synonyms.
MIN_SIMILARITY = 0.68
#: Common subwords raise a cosine, so the lowest one rises by this much with the trigram overlap.
TRIGRAM_OVERLAP_MARGIN = 0.32
#: The lowest cosine of a name with a number and a less used form without: covid-19, covid.
MIN_NUMBERED_SIMILARITY = 0.8
#: The lowest cosine of the two concepts' contexts, unless one has none.
MIN_CONTEXT_SIMILARITY = 0.1
#: Two Latin words up to this length that share this many letters may be unrelated acronyms.
MAX_ACRONYM_LENGTH, MIN_SHARED_LETTERS = 5, 2
#: The confidence of a proposal is its cosine times this, which keeps it below the threshold.
CONFIDENCE_SCALE = 0.49

_YEAR = regex.compile(r"(?:19|20)\d\d")


def propose_synonyms(statistics: ConceptStatistics) -> Iterator[Merge]:
    """Yield a merge for each likely pair of synonyms, with the more used concept first."""
    if not (embeddings := statistics.embeddings):
        return
    pairs, cosines = _find_similar_pairs(statistics, embeddings)
    keys, phrases = statistics.concepts.keys, statistics.concepts.phrases
    series_sizes = Counter(phrase.non_numeric_terms for phrase in phrases)
    proposed = {frozenset((merge.first, merge.second)) for merge in statistics.merges}
    min_cosines = MIN_SIMILARITY + TRIGRAM_OVERLAP_MARGIN * pairs.trigram_overlap
    for a, b, cosine, min_cosine in zip(
        pairs.broader, pairs.narrower, cosines.tolist(), min_cosines, strict=True
    ):
        if _is_numbered_variant(phrases[a], phrases[b], series_sizes):
            is_synonym = cosine >= MIN_NUMBERED_SIMILARITY
        else:
            is_synonym = cosine >= min_cosine and _are_comparable(phrases[a], phrases[b])
        if is_synonym and frozenset((keys[a], keys[b])) not in proposed:
            reason = Reason("synonym", (round(cosine, 2),))
            yield Merge(keys[a], keys[b], round(CONFIDENCE_SCALE * cosine, 3), reason)


def _find_similar_pairs(
    statistics: ConceptStatistics, embeddings: ConceptEmbeddings
) -> tuple[ConceptPairs, np.ndarray]:
    """Return the near neighbors with similar contexts, once each, and their cosines."""
    ranks, counts = embeddings.neighbor_ranks, statistics.usage.dataset_counts
    is_near = (ranks > 0) != (ranks > MAX_NEIGHBOR_RANK)
    pairs = ConceptPairs.from_matrix(statistics, binarize_matrix(is_near + is_near.T))
    positions = invert_index(np.argsort(-counts, kind="stable"), len(counts))
    pairs = filter_subjects(pairs[positions[pairs.broader] < positions[pairs.narrower]])
    contexts = pairs.compute_cosines(embeddings.context_vectors, embeddings.context_vectors)
    pairs = pairs[((contexts >= MIN_CONTEXT_SIMILARITY) | (contexts == 0)) & ~are_siblings(pairs)]
    return pairs, pairs.compute_cosines(embeddings.vectors, embeddings.vectors)


def _is_numbered_variant(first: Phrase, second: Phrase, series_sizes: Counter) -> bool:
    """Return whether `first` is `second` with a number that is not a year or in a series."""
    terms = first.non_numeric_terms
    has_year = any(map(_YEAR.match, first.terms + second.terms))
    is_only_pair = terms == second.non_numeric_terms and series_sizes[terms] == 2
    return is_only_pair and first.is_numbered and not second.is_numbered and not has_year


def _are_comparable(first: Phrase, second: Phrase) -> bool:
    """Return whether the cosine of two phrases reflects their meaning rather than common parts."""
    is_inclusion = first.head.endswith(second.head) or second.head.endswith(first.head)
    return (
        len(first.terms) == len(second.terms)
        and set(first.terms).isdisjoint(second.terms)
        and not is_inclusion
        and not (first.is_numbered or second.is_numbered)
        and not _may_be_acronyms(first.spelling_key, second.spelling_key)
    )


def _may_be_acronyms(first: str, second: str) -> bool:
    are_short = all(key.isascii() and len(key) <= MAX_ACRONYM_LENGTH for key in (first, second))
    return are_short and len(set(first) & set(second)) >= MIN_SHARED_LETTERS
