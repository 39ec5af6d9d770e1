"""Candidate generation: the best labels by a fixed weighted sum, and the reason for each."""

import numpy as np

from ..arrays.dense import get_top_k_indices
from .evidence import CooccurrenceEvidence, TextEvidence
from .knn import KnnVote
from .relations import UNRELATED, Relation

SHORTLIST_LENGTH = 50

#: An example of the draft's organization has similarity ``factor * cosine + offset``.
ORGANIZATION_FACTOR, ORGANIZATION_OFFSET = 1.5, 0.03
#: An example with all the entered tags gains ``factor * similarity + offset``.
TAG_OVERLAP_FACTOR, TAG_OVERLAP_OFFSET = 2.0, 0.04
#: The kNN votes have weight ``min(1, offset + factor * highest similarity)``.
VOTE_WEIGHT_FACTOR, VOTE_WEIGHT_OFFSET = 2, 0.3
#: The weights of the other terms of the base score. Co-occurrence and mentions have weight 1.
ORGANIZATION_WEIGHT, POPULARITY_WEIGHT, COVERAGE_WEIGHT = 0.5, 0.1, 0.2
#: A mention in the title counts this many times.
TITLE_MENTION_FACTOR = 2

#: The reason "named" applies to a label of which the text has this fraction.
MIN_NAMED_COVERAGE = 0.5
#: When a reason is chosen: the bonus of a whole mention, and the weight of a partial one.
MENTION_REASON_BONUS, COVERAGE_REASON_WEIGHT = 0.3, 0.1
#: When a reason is chosen: the weight of a frequency on the site or in the organization.
FREQUENCY_REASON_WEIGHT = 0.5


class Shortlist:
    """The `length` labels with the highest base scores, in descending order."""

    def __init__(
        self, text: TextEvidence, cooccurrence: CooccurrenceEvidence, length: int = SHORTLIST_LENGTH
    ) -> None:
        self.text, self.cooccurrence = text, cooccurrence
        #: The nearest examples by text, organization and entered tags together.
        self.knn = KnnVote(text.index, self._compute_joint_similarities())
        scores = self._compute_base_scores()
        self.labels = get_top_k_indices(scores, length)
        self.base_scores = scores[self.labels]
        self.related = [cooccurrence.related.get(x, UNRELATED) for x in self.labels.tolist()]

    def _compute_joint_similarities(self) -> np.ndarray:
        similarities = self.text.similarities.astype(np.float32)
        examples = self.text.organization.examples
        similarities[examples] = ORGANIZATION_FACTOR * similarities[examples] + ORGANIZATION_OFFSET
        if self.cooccurrence.tags:
            gains = TAG_OVERLAP_FACTOR * similarities + TAG_OVERLAP_OFFSET
            similarities += gains * self.cooccurrence.tag_overlap
        return similarities

    def _compute_base_scores(self) -> np.ndarray:
        text, cooccurrence, mentions = self.text, self.cooccurrence, self.text.mentions
        scores = self.knn.smooth_votes + self.knn.sharp_votes + text.knn.smooth_votes
        scores *= min(1, VOTE_WEIGHT_OFFSET + VOTE_WEIGHT_FACTOR * self.knn.max_similarity)
        scores += (
            cooccurrence.max_cooccurrence
            + ORGANIZATION_WEIGHT * text.organization.frequencies
            + POPULARITY_WEIGHT * text.label_frequencies
        )
        mention_scores = mentions.field_precision + COVERAGE_WEIGHT * text.coverage**2
        mention_scores[mentions.in_title] *= TITLE_MENTION_FACTOR
        scores += mention_scores
        for label, related in cooccurrence.related.items():
            scores[label] += related.prior
        scores[text.label_counts == 0] = 0
        scores[cooccurrence.excluded_labels] = scores[text.index.misspelled_labels] = 0
        return scores

    def get_unobserved_link_priors(self) -> np.ndarray:
        """Return each label's prior from a link that no example supports, or else 0.

        The reranker cannot learn these, since no training query has such a link as its target.
        """
        priors = np.array([related.prior for related in self.related])
        return priors * (self.cooccurrence.max_cooccurrence[self.labels] == 0)

    def explain_label(self, label: int) -> tuple[str, str]:
        """Return the strongest kind of evidence for `label`, and the entered tag that it uses."""
        text, cooccurrence, knn = self.text, self.cooccurrence, self.text.knn
        similar = (
            max(knn.sharp_votes.item(label), knn.smooth_votes.item(label)) * knn.max_similarity**0.5
        )
        coverage = text.coverage.item(label)
        named = COVERAGE_REASON_WEIGHT * coverage * (coverage >= MIN_NAMED_COVERAGE)
        if text.mentions.counts.item(label):
            # Examples are indexed with their labels, so a mention also causes similarity.
            named = MENTION_REASON_BONUS + max(text.mentions.field_precision.item(label), similar)
        reasons = [
            (named, "named", ""),
            (similar, "similar", ""),
            (FREQUENCY_REASON_WEIGHT * text.label_frequencies.item(label), "popular", ""),
            (
                FREQUENCY_REASON_WEIGHT * text.organization.frequencies.item(label),
                "organization",
                "",
            ),
        ]
        for tag, subset in zip(cooccurrence.tags, cooccurrence.subsets, strict=True):
            reasons.append((subset.frequencies.item(label), "together", tag.tag))
        if related := cooccurrence.related.get(label):
            # Co-occurrence is the evidence for a direct link, so it is credited to the link.
            support = cooccurrence.max_cooccurrence.item(label) * (
                related.relation > Relation.INDIRECT
            )
            reasons.append((related.prior + support, "hierarchy", related.entered_tag))
        return max(reasons, key=lambda reason: reason[0])[1:]
