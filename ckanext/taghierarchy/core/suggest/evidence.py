"""Statistics for every label, from a draft's text, its organization and its entered tags."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays.dense import sort_unique
from ..corpus.dataset import Dataset
from ..text.normalizer import fold_text
from .hashing import MAX_CHARACTERS, TokenizedDocuments
from .index import IN_NOTES, IN_TITLE, NOT_MENTIONED, ExampleIndex
from .knn import KnnVote
from .relations import UNRELATED, EnteredTag, RelatedLabel
from .retrieval import TermVectors

#: Label frequencies in a set of examples are estimated from a sample of at most this size.
MAX_SAMPLE_SIZE = 400
#: The number of entered tags used as evidence, the rarest first.
MAX_EVIDENCE_TAGS = 12
#: The beta prior of P(label assigned | label mentioned), in assignments out of mentions.
PRIOR_ASSIGNMENTS, PRIOR_MENTIONS = 0.3, 1.5


class MentionStatistics:
    """The mentions of each label in a draft, and estimates of P(assigned | mentioned).

    `assigned_counts` and `unassigned_counts` have shape (fields, labels).
    """

    def __init__(
        self,
        index: ExampleIndex,
        document: TokenizedDocuments,
        assigned_counts: np.ndarray,
        unassigned_counts: np.ndarray,
    ) -> None:
        starts, labels = index.label_phrases.find_matches(document.tokens.items)
        self.counts = np.bincount(labels, minlength=index.label_count)
        self.in_title = np.zeros(index.label_count, bool)
        self.in_title[labels[document.in_title[starts]]] = True

        # A mention is maximal unless it is within a longer one, as 京都 is in 東京都.
        ends = starts + index.label_phrases.lengths[labels]
        max_ends = np.zeros(len(document.in_title) + 1, np.intp)
        np.maximum.at(max_ends, starts + 1, ends)
        np.maximum.accumulate(max_ends, out=max_ends)
        self.is_maximal = np.zeros(index.label_count, bool)
        self.is_maximal[labels[(max_ends[starts] < ends) & (max_ends[starts + 1] == ends)]] = True

        assigned = assigned_counts[:, labels]
        mentioned = assigned + unassigned_counts[:, labels]
        precision = assigned[IN_NOTES] + assigned[IN_TITLE] + PRIOR_ASSIGNMENTS
        precision /= mentioned[IN_NOTES] + mentioned[IN_TITLE] + PRIOR_MENTIONS
        title_precision = assigned[IN_TITLE] + PRIOR_MENTIONS * precision
        title_precision /= mentioned[IN_TITLE] + PRIOR_MENTIONS
        self.precision = np.zeros(index.label_count)
        self.precision[labels] = precision
        #: Like `precision`, but estimated from titles for a label that is in the title.
        self.field_precision = np.zeros(index.label_count)
        self.field_precision[labels] = np.where(self.in_title[labels], title_precision, precision)


class ExampleSubset(NamedTuple):
    examples: np.ndarray
    #: Shape (labels,): the fraction of `examples` that have each label.
    frequencies: np.ndarray


class TextEvidence:
    """A draft's text and organization, compared with all examples except those `held_out`."""

    def __init__(
        self,
        index: ExampleIndex,
        draft: Dataset,
        document: TokenizedDocuments,
        held_out: np.ndarray,
    ) -> None:
        self.index, self.held_out, self.token_count = index, held_out, len(document.in_title)
        title, notes = (fold_text(text[:MAX_CHARACTERS]) for text in (draft.title, draft.notes))
        self.text = f" {title} {notes} "
        self.is_included = np.ones(index.example_count, bool)
        self.is_included[held_out] = False
        assigned = index.assigned.get_counts_without(held_out)
        self.label_counts, self.unmentioned_counts = assigned.sum(axis=0), assigned[NOT_MENTIONED]
        self.label_frequencies = self.label_counts / (index.example_count - len(held_out) + 1)
        self.unassigned_counts = index.mentioned_unassigned.get_counts_without(held_out)
        self.mentions = MentionStatistics(index, document, assigned, self.unassigned_counts)

        query = TermVectors.from_documents(document)
        label_matches = index.label_texts.search(query.terms.items, np.ones(len(query.weights)))
        #: The fraction of each label's terms that the text has, in any order.
        self.coverage = label_matches.compute_dot_products(index.label_count)
        self.matches = index.example_texts.search(query, is_indexed=len(held_out) > 0)
        self.similarities = self.matches.compute_dot_products(index.example_count)
        self.similarities[held_out] = 0
        self.knn = KnnVote(index, self.similarities)
        #: For each term of `matches`, the number of other examples that have it.
        self.term_counts = np.maximum(self.matches.postings.get_sizes() - bool(len(held_out)), 0)

        organization = index.organizations.get_values(draft.organization)
        self.organization = self.make_subset(
            index.examples_by_organization.take(organization).items
        )
        self.is_same_organization = np.zeros(index.example_count, bool)
        self.is_same_organization[self.organization.examples] = True

    def make_subset(self, examples: np.ndarray) -> ExampleSubset:
        """Remove the held-out `examples`, and estimate the label frequencies of the rest."""
        examples, labels = examples[self.is_included[examples]], self.index.assigned.labels
        sample = examples[:: len(examples) // MAX_SAMPLE_SIZE + 1]
        positions, _ = labels.get_positions(sample)
        counts = np.bincount(labels.items[positions], minlength=self.index.label_count)
        return ExampleSubset(examples, counts / (len(sample) + 1))


class CooccurrenceEvidence:
    """The labels that co-occur with the `entered` tags, or that the hierarchy relates to them."""

    def __init__(
        self, text: TextEvidence, entered: Sequence[EnteredTag], label_by_name: Mapping[str, int]
    ) -> None:
        self.excluded_labels = [label for tag in entered for label in tag.labels]
        known = [tag for tag in entered if tag.concept or tag.labels]
        known.sort(key=lambda tag: (text.label_counts[tag.labels].sum(), tag.tag))
        self.tags = known[:MAX_EVIDENCE_TAGS]
        #: For each of `tags`, the examples that have it.
        self.subsets = [_find_tag_examples(text, tag) for tag in self.tags]
        #: For each example, the fraction of `tags` that it has.
        self.tag_overlap = np.zeros(text.index.example_count, np.float32)
        #: For each label, the maximum of P(label | tag) over `tags`.
        self.max_cooccurrence = np.zeros(text.index.label_count)
        #: For each label that is related to one of `tags`, the relation with the highest prior.
        self.related: dict[int, RelatedLabel] = {}
        for tag, subset in zip(self.tags, self.subsets, strict=True):
            self.tag_overlap[subset.examples] += 1 / len(self.tags)
            np.maximum(self.max_cooccurrence, subset.frequencies, out=self.max_cooccurrence)
            for related in _find_related_labels(text, tag, subset, label_by_name):
                if related.prior > self.related.get(related.label, UNRELATED).prior:
                    self.related[related.label] = related


def _find_tag_examples(text: TextEvidence, tag: EnteredTag) -> ExampleSubset:
    examples = text.index.examples_by_label.take(np.array(tag.labels, np.intp)).items
    return text.make_subset(sort_unique(examples) if len(tag.labels) > 1 else examples)


def _find_related_labels(
    text: TextEvidence, tag: EnteredTag, subset: ExampleSubset, label_by_name: Mapping[str, int]
) -> list[RelatedLabel]:
    """Omit a learned link that only held-out examples support, since it may leak their labels."""
    held_out_labels = set(text.index.assigned.labels.take(text.held_out).items.tolist())
    at_risk = set() if held_out_labels.isdisjoint(tag.labels) else held_out_labels
    return [
        related
        for related in tag.iter_related_labels(label_by_name)
        if related.label not in at_risk or related.is_from_rule or subset.frequencies[related.label]
    ]
