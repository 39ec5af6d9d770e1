"""Features of candidate links, in groups by their source.

Every feature is an array of shape (pairs,), and its field name is its key in the weights. Integer
factors give the features similar ranges, since one ridge penalty applies to all of them.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..pairs import ConceptPairs
from . import embeddings, lexical, structure, text, usage


class FeatureGroup(NamedTuple):
    names: tuple[str, ...]
    #: Returns a named tuple with `names` as its fields.
    compute: Callable[[ConceptPairs], Any]


FEATURE_GROUPS = {
    "usage": FeatureGroup(usage.UsageFeatures._fields, usage.compute_usage_features),
    "organizations": FeatureGroup(
        usage.OrganizationFeatures._fields, usage.compute_organization_features
    ),
    "lexical": FeatureGroup(lexical.LexicalFeatures._fields, lexical.compute_lexical_features),
    "structure": FeatureGroup(
        structure.StructureFeatures._fields, structure.compute_structure_features
    ),
    "text": FeatureGroup(text.TextFeatures._fields, text.compute_text_features),
    "term_vectors": FeatureGroup(
        text.TermVectorFeatures._fields, text.compute_term_vector_features
    ),
    "embeddings": FeatureGroup(
        embeddings.EmbeddingFeatures._fields, embeddings.compute_embedding_features
    ),
}


def get_feature_names(has_embeddings: bool) -> list[str]:
    return [name for group in _select_groups(has_embeddings) for name in group.names]


def compute_features(pairs: ConceptPairs) -> dict[str, np.ndarray]:
    """Return the float32 values of each feature that the statistics of `pairs` allow."""
    return {
        name: values.astype(np.float32)
        for group in _select_groups(pairs.statistics.embeddings is not None)
        for name, values in group.compute(pairs)._asdict().items()
    }


def _select_groups(has_embeddings: bool) -> list[FeatureGroup]:
    return [
        group for name, group in FEATURE_GROUPS.items() if has_embeddings or name != "embeddings"
    ]
