"""Features from the co-occurrence of tags, and from the organizations that use them."""

from typing import NamedTuple

import numpy as np

from ....arrays.dense import rank_within_groups
from ..pairs import ConceptPairs

#: Further datasets with the same tag set add this multiple of the log of their number.
DUPLICATE_WEIGHT = 0.5
#: Added to the observed and the expected count.
PMI_PRIOR_COUNT = 0.5


class UsageFeatures(NamedTuple):
    #: The smoothed P(broader | narrower) over tag sets.
    containment: np.ndarray
    #: The same, scaled by the square root of P(broader).
    frequency_weighted_containment: np.ndarray
    broader_log_frequency: np.ndarray
    narrower_log_frequency: np.ndarray
    #: P(narrower | broader) over datasets.
    reverse_containment: np.ndarray
    #: From the PPMI vectors. It is low if a shared word has two senses.
    context_similarity: np.ndarray
    never_cooccur: np.ndarray
    #: The centered log of the mean size. Two tags of a large tag set are less related.
    broader_tag_set_size: np.ndarray
    narrower_tag_set_size: np.ndarray
    #: The normalized difference of the numbers of tag sets.
    frequency_difference: np.ndarray
    #: The smoothed pointwise mutual information over tag sets.
    pmi: np.ndarray
    #: The log of the number of the narrower concept's candidates with a higher containment.
    containment_rank: np.ndarray


def compute_usage_features(pairs: ConceptPairs) -> UsageFeatures:
    usage, broader, narrower = pairs.statistics.usage, pairs.broader, pairs.narrower
    counts, log_sizes = usage.tag_set_counts.clip(1), np.log(usage.mean_tag_set_sizes)
    extra = DUPLICATE_WEIGHT * np.log((pairs.shared_datasets + 1) / (pairs.shared_tag_sets + 1))
    containment = (pairs.shared_tag_sets + extra) / (counts[narrower] + extra + 1)
    broader_fractions = counts[broader] / max(usage.tag_set_count, 1)
    expected = broader_fractions * counts[narrower]
    return UsageFeatures(
        containment=containment,
        frequency_weighted_containment=2 * containment * np.sqrt(broader_fractions),
        broader_log_frequency=np.log(counts[broader]) / 2,
        narrower_log_frequency=np.log(counts[narrower]) / 2,
        reverse_containment=pairs.reverse_containment,
        context_similarity=np.sqrt(pairs.compute_dot_products(usage.ppmi_vectors)),
        never_cooccur=pairs.shared_datasets == 0,
        broader_tag_set_size=log_sizes[broader] - log_sizes.mean(),
        narrower_tag_set_size=log_sizes[narrower] - log_sizes.mean(),
        frequency_difference=pairs.compute_normalized_difference(counts),
        pmi=np.log((pairs.shared_tag_sets + PMI_PRIOR_COUNT) / (expected + PMI_PRIOR_COUNT)) / 2,
        containment_rank=np.log1p(rank_within_groups(narrower, containment)) / 2,
    )


class OrganizationFeatures(NamedTuple):
    organization_count_difference: np.ndarray
    log_shared_organizations: np.ndarray


def compute_organization_features(pairs: ConceptPairs) -> OrganizationFeatures:
    organizations = pairs.statistics.organizations
    counts = np.diff(organizations.indptr).clip(1)
    return OrganizationFeatures(
        organization_count_difference=pairs.compute_normalized_difference(counts),
        log_shared_organizations=np.log1p(pairs.compute_dot_products(organizations)),
    )
