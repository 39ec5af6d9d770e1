"""The tags that a word can lead to, and a sample of their datasets."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...arrays.sparse import binarize_matrix, make_incidence_matrix
from ...corpus.corpus import Corpus
from ...hierarchy.concepts import Hierarchy
from ...text.scripts import detect_script

#: Only this many concepts, the most used, are matched by meaning or through their datasets.
MAX_CONCEPTS = 5_000
#: A larger catalogue is sampled at regular intervals.
MAX_DATASETS = 30_000


class Targets(NamedTuple):
    #: Indices into `Corpus.tags`: the most used tag of each concept in each script.
    tags: np.ndarray
    #: For each of `tags`, its concept, as a row of `concept_datasets`. Sorted.
    concepts: np.ndarray
    #: The rows of the sampled datasets in the corpus.
    rows: np.ndarray
    #: Shape (concepts, `rows`): 1 where the dataset has a tag of the concept.
    concept_datasets: sparse.csr_array


def select_targets(corpus: Corpus, hierarchy: Hierarchy) -> Targets:
    concepts = [c for c in hierarchy.concepts if c.tags and not c.is_boilerplate][:MAX_CONCEPTS]
    index_by_tag = {tag: index for index, tag in enumerate(corpus.tags)}
    members = [(row, tag) for row, concept in enumerate(concepts) for tag in concept.tags]
    most_used: dict[tuple[int, str], int] = {}
    for row, tag in members:
        most_used.setdefault((row, detect_script(tag)), index_by_tag[tag])
    concept_tags = make_incidence_matrix(
        [row for row, _ in members],
        [index_by_tag[tag] for _, tag in members],
        (len(concepts), len(corpus.tags)),
    )
    rows = np.arange(0, len(corpus.datasets), len(corpus.datasets) // MAX_DATASETS + 1)
    return Targets(
        np.array([*most_used.values()], np.intp),
        np.array([row for row, _ in most_used], np.intp),
        rows,
        binarize_matrix(concept_tags @ corpus.tag_matrix[rows].T),
    )
