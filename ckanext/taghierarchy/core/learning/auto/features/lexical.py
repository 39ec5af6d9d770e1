"""Features from the terms of the two concepts."""

from typing import NamedTuple

import numpy as np

from ....arrays.dense import max_by_group
from ....arrays.sparse import get_entries, get_row_indices
from ..lexical import LexicalRelation
from ..pairs import ConceptPairs

#: Pseudo-count of tag sets of similar tags that lack the broader concept.
PRIOR_COUNT = 2


class LexicalFeatures(NamedTuple):
    is_word_suffix: np.ndarray
    is_enclosing_list: np.ndarray
    #: The narrower concept starts with the broader one's terms.
    is_prefix: np.ndarray
    is_discontiguous: np.ndarray
    #: The concepts share a term, but neither includes the other.
    has_partial_overlap: np.ndarray
    #: The containment of other concepts that share a term with the narrower one.
    similar_tag_containment: np.ndarray
    broader_is_multiword: np.ndarray
    broader_has_adjective_suffix: np.ndarray
    broader_is_plural: np.ndarray
    broader_is_list: np.ndarray
    narrower_is_list: np.ndarray
    #: In terms.
    length_difference: np.ndarray
    #: The fraction of the broader concept's terms that the narrower one has.
    term_overlap: np.ndarray
    #: It tells a similarity of meaning from one of subwords: "cost" and "costa rica".
    trigram_overlap: np.ndarray
    has_same_head: np.ndarray
    #: The log of the number of concepts with the broader one's head.
    broader_head_frequency: np.ndarray


def compute_lexical_features(pairs: ConceptPairs) -> LexicalFeatures:
    statistics, relations = pairs.statistics, pairs.lexical_relations
    keys = zip(pairs.broader.tolist(), pairs.narrower.tolist(), strict=True)
    offsets = np.array(
        [m.offset if m else np.nan for m in map(statistics.lexical.matches.get, keys)]
    )
    phrases, broader, narrower = statistics.concepts.phrases, pairs.broader, pairs.narrower
    lengths = np.array([len(phrase.terms) for phrase in phrases])
    heads = statistics.lexical.head_ids
    is_plural, is_list = statistics.word_classes.is_plural, statistics.concepts.is_list
    return LexicalFeatures(
        is_word_suffix=relations == LexicalRelation.SUFFIX,
        is_enclosing_list=relations == LexicalRelation.ENCLOSING_LIST,
        is_prefix=offsets == 0,
        is_discontiguous=offsets < 0,
        has_partial_overlap=pairs.has_partial_overlap,
        similar_tag_containment=np.sqrt(_compute_similar_tag_containment(pairs)),
        broader_is_multiword=lengths[broader] > 1,
        broader_has_adjective_suffix=statistics.word_classes.has_adjective_suffix[broader],
        broader_is_plural=is_plural[broader],
        broader_is_list=is_list[broader],
        narrower_is_list=is_list[narrower],
        length_difference=np.tanh((lengths[narrower] - lengths[broader]) / 2),
        term_overlap=pairs.shared_terms / lengths[broader].clip(1),
        trigram_overlap=pairs.trigram_overlap,
        has_same_head=heads[broader] == heads[narrower],
        broader_head_frequency=np.log(np.bincount(heads)[heads[broader]]) / 2,
    )


def _compute_similar_tag_containment(pairs: ConceptPairs) -> np.ndarray:
    """Return the maximum, over the narrower concept's terms, of P(broader | other tags with it).

    This links a tag that is used once: 炭素税 gets the co-occurrences of 炭素 and 低炭素社会.
    """
    term_matrix, usage = pairs.statistics.lexical.term_matrix, pairs.statistics.usage
    narrower_terms = term_matrix[pairs.narrower]
    indices, terms = get_row_indices(narrower_terms), narrower_terms.indices
    cooccurrence = term_matrix.T.tocsr() @ usage.shared_tag_sets
    shared = (
        get_entries(cooccurrence, terms, pairs.broader[indices]) - pairs.shared_tag_sets[indices]
    )
    totals = (term_matrix.T @ usage.tag_set_counts)[terms]
    totals -= usage.tag_set_counts[pairs.narrower[indices]]
    return max_by_group(indices, shared / (totals + PRIOR_COUNT), len(pairs))
