"""Features from the branches that the two concepts have by lexical inclusion."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ....arrays.sparse import binarize_matrix, get_row_indices
from ..lexical import HEAD_RELATIONS
from ..pairs import ConceptPairs

#: The ratio of a branch's size to its top concept's own up to which there is no excess.
TYPICAL_EXPANSION_RATIO = 4
#: One in this many compounds of a concept is assumed to be linked to it.
COMPOUNDS_PER_LINK = 3
#: Pseudo-count of compounds that co-occur with the broader concept.
MATCHING_COMPOUND_PRIOR_COUNT = 3


class StructureFeatures(NamedTuple):
    """A *compound* of a concept is another that includes it lexically."""

    broader_log_compound_count: np.ndarray
    narrower_log_compound_count: np.ndarray
    #: Of the compounds of which the broader concept is the head.
    broader_log_hyponym_count: np.ndarray
    #: Another concept is the head of the narrower one.
    narrower_has_other_head: np.ndarray
    #: The narrower concept is a compound of a compound of the broader one.
    has_intermediate: np.ndarray
    #: High for a word that would collect far more datasets than were ever tagged with it.
    excess_expansion: np.ndarray
    #: The fraction of the tag sets of the narrower concept's compounds that lack the broader one.
    #: "Results" may be used only with "elections", but would bring "test results" under it.
    branch_mismatch: np.ndarray


def compute_structure_features(pairs: ConceptPairs) -> StructureFeatures:
    relations = pairs.statistics.lexical.relations
    inclusions, compounds = binarize_matrix(relations), binarize_matrix(relations.T)
    compound_counts, is_head = np.diff(compounds.indptr), np.isin(relations.data, HEAD_RELATIONS)
    hyponym_counts = np.bincount(relations.indices, is_head, relations.shape[1])
    head_counts = np.bincount(get_row_indices(relations), is_head, relations.shape[0])
    is_head_pair = np.isin(pairs.lexical_relations, HEAD_RELATIONS)
    return StructureFeatures(
        broader_log_compound_count=np.log1p(compound_counts[pairs.broader]) / 2,
        narrower_log_compound_count=np.log1p(compound_counts[pairs.narrower]) / 2,
        broader_log_hyponym_count=np.log1p(hyponym_counts[pairs.broader]) / 2,
        narrower_has_other_head=head_counts[pairs.narrower] > is_head_pair,
        has_intermediate=pairs.get_entries(inclusions @ inclusions) > 0,
        excess_expansion=_compute_excess_expansion(pairs, compounds),
        branch_mismatch=_compute_branch_mismatch(pairs, compounds),
    )


def _compute_excess_expansion(pairs: ConceptPairs, compounds: sparse.csr_array) -> np.ndarray:
    """Return ``max(0, log(branch_size / (dataset_count + 1) / TYPICAL_EXPANSION_RATIO))``.

    `dataset_count` is the broader concept's own, and `branch_size` is estimated from `compounds`.
    """
    usage = pairs.statistics.usage
    linked_counts = (compounds @ usage.tag_set_counts)[pairs.broader] / COMPOUNDS_PER_LINK
    branch_sizes = np.maximum(linked_counts, usage.dataset_counts[pairs.narrower])
    ratios = branch_sizes / (usage.dataset_counts[pairs.broader] + 1)
    return np.log(ratios / TYPICAL_EXPANSION_RATIO).clip(0)


def _compute_branch_mismatch(pairs: ConceptPairs, compounds: sparse.csr_array) -> np.ndarray:
    usage = pairs.statistics.usage
    # The square root keeps one frequent compound from outweighing the others.
    weights = np.sqrt(usage.tag_set_counts.clip(1))
    totals = (compounds @ weights)[pairs.narrower]
    matching = sparse.csr_array(compounds @ sparse.diags(1 / weights) @ usage.shared_tag_sets)
    return (totals - pairs.get_entries(matching)) / (totals + MATCHING_COMPOUND_PRIOR_COUNT)
