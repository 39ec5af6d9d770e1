"""Candidate generation: the pairs of concepts that are scored as links."""

from enum import IntEnum

import numpy as np

from ...arrays.dense import rank_within_groups
from ...arrays.sparse import binarize_matrix
from ...text.lexicon import LEADING_ADJECTIVES
from .lexical import HEAD_RELATIONS, LexicalRelation
from .pairs import ConceptPairs
from .statistics import ConceptStatistics

#: The lowest `ConceptPairs.containment` of a co-occurring pair.
MIN_CONTAINMENT = 0.25
#: Two concepts that nearly always occur together have no order.
MAX_REVERSE_CONTAINMENT = 0.9
#: For each narrower concept.
MAX_COOCCURRENCE_CANDIDATES = 8
#: Bonuses to containment when those are ranked: per log of frequency, and for a shared term.
FREQUENCY_BONUS, SHARED_TERM_BONUS = 0.02, 0.2
#: The number of tag sets that a nearest neighbor needs to be a candidate parent.
MIN_SEMANTIC_PARENT_SUPPORT = 2
#: The narrower concept may have this many times more tag sets than that neighbor.
MAX_SEMANTIC_FREQUENCY_RATIO = 10


class CandidateKind(IntEnum):
    """Why a pair is a candidate. Each kind has its own weights."""

    #: pollution > water pollution
    HEAD = 0
    #: water > water pollution
    MODIFIER = 1
    #: The broader concept is more frequent, and on many of the narrower one's tag sets.
    COOCCURRENCE = 2
    #: The broader concept is a nearest neighbor of the narrower one by embedding.
    SEMANTIC = 3


def find_cooccurring_pairs(statistics: ConceptStatistics) -> ConceptPairs:
    """Pair each concept with the more frequent ones on `MIN_CONTAINMENT` of its tag sets."""
    usage, roles = statistics.usage, statistics.roles
    pairs, counts = (
        ConceptPairs.from_matrix(statistics, usage.shared_tag_sets),
        usage.tag_set_counts,
    )
    is_frequent = usage.shared_tag_sets.data >= MIN_CONTAINMENT * counts[pairs.narrower]
    pairs = pairs[is_frequent & (counts[pairs.broader] > counts[pairs.narrower])]
    pairs = pairs[~(roles.is_boilerplate | roles.is_date)[pairs.broader]]
    pairs = pairs[~roles.is_keyword_path[pairs.broader] & ~roles.is_keyword_path[pairs.narrower]]
    return pairs[~are_siblings(pairs)]


def generate_candidates(cooccurring: ConceptPairs) -> tuple[ConceptPairs, np.ndarray]:
    """Return distinct candidate links, and the `CandidateKind` of each."""
    statistics = cooccurring.statistics
    lexical = filter_subjects(ConceptPairs.from_matrix(statistics, statistics.lexical.relations))
    lexical = lexical[~are_siblings(lexical)]
    is_head = np.isin(lexical.lexical_relations, HEAD_RELATIONS)
    cooccurring = _select_cooccurrence_candidates(cooccurring)
    parts = [lexical[is_head], _orient_lists(lexical[~is_head]), cooccurring]
    if statistics.embeddings:
        neighbors = ConceptPairs.from_matrix(statistics, statistics.embeddings.neighbor_ranks)
        parts.append(_select_semantic_candidates(neighbors, cooccurring))
    kinds = np.repeat(list(CandidateKind)[: len(parts)], [len(part) for part in parts])
    return ConceptPairs.concatenate(parts), kinds


def _select_semantic_candidates(neighbors: ConceptPairs, cooccurring: ConceptPairs) -> ConceptPairs:
    """Return the `neighbors` that are not candidates of another kind."""
    counts = neighbors.statistics.usage.tag_set_counts
    pairs = neighbors[counts[neighbors.broader] >= MIN_SEMANTIC_PARENT_SUPPORT]
    pairs = pairs[counts[pairs.broader] * MAX_SEMANTIC_FREQUENCY_RATIO >= counts[pairs.narrower]]
    pairs = _filter_non_lexical(pairs[pairs.get_entries(cooccurring.to_matrix()) == 0])
    return pairs[~are_siblings(pairs)]


