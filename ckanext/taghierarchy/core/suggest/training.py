"""Index a site's datasets, then fine-tune the pretrained reranker on leave-one-out queries."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays.threads import limit_blas_threads
from ..corpus.corpus import Corpus
from ..corpus.dataset import Dataset
from ..hierarchy.concepts import Hierarchy
from .evidence import CooccurrenceEvidence, TextEvidence
from .features import compute_features, stack_features
from .hashing import TokenizedDocuments
from .index import ExampleIndex
from .indexing import Examples, build_index
from .pretrained import read_pretrained_reranker
from .relations import EnteredTag
from .reranker import Schedule, TrainingData, fit_reranker
from .shortlist import Shortlist
from .suggester import Suggester

#: The number of examples that are held out in turn is this over the number of examples, within
#: the bounds, since a query costs more on a larger site. Each gives one or two training queries.
TRAINING_QUERY_BUDGET, MIN_HELD_OUT, MAX_HELD_OUT = 12_000_000, 400, 800
#: With fewer positive targets, labels are ranked by their base scores alone.
MIN_POSITIVE_TARGETS = 100
#: The number of steps of fine-tuning, and its initial learning rate.
STEP_COUNT, LEARNING_RATE = 600, 0.02
#: The weight decay is this over the number of positive targets, so a small site adapts less.
WEIGHT_DECAY_SCALE = 1400
#: The fractions of queries with no text and with only a title, as in a partly completed form.
EMPTY_FRACTION, TITLE_ONLY_FRACTION = 0.03, 0.1
#: The parameter of the geometric distribution of the number of entered tags.
SINGLE_TAG_PROBABILITY = 0.7


@limit_blas_threads
def train_suggester(corpus: Corpus, hierarchy: Hierarchy) -> Suggester:
    examples, reranker = Examples(corpus), read_pretrained_reranker()
    index = build_index(examples)
    queries = list(generate_training_queries(examples, index, hierarchy, reranker.feature_names))
    positive_count = sum(int(query.targets.sum()) for query in queries)
    if positive_count < MIN_POSITIVE_TARGETS:
        reranker = reranker._replace(output_weights=np.zeros_like(reranker.output_weights))
    else:
        schedule = Schedule(STEP_COUNT, LEARNING_RATE, WEIGHT_DECAY_SCALE / positive_count)
        reranker = fit_reranker(reranker, TrainingData.concatenate(queries), schedule)
    return Suggester(examples.label_names, index, reranker)


def generate_training_queries(
    examples: Examples,
    index: ExampleIndex,
    hierarchy: Hierarchy,
    feature_names: Sequence[str],
    held_out_count: int | None = None,
) -> Iterator[TrainingData]:
    """Treat examples as new drafts, first with no tags and then with some of their own."""
    rng, label_by_name = np.random.default_rng(0), examples.label_by_name
    budget = int(np.clip(TRAINING_QUERY_BUDGET / (len(examples) + 1), MIN_HELD_OUT, MAX_HELD_OUT))
    for example in _shuffle_examples(examples, rng)[: held_out_count or budget]:
        # Other editions would leak the labels.
        series = (examples.series_codes == examples.series_codes[example]).nonzero()[0]
        text = TextEvidence(index, *_make_draft(examples, example, rng), held_out=series)
        labels = examples.labels.get_row(example)
        labels = rng.permutation(labels[text.label_counts[labels] > 0])
        for count in 0, min(rng.geometric(SINGLE_TAG_PROBABILITY), len(labels) - 1):
            tags = (examples.label_names[label] for label in labels[:count])
            entered = [EnteredTag.from_tag(tag, hierarchy, label_by_name) for tag in tags]
            shortlist = Shortlist(text, CooccurrenceEvidence(text, entered, label_by_name))
            features = compute_features(shortlist, examples.label_names)
            targets = (shortlist.labels[:, None] == labels).any(axis=1)
            # An example with many tags must not outweigh the others.
            weights = np.full(len(targets), 1 / max(targets.sum(), 1))
            yield TrainingData(stack_features(features, feature_names), targets, weights)
            if len(labels) < 2:
                break


def _make_draft(
    examples: Examples, example: int, rng: np.random.Generator
) -> tuple[Dataset, TokenizedDocuments]:
    """Return `example` as a draft, at random without its description or without any text."""
    dataset, draw = examples.corpus.datasets[examples.rows[example]], rng.random()
    if draw < EMPTY_FRACTION:
        return replace(dataset, title="", notes=""), TokenizedDocuments.from_text("", "")
    tokens, in_title = document = examples.tokenize_examples(np.array([example]))
    if draw < EMPTY_FRACTION + TITLE_ONLY_FRACTION:
        title = TokenizedDocuments(tokens.compress(in_title), in_title[in_title])
        return replace(dataset, notes=""), title
    return dataset, document


def _shuffle_examples(examples: Examples, rng: np.random.Generator) -> list[int]:
    """Return one example for each distinct label set, in random order."""
    shuffled = rng.permutation(len(examples)).tolist()
    by_labels = {examples.labels.get_row(example).tobytes(): example for example in shuffled}
    return rng.permutation(list(by_labels.values())).tolist()
