"""The reranker's features. A stored model refers to them by name, never by position."""

from collections.abc import Sequence

import numpy as np

from ..arrays.dense import invert_index
from ..text.normalizer import fold_text
from .relations import Relation
from .shortlist import Shortlist
from .string_features import compute_overlap_features, compute_substring_features

#: By name: an array with a value for each candidate label, or a scalar for the whole draft.
Features = dict[str, np.ndarray | float]

#: Added to a frequency before its logarithm is taken.
LOG_OFFSET = 0.01
#: Pseudocounts, added to the denominators of ratios.
TERM_PSEUDOCOUNT, LABEL_PSEUDOCOUNT = 1.5, 0.5
#: The same for denominators that are sums of weights.
SUBSET_SMOOTHING, MENTION_SMOOTHING, RIDGE_SMOOTHING, FEEDBACK_SMOOTHING = 0.02, 0.05, 0.05, 0.1
#: Kernel ridge regression: the L2 penalty, and the inputs for organization and entered tags.
RIDGE_PENALTY, RIDGE_ORGANIZATION_WEIGHT, RIDGE_TAG_WEIGHT = 0.3, 0.2, 0.4
#: Pseudo-relevance feedback uses this many top candidates, and this many examples of each.
TOP_CANDIDATE_COUNT, EXAMPLES_PER_TOP_CANDIDATE = 8, 60
#: A top candidate with this base score has the full feedback weight.
FULL_FEEDBACK_SCORE = 3


def compute_features(shortlist: Shortlist, label_names: Sequence[str]) -> Features:
    names = [label_names[label] for label in shortlist.labels.tolist()]
    entered = [fold_text(tag.tag) for tag in shortlist.cooccurrence.tags]
    scores = shortlist.base_scores
    return {
        "log_base_score": np.log(scores),
        "relative_base_score": scores / scores.max(initial=0),
        "log_rank": np.log1p(np.arange(len(scores))),
        **_compute_vote_features(shortlist),
        **_compute_mention_features(shortlist),
        **_compute_prior_features(shortlist),
        **_compute_cooccurrence_features(shortlist),
        **_compute_feedback_features(shortlist),
        **compute_substring_features(names, shortlist.text.text),
        **compute_overlap_features(names, entered, shortlist.text.text),
        "log_character_count": np.log1p([len(name) for name in names]),
    }


def stack_features(features: Features, names: Sequence[str]) -> np.ndarray:
    """Return the matrix of shape (candidates, `names`)."""
    matrix = np.empty((len(names), np.size(features["log_base_score"])), np.float32)
    for row, name in enumerate(names):
        matrix[row] = features[name]
    return matrix.T


def _compute_vote_features(shortlist: Shortlist) -> Features:
    labels, text, knn = shortlist.labels, shortlist.text, shortlist.knn
    has_label = knn.get_label_matrix(labels)
    vectors = text.matches.get_dense_vectors(knn.neighbors, text.index.example_count)
    votes = {
        "smooth_text_vote": text.knn.smooth_votes[labels],
        "sharp_text_vote": text.knn.sharp_votes[labels],
        "smooth_joint_vote": knn.smooth_votes[labels],
        "sharp_joint_vote": knn.sharp_votes[labels],
        "ridge_vote": _compute_ridge_weights(shortlist, vectors) @ has_label,
    }
    # Shape (terms, candidates): the fraction of a term's examples that are neighbors with a label.
    precisions = np.sign(vectors).T @ has_label / (text.term_counts[:, None] + TERM_PSEUDOCOUNT)
    overlap = shortlist.cooccurrence.tag_overlap
    return {
        **votes,
        **{f"log_{name}": np.log(np.maximum(vote, 0) + LOG_OFFSET) for name, vote in votes.items()},
        "max_text_similarity": text.knn.max_similarity**0.5,
        "max_joint_similarity": knn.max_similarity**0.5,
        "max_label_similarity": np.sqrt((has_label.T * knn.similarities).max(axis=1, initial=0)),
        "mean_label_similarity": np.sqrt(
            knn.similarities @ has_label / (text.label_counts[labels] + 1)
        ),
        "max_term_precision": precisions.max(axis=0, initial=0),
        "mean_term_precision": np.sqrt(text.matches.query_weights**2 @ precisions),
        "log_neighbor_count": np.log1p(has_label.sum(axis=0)),
        **_compute_subset_features("organization", text.is_same_organization, shortlist, has_label),
        **_compute_subset_features("entered_tag", overlap, shortlist, has_label),
    }


