"""The confidence of candidate links: a mixture of models, weighted by the site's tagging style."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...arrays.dense import max_by_group, rank_within_groups
from ...hierarchy.build import DEFAULT_MIN_CONFIDENCE
from . import paths
from .candidates import CandidateKind, find_cooccurring_pairs, generate_candidates
from .features import compute_features
from .model import STYLES, Features, LinkModel, get_candidate_kinds, get_model_name
from .pairs import ConceptPairs
from .statistics import ConceptStatistics

#: A link with a lower confidence is not offered for review.
MIN_CONFIDENCE = 0.35

#: The fraction of its confidence that another link loses on a site with path tagging, if the
#: narrower concept has a parent from a path, and if it has none.
DISCOUNT_WITH_PATH, DISCOUNT_WITHOUT_PATH = 0.7, 0.4

#: The sigmoid from the number of tag sets to the probability that a site is too small for the
#: fitted statistics.
SMALL_SITE_MIDPOINT, SMALL_SITE_SCALE = 200, 40
#: The sigmoid from the mean tag set size to the weight of subsumption on a small site.
TAG_SET_SIZE_MIDPOINT, TAG_SET_SIZE_SCALE = 5, 0.5
#: The error rate of subsumption with one dataset. It falls with their number.
SINGLE_SUBSUMPTION_ERROR_RATE = 0.8


class ModelInputs(NamedTuple):
    """All that scoring needs, computed without any weight."""

    pairs: ConceptPairs
    #: Shape (pairs,): the `CandidateKind`.
    kinds: np.ndarray
    features: Features
    path_tagging_probability: float
    #: Empty unless path tagging is probable.
    path_pairs: ConceptPairs
    path_features: paths.PathFeatures


def compute_model_inputs(statistics: ConceptStatistics) -> ModelInputs:
    cooccurring = find_cooccurring_pairs(statistics)
    pairs, kinds = generate_candidates(cooccurring)
    probability = paths.estimate_path_tagging_probability(cooccurring)
    probability *= probability > MIN_CONFIDENCE
    path_pairs = paths.select_path_candidates(cooccurring if probability else cooccurring[:0])
    path_features = paths.compute_path_features(path_pairs)
    return ModelInputs(
        pairs, kinds, compute_features(pairs), probability, path_pairs, path_features
    )


def score_candidates(inputs: ModelInputs, model: LinkModel) -> tuple[ConceptPairs, np.ndarray]:
    """Return the candidate links and their confidences. A pair may occur twice."""
    pairs, path_pairs = inputs.pairs, inputs.path_pairs
    free, controlled = (_score_links(inputs, model, style) for style in STYLES)
    weight = estimate_controlled_vocabulary_probability(pairs.statistics, model)
    scores = np.maximum((1 - weight) * free + weight * controlled, _score_subsumption(inputs))

    path_scores = inputs.path_tagging_probability * _score_path_candidates(inputs, model)
    best_scores = max_by_group(path_pairs.narrower, path_scores, len(pairs.statistics.concepts))
    has_path = best_scores[pairs.narrower] >= DEFAULT_MIN_CONFIDENCE
    discounts = np.where(has_path, DISCOUNT_WITH_PATH, DISCOUNT_WITHOUT_PATH)
    scores *= 1 - inputs.path_tagging_probability * discounts
    return ConceptPairs.concatenate([pairs, path_pairs]), np.concatenate([scores, path_scores])


def _score_links(inputs: ModelInputs, model: LinkModel, style: str) -> np.ndarray:
    """Score each pair by itself, then lower those that compete with a better parent."""
    logits = compute_link_logits(inputs, model, style)
    features = {"log_rank": compute_log_ranks(inputs.pairs, logits)}
    return expit(logits + model.compute_logits("competition", features))


def compute_log_ranks(pairs: ConceptPairs, logits: np.ndarray) -> np.ndarray:
    """Return the log of each pair's rank, from 1, among its narrower concept's candidates."""
    return np.log1p(rank_within_groups(pairs.narrower, logits))


def compute_link_logits(inputs: ModelInputs, model: LinkModel, style: str) -> np.ndarray:
    """Return the log-odds of ``inputs.pairs`` for one of `STYLES`."""
    logits = np.zeros(len(inputs.pairs))
    for kind in get_candidate_kinds(model.has_embeddings):
        indices = np.flatnonzero(inputs.kinds == kind)
        features = {name: values[indices] for name, values in inputs.features.items()}
        logits[indices] = model.compute_logits(get_model_name(style, kind), features)
    return logits


def estimate_controlled_vocabulary_probability(
    statistics: ConceptStatistics, model: LinkModel
) -> float:
    """Estimate the probability that tags come from a fixed list. It is 0 on a small site."""
    logit = model.compute_logits("controlled_vocabulary", statistics.vocabulary_features._asdict())
    return float(expit(logit)) * (1 - _estimate_small_site_probability(statistics))


def _estimate_small_site_probability(statistics: ConceptStatistics) -> float:
    return float(expit((SMALL_SITE_MIDPOINT - statistics.usage.tag_set_count) / SMALL_SITE_SCALE))


def _score_path_candidates(inputs: ModelInputs, model: LinkModel) -> np.ndarray:
    """Rank each concept's candidates, then estimate the probability that each is a parent."""
    logits = model.compute_logits("path_ranking", inputs.path_features._asdict())
    features = paths.compute_path_parent_features(inputs.path_pairs, inputs.path_features, logits)
    return expit(model.compute_logits("path_parent", features._asdict()))


def _score_subsumption(inputs: ModelInputs) -> np.ndarray:
    """Score the pairs by containment alone, with a weight that falls to 0 on larger sites."""
    pairs, statistics = inputs.pairs, inputs.pairs.statistics
    counts = statistics.usage.dataset_counts[pairs.narrower]
    scores = (pairs.shared_datasets / counts) ** 2 * (1 - SINGLE_SUBSUMPTION_ERROR_RATE / counts)
    scores *= np.isin(inputs.kinds, (CandidateKind.MODIFIER, CandidateKind.COOCCURRENCE))
    scores *= 1 - statistics.word_classes.proper_name_scores[pairs.broader]
    # In large tag sets, a rare tag is contained in several others by chance.
    sizes = statistics.usage.mean_tag_set_sizes[pairs.narrower]
    scores *= expit((TAG_SET_SIZE_MIDPOINT - sizes) / TAG_SET_SIZE_SCALE)
    return scores * _estimate_small_site_probability(statistics)
