"""Links on sites whose publishers enter whole paths: oceans, ocean chemistry, salinity.

All ancestors of a tag are then on each of its datasets, but so are tags that are only correlated
with it. The parent is the one whose occurrences no other narrower concept explains.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from ...arrays.dense import rank_within_groups
from ...arrays.sparse import get_entries, get_row_indices
from .pairs import ConceptPairs

#: The `ConceptPairs.containment` from which one concept is contained in another.
FULL_CONTAINMENT = 0.95
#: With fewer tag sets, a concept is often contained in another by chance.
MIN_SUPPORT = 5
#: Pseudo-count of concepts that are not contained, so that a few cannot classify a site.
PRIOR_CONCEPT_COUNT = 10
#: The sigmoid from the fraction of contained concepts to the probability of path tagging.
PATH_TAGGING_MIDPOINT, PATH_TAGGING_SCALE = 0.65, 0.04

#: A candidate parent is missing from at most this multiple of the tag sets expected by chance.
MAX_RELATIVE_MISS_RATE = 0.6
#: For each narrower concept.
MAX_PATH_CANDIDATES = 20
#: Among candidates of similar containment, this favors the less frequent, which is nearer.
SPECIFICITY_BONUS = 0.1

#: A narrower concept explains an occurrence of a broader one by this power of its containment.
CONTAINMENT_EXPONENT = 6
#: How much the explanations by other concepts discount one.
ALTERNATIVE_EXPLANATION_WEIGHT = 3
#: The rate at which parents occur without a child, if the site gives no estimate; and its offset.
DEFAULT_CHILDLESS_RATE, CHILDLESS_RATE_OFFSET = 0.1, 0.01
#: A pair counts in the broader concept's selection rate above this containment.
MIN_SELECTION_CONTAINMENT = 0.8
#: The selection rate of one pseudo-observation.
PRIOR_SELECTION_RATE = 0.3


def estimate_path_tagging_probability(cooccurring: ConceptPairs) -> float:
    """Estimate the probability that publishers add all ancestors of a tag.

    It is a sigmoid of the fraction of concepts with `MIN_SUPPORT` that are contained in another.
    """
    is_supported = cooccurring.statistics.usage.tag_set_counts >= MIN_SUPPORT
    contained = np.unique(cooccurring.narrower[cooccurring.containment >= FULL_CONTAINMENT])
    fraction = is_supported[contained].sum() / (is_supported.sum() + PRIOR_CONCEPT_COUNT)
    return float(expit((fraction - PATH_TAGGING_MIDPOINT) / PATH_TAGGING_SCALE))


def select_path_candidates(cooccurring: ConceptPairs) -> ConceptPairs:
    """Return the `cooccurring` pairs in which the broader concept may be an ancestor."""
    usage = cooccurring.statistics.usage
    chance_miss_rates = 1 - usage.tag_set_counts[cooccurring.broader] / usage.tag_set_count
    pairs = cooccurring[1 - cooccurring.containment <= MAX_RELATIVE_MISS_RATE * chance_miss_rates]
    scores = pairs.containment + SPECIFICITY_BONUS / np.log1p(usage.tag_set_counts[pairs.broader])
    return pairs[rank_within_groups(pairs.narrower, scores) < MAX_PATH_CANDIDATES]


class PathFeatures(NamedTuple):
    """Arrays of shape (pairs,). They depend on the other pairs, which are alternatives."""

    is_always_contained: np.ndarray
    #: How much the narrower concept alone explains the broader one's occurrences with it.
    log_sole_explanation: np.ndarray
    #: How often the broader concept occurs without a child, as a leaf does.
    broader_childless_rate: np.ndarray
    log_intermediate_count: np.ndarray
    #: The concepts share a term, but neither includes the other.
    has_partial_overlap: np.ndarray
    broader_proper_name_score: np.ndarray
    broader_coherence: np.ndarray


def compute_path_features(pairs: ConceptPairs) -> PathFeatures:
    is_contained = pairs.containment >= FULL_CONTAINMENT
    contained = pairs[is_contained].to_matrix()
    intermediate_counts = pairs.get_entries(contained @ contained)
    pair_indices, occurrences = _find_joint_occurrences(pairs)
    sole_explanation = _compute_sole_explanation(pairs, pair_indices, occurrences)
    childless_rates = _compute_childless_rates(pairs, occurrences[is_contained[pair_indices]])
    # The rate differs by site, so it is relative to that of the site's least ambiguous parents.
    is_supported = pairs.statistics.usage.tag_set_counts[pairs.narrower] >= MIN_SUPPORT
    is_parent = is_contained & (intermediate_counts == 0) & is_supported
    is_parent &= rank_within_groups(pairs.narrower, sole_explanation + is_parent) == 0
    baseline = np.median(childless_rates[is_parent]) if is_parent.any() else DEFAULT_CHILDLESS_RATE
    return PathFeatures(
        is_always_contained=pairs.containment == 1,
        log_sole_explanation=np.log(sole_explanation),
        broader_childless_rate=np.log1p(childless_rates / (baseline + CHILDLESS_RATE_OFFSET)),
        log_intermediate_count=np.log1p(intermediate_counts),
        has_partial_overlap=pairs.has_partial_overlap,
        broader_proper_name_score=pairs.statistics.word_classes.proper_name_scores[pairs.broader],
        broader_coherence=pairs.statistics.term_vectors.coherence[pairs.broader],
    )


class PathParentFeatures(NamedTuple):
    """Arrays of shape (pairs,), which decide how many of the ranked candidates are parents."""

    #: The log of the softmax of the ranking model over the narrower concept's candidates.
    log_ranking_probability: np.ndarray
    is_top_ranked: np.ndarray
    #: The mean of that softmax over the other concepts that the broader one mostly contains.
    #: It is low for a tag that is only correlated with others, such as a country.
    broader_selection_rate: np.ndarray
    containment: np.ndarray
    log_support: np.ndarray
    #: A missing parent is an error or a homonym on a rare tag, but evidence on a common one.
    containment_times_log_support: np.ndarray
    is_always_contained: np.ndarray
    log_sole_explanation: np.ndarray
    log_intermediate_count: np.ndarray


def compute_path_parent_features(
    pairs: ConceptPairs, features: PathFeatures, ranking_logits: np.ndarray
) -> PathParentFeatures:
    totals = np.bincount(pairs.narrower, np.exp(ranking_logits))[pairs.narrower]
    probabilities, log_support = np.exp(ranking_logits) / totals, np.log(pairs.shared_tag_sets)
    return PathParentFeatures(
        log_ranking_probability=np.log(probabilities),
        is_top_ranked=rank_within_groups(pairs.narrower, ranking_logits) == 0,
        broader_selection_rate=_compute_selection_rates(pairs, probabilities),
        containment=pairs.containment,
        log_support=log_support,
        containment_times_log_support=pairs.containment * log_support,
        is_always_contained=features.is_always_contained,
        log_sole_explanation=features.log_sole_explanation,
        log_intermediate_count=features.log_intermediate_count,
    )


def _compute_selection_rates(pairs: ConceptPairs, probabilities: np.ndarray) -> np.ndarray:
    is_contained = pairs.containment > MIN_SELECTION_CONTAINMENT
    selections = probabilities * is_contained
    other_selections = np.bincount(pairs.broader, selections)[pairs.broader] - selections
    counts = np.bincount(pairs.broader, is_contained)[pairs.broader]
    return (other_selections + PRIOR_SELECTION_RATE) / (counts + 1)


def _find_joint_occurrences(pairs: ConceptPairs) -> tuple[np.ndarray, np.ndarray]:
    """Return an entry for each tag set with both concepts of a pair, in two arrays.

    They hold the pair's index, and the broader concept's position in ``tag_sets.indices``.
    """
    tag_sets = pairs.statistics.usage.tag_sets
    entry_numbers = np.arange(1, tag_sets.nnz + 1)
    numbered = sparse.csr_array((entry_numbers, tag_sets.indices, tag_sets.indptr), tag_sets.shape)
    narrower_sets = tag_sets.T.tocsr()[pairs.narrower]
    pair_indices = get_row_indices(narrower_sets)
    numbers = get_entries(numbered, narrower_sets.indices, pairs.broader[pair_indices])
    return pair_indices[numbers > 0], numbers[numbers > 0].astype(np.int64) - 1


def _compute_sole_explanation(
    pairs: ConceptPairs, pair_indices: np.ndarray, occurrences: np.ndarray
) -> np.ndarray:
    """Average, over a pair's joint occurrences, a score that is 1 if no other pair has it."""
    usage = pairs.statistics.usage
    strengths = pairs.containment**CONTAINMENT_EXPONENT * pairs.shared_tag_sets
    strengths = (strengths / (usage.tag_set_counts[pairs.narrower] + 1))[pair_indices]
    totals = np.bincount(occurrences, strengths, usage.tag_sets.nnz)
    scores = 1 / (1 + ALTERNATIVE_EXPLANATION_WEIGHT * (totals[occurrences] - strengths).clip(0))
    return np.bincount(pair_indices, scores, len(pairs)) / pairs.shared_tag_sets


def _compute_childless_rates(pairs: ConceptPairs, occurrences_with_child: np.ndarray) -> np.ndarray:
    """Return the fraction of the broader concept's tag sets that have no concept it contains."""
    usage = pairs.statistics.usage
    has_child = np.bincount(occurrences_with_child, minlength=usage.tag_sets.nnz) > 0
    counts = np.bincount(usage.tag_sets.indices, has_child, usage.tag_count)
    return (1 - counts / (usage.tag_set_counts + 1))[pairs.broader]
