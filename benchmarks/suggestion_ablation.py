"""Mean recall at five of tag suggestions, with parts of the reranker removed.

python benchmarks/suggestion_ablation.py DATA SCORER [--fold N]...
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import click
import numpy as np
from suggestion_accuracy import DIRECTORY, PORTALS, make_split, print_row

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.concepts import Hierarchy
from ckanext.taghierarchy.core.pipeline import BuildSettings, learn_build
from ckanext.taghierarchy.core.suggest import Suggester
from ckanext.taghierarchy.core.suggest.indexing import Examples
from ckanext.taghierarchy.core.suggest.pretrained import read_pretrained_reranker
from ckanext.taghierarchy.core.suggest.reranker import (
    Schedule,
    TrainingData,
    fit_reranker,
    initialize_reranker,
)
from ckanext.taghierarchy.core.suggest.training import generate_training_queries, train_suggester

#: For training from random weights.
SCHEDULE = Schedule(step_count=1_100, learning_rate=0.02, weight_decay=0.35)


def train_variants(corpus: Corpus, hierarchy: Hierarchy) -> dict[str, Suggester]:
    full = train_suggester(corpus, hierarchy)
    names = full.reranker.feature_names
    data = TrainingData.concatenate(
        list(generate_training_queries(Examples(corpus), full.index, hierarchy, names))
    )
    linear = initialize_reranker(names, data.features, hidden_units=0)
    network = initialize_reranker(names, data.features)
    rerankers = {
        "Base score only": linear,
        "No hidden layer, no pretraining": fit_reranker(linear, data, SCHEDULE),
        "No pretraining": fit_reranker(network, data, SCHEDULE),
        "No fine-tuning": read_pretrained_reranker(),
        "Full model": full.reranker,
    }
    return {name: Suggester(full.label_names, full.index, r) for name, r in rerankers.items()}


@click.command(help=__doc__)
@click.argument("data", type=DIRECTORY)
@click.argument("scorer", type=DIRECTORY)
@click.option("--fold", "folds", type=click.IntRange(0, 4), multiple=True, default=[0])
def main(data: Path, scorer: Path, folds: Sequence[int]) -> None:
    recalls = defaultdict(list)
    for portal, fold in product(PORTALS, folds):
        with make_split(data, scorer, portal, fold) as split:
            corpus, drafts = Corpus(split.read_training_set()), split.read_drafts()
            hierarchy = assemble_hierarchy(learn_build(corpus, BuildSettings()))
            for name, suggester in train_variants(corpus, hierarchy).items():
                rankings = (suggester.rank_tags(draft, hierarchy, 5) for draft in drafts)
                recalls[name].append(split.compute_recall([[s.tag for s in r] for r in rankings]))
    click.echo("| Reranker | No tags / one tag |\n|---|---|")
    for name, values in recalls.items():
        print_row(name, np.mean(values, axis=0, keepdims=True))


if __name__ == "__main__":
    main()