def _compute_subset_features(
    prefix: str, membership: np.ndarray, shortlist: Shortlist, has_label: np.ndarray
) -> Features:
    """Compute the vote of the neighbors in a subset. `membership` has shape (examples,)."""
    neighbors = shortlist.knn.neighbors
    weights = shortlist.knn.weights * membership[neighbors]
    similarities = shortlist.text.similarities[neighbors] * membership[neighbors]
    total = weights.sum()
    return {
        f"{prefix}_neighbor_weight": total**0.5,
        f"{prefix}_vote": weights @ has_label / (total + SUBSET_SMOOTHING),
        f"{prefix}_max_similarity": np.sqrt((has_label.T * similarities).max(axis=1, initial=0)),
    }


def _compute_ridge_weights(shortlist: Shortlist, vectors: np.ndarray) -> np.ndarray:
    """Weight the neighbors, of TF-IDF `vectors`, by kernel ridge regression.

    Near duplicates share one weight, so they do not outvote an example that matches other terms.
    """
    text, neighbors = shortlist.text, shortlist.knn.neighbors
    query_context = [RIDGE_ORGANIZATION_WEIGHT, RIDGE_TAG_WEIGHT]
    context = np.array(
        [
            RIDGE_ORGANIZATION_WEIGHT * text.is_same_organization[neighbors],
            RIDGE_TAG_WEIGHT * shortlist.cooccurrence.tag_overlap[neighbors],
        ]
    ).T
    kernel = vectors @ vectors.T
    # `vectors` has only the query's terms, but each full vector has unit norm.
    kernel.flat[:: len(kernel) + 1] = 1 + RIDGE_PENALTY
    targets = vectors @ text.matches.query_weights + context @ query_context
    weights = np.linalg.solve(kernel + context @ context.T, targets)
    return weights / (abs(weights.sum()) + RIDGE_SMOOTHING)


def _compute_mention_features(shortlist: Shortlist) -> Features:
    labels, text, knn = shortlist.labels, shortlist.text, shortlist.knn
    index, mentions = text.index, text.mentions
    counts, precision = mentions.counts[labels], mentions.precision[labels]
    is_mentioned, label_counts = counts > 0, text.label_counts[labels]
    all_assigned = knn.sum_mention_votes(index.assigned)
    assigned = all_assigned[labels]
    unassigned = knn.sum_mention_votes(index.mentioned_unassigned)[labels]
    neighbor_precision = assigned + MENTION_SMOOTHING * precision
    neighbor_precision /= assigned + unassigned + MENTION_SMOOTHING
    labels_per_neighbor = knn.weights @ knn.neighbor_labels.get_sizes()
    neighbor_mention_rate = all_assigned.sum() / (labels_per_neighbor or 1)
    log_length = np.log1p(index.label_phrases.lengths[labels], dtype=np.float32)
    unmentioned_rate = (text.unmentioned_counts[labels] + LABEL_PSEUDOCOUNT) / (label_counts + 1)
    return {
        "is_mentioned": is_mentioned,
        "is_in_title": mentions.in_title[labels],
        "is_maximal_mention": mentions.is_maximal[labels],
        "log_mention_count": np.log1p(counts),
        "term_coverage": text.coverage[labels],
        "log_unassigned_count": np.log1p(text.unassigned_counts[:, labels].sum(axis=0)),
        "mention_precision": precision,
        "field_mention_precision": mentions.field_precision[labels],
        "log_mention_precision": np.log(precision + ~is_mentioned),
        "neighbor_mention_precision": is_mentioned * neighbor_precision,
        "neighbor_unassigned_vote": is_mentioned * unassigned,
        "neighbor_only_mention_vote": ~is_mentioned * assigned,
        "log_unmentioned_rate": ~is_mentioned * np.log(unmentioned_rate),
        "signed_neighbor_mention_rate": (is_mentioned - 1 / 2) * neighbor_mention_rate,
        "log_labels_per_neighbor": np.log1p(labels_per_neighbor),
        "log_token_count": log_length,
        "log_token_count_if_mentioned": is_mentioned * log_length,
        "log_label_count_if_mentioned": is_mentioned * np.log(label_counts),
        "log_text_length": np.log(text.token_count),
    }


