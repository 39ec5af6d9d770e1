"""The documents of each branch of a hierarchy, and its labels."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

import numpy as np

from ..corpus.corpus import Corpus
from ..hierarchy.concepts import Concept, Hierarchy
from .documents import DeduplicatedDocuments
from .method import LABEL_LENGTH, TextSetLabeler, format_label

#: A larger branch is labelled from a systematic sample, which has the same frequent words.
MAX_BRANCH_DOCUMENTS = 200
#: A label's word is at least this many times as frequent in its branch as in other documents.
MIN_LIFT = 3
#: A word that is in no title is preferred only if this many documents have it.
MIN_DESCRIPTION_FREQUENCY = 4


class BranchLabeler:
    def __init__(self, corpus: Corpus, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._documents = DeduplicatedDocuments(corpus)
        self.index = self._documents.index
        self._own_documents = {
            concept: self._documents.document_by_row[hierarchy.build.get_rows(concept.tags)]
            for concept in hierarchy.concepts
        }
        # Packed bits, since in a deep graph thousands of branches each hold most documents.
        self._descendant_bits: dict[Concept, np.ndarray] = {}
        for concept in TopologicalSorter(hierarchy.children).static_order():
            if children := hierarchy.get_children(concept):
                self._descendant_bits[concept] = np.packbits(self._get_branch_mask(children))
        self._root_mask = self._get_branch_mask(hierarchy.roots)

    def get_documents(self, concept: Concept) -> np.ndarray:
        """Return the sorted documents of `concept` and its descendants."""
        if concept in self._descendant_bits:
            return np.flatnonzero(self._get_branch_mask([concept]))
        own = self._own_documents[concept]
        return own if len(own) == 1 else np.unique(own)

    def label_branch(self, concept: Concept) -> list[str]:
        """Return the labels of a branch against the other documents of its siblings."""
        documents = self.get_documents(concept)
        target = sample_evenly(documents, MAX_BRANCH_DOCUMENTS)
        is_title_word = self._documents.get_title_word_mask(target)
        parents = self._hierarchy.get_parents(concept)
        siblings = self._get_descendant_mask(parents) if parents else self._root_mask
        index, related = self.index, siblings.copy()
        related[documents] = False
        # A word of a single document does not describe the others.
        min_frequency = min(2, len(target))

        def is_candidate(words: np.ndarray, counts: np.ndarray) -> np.ndarray:
            share = counts / len(target)
            share_elsewhere = (index.frequencies[words] - share * len(documents)) / index.size
            is_typical = (counts >= min_frequency) & (share >= MIN_LIFT * share_elsewhere)
            preferred = is_typical & (is_title_word[words] | (counts >= MIN_DESCRIPTION_FREQUENCY))
            return preferred if np.count_nonzero(preferred) >= LABEL_LENGTH else is_typical

        labels = TextSetLabeler(index, target, related, is_candidate, min_frequency).get_labels()
        longest = max(map(len, labels), default=0)
        forms = self._documents.display_forms
        return [format_label(label, forms) for label in labels if len(label) == longest]

    def _get_branch_mask(self, concepts: Iterable[Concept]) -> np.ndarray:
        """Return a mask of the documents of `concepts` and their descendants."""
        mask = np.zeros(self.index.size, dtype=bool)
        for concept in concepts:
            mask[self._own_documents[concept]] = True
            if concept in self._descendant_bits:
                mask |= self._get_descendant_mask([concept])
        return mask

    def _get_descendant_mask(self, parents: Iterable[Concept]) -> np.ndarray:
        bits = np.bitwise_or.reduce([self._descendant_bits[parent] for parent in parents])
        return np.unpackbits(bits, count=self.index.size).view(bool)


def sample_evenly(items: np.ndarray, limit: int) -> np.ndarray:
    """Return at most `limit` of `items`, at equal intervals."""
    return items if len(items) <= limit else items[np.arange(limit) * len(items) // limit]
