"""The index of the tagged datasets.

A *label* is the index of a folded tag. An *example* represents the datasets that have the same
organization, the same labels and the same title without digits, so 200 yearly editions count once.
"""

from typing import NamedTuple

import numpy as np

from ..arrays.dense import find_in_sorted
from ..arrays.digests import compute_digests
from ..arrays.phrase_matcher import PhraseMatcher
from ..arrays.ragged import RaggedArray
from .retrieval import InvertedIndex, TfidfIndex

#: The field in which a text mentions a label. The title takes precedence. These values are stored.
NOT_MENTIONED, IN_NOTES, IN_TITLE = FIELDS = range(3)


class LabelOccurrences(NamedTuple):
    """Labels for each example, with the field that mentions each."""

    labels: RaggedArray
    #: One of `FIELDS` for each item of `labels`.
    fields: np.ndarray
    #: Shape (fields, labels): the number of examples.
    counts: np.ndarray

    def get_counts_without(self, examples: np.ndarray) -> np.ndarray:
        """Return `counts` without the occurrences in `examples`."""
        if not len(examples):
            return self.counts
        counts = self.counts.copy()
        positions, _ = self.labels.get_positions(examples)
        np.subtract.at(counts, (self.fields[positions], self.labels.items[positions]), 1)
        return counts


class DigestMap(NamedTuple):
    """A map from strings to integers that takes 12 bytes an entry."""

    #: Sorted.
    digests: np.ndarray
    values: np.ndarray

    @classmethod
    def from_dict(cls, mapping: dict[str, int]) -> "DigestMap":
        digests = compute_digests(mapping)
        order = digests.argsort(kind="stable")
        return cls(digests[order], np.fromiter(mapping.values(), np.int32)[order])

    def get_values(self, key: str) -> np.ndarray:
        """Return an array with the value of `key`, which is empty if `key` is absent."""
        _, indices = find_in_sorted(self.digests, compute_digests([key]))
        return self.values[indices]


class ExampleIndex(NamedTuple):
    example_texts: TfidfIndex
    label_texts: InvertedIndex
    label_phrases: PhraseMatcher
    #: The labels that each example has, and those that it mentions but does not have.
    assigned: LabelOccurrences
    mentioned_unassigned: LabelOccurrences
    examples_by_label: RaggedArray
    examples_by_organization: RaggedArray
    #: By name, the row in `examples_by_organization`.
    organizations: DigestMap
    #: By dataset key, the examples that represent exactly one dataset.
    singleton_examples: DigestMap
    #: Labels that are never suggested.
    misspelled_labels: np.ndarray

    @property
    def example_count(self) -> int:
        return self.assigned.labels.row_count

    @property
    def label_count(self) -> int:
        return self.examples_by_label.row_count