def _compute_prior_features(shortlist: Shortlist) -> Features:
    counts, organization = (
        shortlist.text.label_counts[shortlist.labels],
        shortlist.text.organization,
    )
    size, frequencies = len(organization.examples), organization.frequencies[shortlist.labels]
    return {
        "log_label_count": np.log(counts),
        "is_used_once": counts == 1,
        "organization_frequency": frequencies,
        "log_organization_frequency": np.log(frequencies + LOG_OFFSET),
        "organization_given_label": frequencies * (size + 1) / (counts + LABEL_PSEUDOCOUNT),
        "is_new_to_organization": frequencies == 0,
        "log_organization_size": np.log1p(size),
    }


def _compute_cooccurrence_features(shortlist: Shortlist) -> Features:
    labels, subsets = shortlist.labels, shortlist.cooccurrence.subsets
    counts = shortlist.text.label_counts[labels]
    cooccurrence = shortlist.cooccurrence.max_cooccurrence[labels]
    sizes = [len(subset.examples) for subset in subsets]
    inverse = np.zeros(len(labels))
    for size, subset in zip(sizes, subsets, strict=True):
        np.maximum(inverse, subset.frequencies[labels] * (size + 1) / (counts + 1), out=inverse)
    relations = np.array([related.relation for related in shortlist.related]) * (cooccurrence > 0)
    return {
        "log_entered_tag_count": np.log1p(len(sizes)),
        "log_rarest_entered_tag_size": np.log1p(min(sizes, default=0)),
        "label_given_entered_tag": cooccurrence,
        "log_label_given_entered_tag": np.log(cooccurrence + LOG_OFFSET),
        "entered_tag_given_label": inverse.clip(max=1),
        "is_indirectly_related": relations == Relation.INDIRECT.value,
        "is_narrower": relations == Relation.NARROWER.value,
        "is_broader": relations == Relation.BROADER.value,
        "is_synonym": relations == Relation.SYNONYM.value,
    }


def _compute_feedback_features(shortlist: Shortlist) -> Features:
    """Compute co-occurrence with the top candidates, as pseudo-relevance feedback."""
    labels, text, index = shortlist.labels, shortlist.text, shortlist.text.index
    top_labels, width = labels[:TOP_CANDIDATE_COUNT], len(labels) + 1
    examples = index.examples_by_label.take(top_labels, EXAMPLES_PER_TOP_CANDIDATE)
    examples = examples.compress(text.is_included[examples.items])
    positions, sizes = index.assigned.labels.get_positions(examples.items)
    columns = invert_index(labels, index.label_count).take(index.assigned.labels.items[positions])
    cells = (examples.get_row_indices() * width).repeat(sizes) + columns
    counts = np.bincount(cells, minlength=len(top_labels) * width).reshape(-1, width)
    # Shape (candidates, top candidates): P(candidate | top candidate).
    frequencies = counts[:, :-1].T / (examples.get_sizes() + 1)
    np.fill_diagonal(frequencies[: len(top_labels)], 0)
    weights = np.minimum(shortlist.base_scores[:TOP_CANDIDATE_COUNT] / FULL_FEEDBACK_SCORE, 1)
    precision = text.mentions.field_precision[top_labels]
    return {
        "mean_feedback": frequencies @ weights / (weights.sum() + FEEDBACK_SMOOTHING),
        "max_feedback": (frequencies * weights).max(axis=1, initial=0),
        "max_mention_feedback": (frequencies * precision).max(axis=1, initial=0),
    }
