"""Scores of a hierarchy's links against a published hierarchy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import networkx as nx

from ..corpus.corpus import Corpus
from ..corpus.word2vec import WordVectors
from ..errors import InputError
from ..hierarchy.assemble import assemble_hierarchy
from ..hierarchy.concepts import Hierarchy
from ..io.files import read_file
from ..io.readers import ReadOptions, read_rules
from ..learning import paper
from ..pipeline import make_build
from ..progress import ProgressCallback, ignore_progress
from ..text.normalizer import fold_text

#: Tags on fewer datasets are not evaluated.
MIN_DATASETS = 5
#: The values of alpha and beta in a sweep: 0 to 1 in steps of 0.1.
SWEEP_BOUNDS = tuple(step / 10 for step in range(11))
#: How many of a reference's problems are reported individually.
MAX_REPORTED_PROBLEMS = 10

#: (broader, narrower).
Pair = tuple[str, str]


class Score(NamedTuple):
    """The field names are the keys that `taghierarchy evaluate` prints."""

    links: int
    #: The fraction of the links whose broader tag is an ancestor in the reference.
    precision: float
    #: The fraction of the reference's direct links that the hierarchy has.
    recall: float
    f1: float
    #: The fraction of the (ancestor, descendant) pairs that the reference has too. This is the
    #: precision of a search for a tag and its descendants.
    subtree: float


class Reference:
    """A published hierarchy, restricted to the tags on at least `min_datasets` of a corpus."""

    def __init__(
        self, links: Sequence[Pair], corpus: Corpus, min_datasets: int = MIN_DATASETS
    ) -> None:
        folded = {tag: fold_text(tag) for tag in corpus.tags}
        dataset_counts = Counter(
            key for dataset in corpus.datasets for key in {folded[tag] for tag in dataset.tags}
        )
        labels = {fold_text(label) for link in links for label in link}
        self.judged = {label for label in labels if dataset_counts[label] >= min_datasets}
        self.direct, self.ancestry = self._restrict_links(links)

    def score(self, hierarchy: Hierarchy) -> Score:
        """Compare the links of `hierarchy` between judged tags with the reference's."""
        direct, ancestry = self._restrict_links(
            (broader_tag, narrower_tag)
            for broader, narrower in hierarchy.get_links()
            for broader_tag in broader.tags or [broader.name]
            for narrower_tag in narrower.tags or [narrower.name]
        )
        precision = _compute_overlap(direct, self.ancestry)
        recall = _compute_overlap(self.direct, direct)
        f1 = 2 * precision * recall / (precision + recall or 1)
        return Score(len(direct), precision, recall, f1, _compute_overlap(ancestry, self.ancestry))

    def _restrict_links(self, links: Iterable[Pair]) -> tuple[set[Pair], set[Pair]]:
        """Return the transitive reduction and closure of `links`, among the judged tags."""
        graph = nx.DiGraph()
        graph.add_edges_from(map(_fold_pair, links))
        ancestors_by_tag = {
            tag: nx.ancestors(graph, tag) & self.judged for tag in self.judged if tag in graph
        }
        reduction: set[Pair] = set()
        closure: set[Pair] = set()
        for tag, ancestors in ancestors_by_tag.items():
            parents = ancestors.difference(*(ancestors_by_tag[ancestor] for ancestor in ancestors))
            reduction.update((parent, tag) for parent in parents)
            closure.update((ancestor, tag) for ancestor in ancestors)
        return reduction, closure


def _fold_pair(pair: Pair) -> Pair:
    return fold_text(pair[0]), fold_text(pair[1])


def _compute_overlap(pairs: set[Pair], expected: set[Pair]) -> float:
    """Return the fraction of `pairs` that are in `expected`, or 0 if there are none."""
    return len(pairs & expected) / max(len(pairs), 1)


def read_reference(
    path: Path, options: ReadOptions | None = None, progress: ProgressCallback = ignore_progress
) -> list[Pair]:
    """Return the links that importing the table or thesaurus at `path` would give.

    What was skipped or assumed is reported to `progress`.
    """
    data = read_file(path)
    try:
        parsed = read_rules(data, path.name, options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    for problem in parsed.problems[:MAX_REPORTED_PROBLEMS]:
        progress(f"{path}: {problem}")
    if len(parsed.problems) > MAX_REPORTED_PROBLEMS:
        progress(f"{path}: {len(parsed.problems) - MAX_REPORTED_PROBLEMS:,} more problems")
    return [(rule.subject, rule.object) for rule in parsed.rules if rule.kind == "link"]


def sweep_bounds(
    corpus: Corpus,
    vectors: WordVectors,
    reference: Reference,
    bounds: Sequence[float] = SWEEP_BOUNDS,
) -> Iterator[tuple[float, float, Score]]:
    """Yield (alpha, beta, score) of the paper's method for each pair of the ascending `bounds`."""
    for alpha, beta in combinations(bounds, 2):
        relations = paper.learn_relations(corpus, vectors, alpha, beta)
        hierarchy = assemble_hierarchy(make_build(corpus, "paper", relations))
        yield alpha, beta, reference.score(hierarchy)
