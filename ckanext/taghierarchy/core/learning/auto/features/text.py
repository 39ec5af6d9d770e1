"""Features from the titles and descriptions."""

from typing import NamedTuple

import numpy as np

from ....arrays.sparse import count_column_entries
from ..pairs import ConceptPairs

#: Added to both counts of a ratio.
PRIOR_COUNT = 2


class TextFeatures(NamedTuple):
    #: P(broader | narrower is a tag or is mentioned).
    extended_containment: np.ndarray
    #: The PMI of the broader concept with mentions of the narrower one where it is not a tag.
    mention_pmi: np.ndarray
    #: P(broader is mentioned | narrower).
    broader_mention_rate: np.ndarray
    #: The normalized difference of the numbers of tag sets that have or mention each.
    extended_frequency_difference: np.ndarray
    #: High for a word such as "type", which many texts mention and few have as a tag.
    broader_mention_to_tag_ratio: np.ndarray
    broader_noun_score: np.ndarray
    broader_proper_name_score: np.ndarray
    narrower_proper_name_score: np.ndarray


def compute_text_features(pairs: ConceptPairs) -> TextFeatures:
    text, usage, broader, narrower = (
        pairs.statistics.text,
        pairs.statistics.usage,
        pairs.broader,
        pairs.narrower,
    )
    counts, classes = usage.tag_set_counts, pairs.statistics.word_classes
    extended = count_column_entries(text.tagged_or_mentioned).clip(1)
    shared = pairs.get_entries(text.extended_cooccurrence)
    expected = (extended - counts)[narrower] * counts[broader] / max(usage.tag_set_count, 1)
    mention_ratios = (count_column_entries(text.mentions) + PRIOR_COUNT) / (
        text.mention_cooccurrence.diagonal() + PRIOR_COUNT
    )
    return TextFeatures(
        extended_containment=shared / (extended[narrower] + 1),
        mention_pmi=np.log((shared - pairs.shared_tag_sets + 1) / (expected + 1)),
        broader_mention_rate=pairs.get_entries(text.mention_cooccurrence) / (counts[narrower] + 1),
        extended_frequency_difference=pairs.compute_normalized_difference(extended),
        broader_mention_to_tag_ratio=np.log(mention_ratios[broader]),
        broader_noun_score=np.sqrt(classes.noun_scores[broader])
        - np.sqrt(classes.noun_scores.mean()),
        broader_proper_name_score=classes.proper_name_scores[broader],
        narrower_proper_name_score=classes.proper_name_scores[narrower],
    )


class TermVectorFeatures(NamedTuple):
    """See `ConceptTermVectors`."""

    sibling_similarity: np.ndarray
    broader_coherence: np.ndarray
    narrower_coherence: np.ndarray
    broader_specificity: np.ndarray
    narrower_specificity: np.ndarray


def compute_term_vector_features(pairs: ConceptPairs) -> TermVectorFeatures:
    vectors, is_lexical = pairs.statistics.term_vectors, pairs.lexical_relations > 0
    similarities = np.zeros(len(pairs))
    similarities[is_lexical] = vectors.compute_sibling_similarity(
        pairs.broader[is_lexical], pairs.narrower[is_lexical]
    )
    return TermVectorFeatures(
        sibling_similarity=np.sqrt(similarities),
        broader_coherence=vectors.coherence[pairs.broader],
        narrower_coherence=vectors.coherence[pairs.narrower],
        broader_specificity=vectors.specificity[pairs.broader],
        narrower_specificity=vectors.specificity[pairs.narrower],
    )
