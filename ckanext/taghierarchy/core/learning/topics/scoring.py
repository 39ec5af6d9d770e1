"""The confidence that each concept belongs under each topic."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from ...hierarchy.build import DEFAULT_MIN_CONFIDENCE
from .concepts import ConceptIndex
from .datasets import DatasetTopics
from .exclusions import find_non_subjects

# A logistic regression, fitted on 520 model-labelled placements from four portals.
NAME_EVIDENCE_WEIGHT = 3.8
NAME_SIMILARITY_WEIGHT = 1.9
NAME_USAGE_WEIGHT = 1.8
DATASET_SHARE_WEIGHT = 2.3
DATASET_EVIDENCE_WEIGHT = 2.5
INTERCEPT = -4.7
#: The inverse temperature that turns a dataset's keyword evidence into that model's feature.
DATASET_EVIDENCE_SHARPNESS = 3
#: A dataset's weight is 1 over the number with the same tags, to this power.
SERIES_EXPONENT = 0.5
#: Whatever the name, the estimate is at least the share, shrunk by this many datasets.
SHARE_SHRINKAGE = 2.5
#: The purity that a placement needs. It falls to 0 as the name's similarity crosses
#: `KEYWORD_COSINE_RANGE`, since a dataset that is tagged with a keyword is on that topic too.
MIN_PURITY = 0.55
KEYWORD_COSINE_RANGE = (0.55, 0.95)
#: A name at least this close to a keyword rules out the topics that are `NAME_MARGIN` further.
MIN_DECISIVE_COSINE = 0.85
NAME_MARGIN = 0.25
#: A topic's core is the datasets of its concepts with at least this purity.
MIN_CORE_PURITY = 0.8
#: Of the datasets that a concept adds to the core, this share must be on the topic. The share
#: is smoothed towards 0.5 by `MARGINAL_SMOOTHING` datasets.
MIN_MARGINAL_PRECISION = 0.15
MARGINAL_SMOOTHING = 2
#: A decisive name is exempt if it has this purity, or adds this multiple of the core's size.
MIN_EXEMPT_PURITY = 0.35
MIN_MAIN_SUBJECT_RATIO = 0.5
#: A name of generic words only, such as "development plan", needs this cosine with a keyword.
MIN_COMPOUND_COSINE = 0.75
#: The confidence of a link that a check sends to review.
DEMOTED_CONFIDENCE = 0.4


class PlacementScores(NamedTuple):
    """Arrays of shape (concepts, topics)."""

    confidences: np.ndarray
    #: The smoothed share of the concept's datasets that are on the topic; 0 if it is ruled out.
    purities: np.ndarray
    #: The cosine of the concept's name with the topic's nearest keyword.
    name_similarities: np.ndarray
    #: The expected number of the concept's datasets that are on the topic.
    dataset_counts: np.ndarray


def score_placements(
    index: ConceptIndex, datasets: DatasetTopics, tag_similarities: np.ndarray, topic_count: int
) -> PlacementScores:
    """Score the first `topic_count` topics. `tag_similarities` has shape (tags, topics + 1)."""
    tags = index.tag_matrix
    class_similarities = np.maximum.reduceat(tag_similarities[tags.indices], tags.indptr[:-1])
    similarities = class_similarities[:, :-1]
    estimates, purities = _estimate_placements(index, datasets, similarities)
    required = np.interp(similarities, KEYWORD_COSINE_RANGE, (MIN_PURITY, 0))
    confidences = np.minimum(estimates, 0.5 + (purities - required) / (1 - required) / 2)

    nearest = similarities.max(axis=1, keepdims=True)
    is_ruled_out = (nearest >= MIN_DECISIVE_COSINE) & (similarities < nearest - NAME_MARGIN)
    confidences[is_ruled_out] = purities[is_ruled_out] = 0
    is_keyword_tag = tag_similarities[:, :-1].max(axis=1) >= MIN_COMPOUND_COSINE
    is_generic_tag = datasets.is_generic_tag & ~is_keyword_tag
    confidences[find_non_subjects(index, class_similarities, is_generic_tag)] = 0

    counts = index.dataset_matrix @ datasets.probabilities
    scores = PlacementScores(confidences, purities, similarities, counts)
    is_diluting = _find_diluting_placements(index, datasets.probabilities, scores)
    confidences[is_diluting] = confidences[is_diluting].clip(max=DEMOTED_CONFIDENCE)
    purities[is_diluting] = 0
    return PlacementScores(*(values[:, :topic_count] for values in scores))


def _estimate_placements(
    index: ConceptIndex, datasets: DatasetTopics, similarities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the probability that each placement is right, and its purity."""
    weights = index.dataset_weights**SERIES_EXPONENT
    supports = (index.dataset_matrix @ weights)[:, None]

    def average_datasets(values: np.ndarray) -> np.ndarray:
        return index.dataset_matrix @ (values * weights[:, None]) / supports

    shares = average_datasets(datasets.probabilities)
    evidence = average_datasets(softmax(DATASET_EVIDENCE_SHARPNESS * datasets.evidence, axis=1))
    estimates = expit(
        NAME_EVIDENCE_WEIGHT * np.sqrt(index.average_tags(datasets.tag_evidence))
        + NAME_SIMILARITY_WEIGHT * similarities
        + NAME_USAGE_WEIGHT * index.average_tags(datasets.tag_usage)
        + DATASET_SHARE_WEIGHT * shares
        + DATASET_EVIDENCE_WEIGHT * evidence
        + INTERCEPT
    )
    purities = (supports * shares + estimates) / (supports + 1)
    return np.maximum(estimates, shares * supports / (supports + SHARE_SHRINKAGE)), purities


def _find_diluting_placements(
    index: ConceptIndex, probabilities: np.ndarray, scores: PlacementScores
) -> np.ndarray:
    """Return a mask of the placements that would mostly add datasets on other topics."""
    is_core = (scores.purities >= MIN_CORE_PURITY) & (scores.confidences >= DEFAULT_MIN_CONFIDENCE)
    is_outside = ~index.find_datasets(is_core)
    added_counts = index.dataset_matrix @ is_outside.astype(np.float32)
    relevant_counts = index.dataset_matrix @ (probabilities * is_outside)
    precisions = (relevant_counts + MARGINAL_SMOOTHING / 2) / (added_counts + MARGINAL_SMOOTHING)
    is_exempt = added_counts > MIN_MAIN_SUBJECT_RATIO * (~is_outside).sum(axis=0)
    is_exempt |= scores.purities >= MIN_EXEMPT_PURITY
    is_exempt &= scores.name_similarities >= MIN_DECISIVE_COSINE
    return (precisions < MIN_MARGINAL_PRECISION) & ~is_exempt
