"""Features that distinguish a controlled vocabulary from free tags."""

from typing import NamedTuple

import numpy as np

from .vocabulary import Vocabulary

#: Pseudo-count of concepts in each ratio.
PRIOR_COUNT = 5
#: Added to the rate of spelling variants before its logarithm is taken.
VARIANT_RATE_OFFSET = 0.003


class VocabularyFeatures(NamedTuple):
    """Scalars. Free tagging leaves many tags that are used once, and many spelling variants."""

    #: The fraction of concepts that have one tag set.
    singleton_fraction: float
    #: Their ratio to the concepts that have two, which depends less on the size of the site.
    log_singleton_ratio: float
    #: The number of further tags per concept.
    log_variant_rate: float


def compute_vocabulary_features(concepts: Vocabulary, tag_count: int) -> VocabularyFeatures:
    """Describe the `concepts` that `tag_count` distinct tags were merged into."""
    counts = concepts.usage.tag_set_counts
    singleton_count, doubleton_count = np.sum(counts <= 1), np.sum(counts == 2)
    return VocabularyFeatures(
        singleton_fraction=singleton_count / len(concepts),
        log_singleton_ratio=np.log(
            (singleton_count + PRIOR_COUNT) / (doubleton_count + PRIOR_COUNT)
        ),
        log_variant_rate=np.log(tag_count / len(concepts) - 1 + VARIANT_RATE_OFFSET),
    )