def _orient_lists(pairs: ConceptPairs) -> ConceptPairs:
    """Keep each list either above its items or below them.

    "Crime and justice" is a broad category on one site, and a rare tag under "crime" on another.
    If it were both, "justice" would be under "crime".
    """
    counts = pairs.statistics.usage.tag_set_counts
    is_list = pairs.statistics.concepts.is_list
    is_list_above = pairs.lexical_relations == LexicalRelation.ENCLOSING_LIST
    is_list_below = is_list[pairs.narrower] & ~is_list_above
    is_broader_more_frequent = counts[pairs.broader] >= counts[pairs.narrower]
    subordinate_lists = pairs.narrower[is_list_below & is_broader_more_frequent]
    is_conflicting = is_list_above & np.isin(pairs.broader, subordinate_lists)
    return pairs[np.where(is_list_below, is_broader_more_frequent, ~is_conflicting)]


def _select_cooccurrence_candidates(cooccurring: ConceptPairs) -> ConceptPairs:
    """Return the best of the `cooccurring` pairs that have no lexical relation."""
    statistics = cooccurring.statistics
    pairs = cooccurring[cooccurring.reverse_containment <= MAX_REVERSE_CONTAINMENT]
    pairs = _filter_non_lexical(pairs)
    pairs = pairs[~_differ_in_one_term(pairs)]
    scores = pairs.containment + FREQUENCY_BONUS * np.log(
        statistics.usage.tag_set_counts[pairs.broader]
    )
    scores += SHARED_TERM_BONUS * (pairs.shared_terms > 0)
    return pairs[rank_within_groups(pairs.narrower, scores) < MAX_COOCCURRENCE_CANDIDATES]


def _filter_non_lexical(pairs: ConceptPairs) -> ConceptPairs:
    """Keep the pairs of subjects in which neither concept includes the other lexically."""
    pairs, relations = filter_subjects(pairs), pairs.statistics.lexical.relations
    is_lexical = pairs.get_entries(binarize_matrix(relations + relations.T)) > 0
    # A residual category, such as "not elsewhere classified", is not a subject.
    is_residual = np.array([bool(phrase.negations) for phrase in pairs.statistics.concepts.phrases])
    return pairs[~is_lexical & ~is_residual[pairs.broader]]


def filter_subjects(pairs: ConceptPairs) -> ConceptPairs:
    """Keep the pairs of two subjects in which the broader one is not a place or an adjective."""
    roles, phrases = pairs.statistics.roles, pairs.statistics.concepts.phrases
    is_subject = ~(roles.is_boilerplate | roles.is_date | roles.is_keyword_path)
    is_adjective = np.array([LEADING_ADJECTIVES.issuperset(phrase.terms) for phrase in phrases])
    may_be_broader = is_subject & ~roles.is_place & ~is_adjective
    return pairs[may_be_broader[pairs.broader] & is_subject[pairs.narrower]]


def _differ_in_one_term(pairs: ConceptPairs) -> np.ndarray:
    """Return a mask of the pairs such as "coal imports" and "coal exports"."""
    lengths = np.diff(pairs.statistics.lexical.term_matrix.indptr)
    has_equal_lengths = lengths[pairs.broader] == lengths[pairs.narrower]
    has_one_difference = pairs.shared_terms == lengths[pairs.broader] - 1
    is_numbered = pairs.statistics.concepts.is_numbered[pairs.narrower]
    return has_equal_lengths & has_one_difference & (pairs.shared_terms > 0) & ~is_numbered


def are_siblings(pairs: ConceptPairs) -> np.ndarray:
    """Return a mask of the pairs of two places, or of two members of one numbered series."""
    concepts, is_place = pairs.statistics.concepts, pairs.statistics.roles.is_place
    series_ids: dict[tuple[str, ...], int] = {}
    series = np.array(
        [series_ids.setdefault(p.non_numeric_terms, len(series_ids)) for p in concepts.phrases]
    )
    are_numbered = concepts.is_numbered[pairs.broader] & concepts.is_numbered[pairs.narrower]
    are_places = is_place[pairs.broader] & is_place[pairs.narrower]
    return are_places | (are_numbered & (series[pairs.broader] == series[pairs.narrower]))
