"""Fit the pretrained reranker of tag suggestions, and write it into the package.

    python benchmarks/fit_suggestions.py DATA

None of the catalogues used here is one that suggestion_accuracy.py scores.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from suggestion_accuracy import DIRECTORY

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.pipeline import BuildSettings, learn_build
from ckanext.taghierarchy.core.suggest.feature_names import FEATURE_NAMES
from ckanext.taghierarchy.core.suggest.indexing import Examples, build_index
from ckanext.taghierarchy.core.suggest.pretrained import write_pretrained_reranker
from ckanext.taghierarchy.core.suggest.reranker import (
    Schedule,
    TrainingData,
    fit_reranker,
    initialize_reranker,
)
from ckanext.taghierarchy.core.suggest.training import generate_training_queries

#: The number of held-out examples from each catalogue. Those with free tags get more.
HELD_OUT_COUNTS = {
    "portals/scotland": 900,
    "portals/opendata-swiss": 900,
    "portals/taoyuan": 900,
    "portals/datos-gob-ar": 900,
    "portals/data-gouv-fr": 900,
    "gold/canada-cst": 300,
    "gold/nasa-cmr-gcmd": 300,
    "gold/biotools-edam-topics": 300,
}
#: Each catalogue is sampled to about these sizes, so that small sites are represented.
SAMPLE_SIZES = 6_000, 150
SCHEDULE = Schedule(step_count=6_000, learning_rate=0.01, weight_decay=0.3)


def generate_queries(datasets: Sequence[Dataset], held_out_count: int) -> Iterator[TrainingData]:
    for size in SAMPLE_SIZES:
        corpus = Corpus(datasets[:: len(datasets) // size + 1])
        hierarchy = assemble_hierarchy(learn_build(corpus, BuildSettings(embedding_model="none")))
        examples = Examples(corpus)
        yield from generate_training_queries(
            examples, build_index(examples), hierarchy, FEATURE_NAMES, held_out_count
        )


@click.command(help=__doc__)
@click.argument("data", type=DIRECTORY)
def main(data: Path) -> None:
    queries: list[TrainingData] = []
    for catalogue, count in HELD_OUT_COUNTS.items():
        queries += generate_queries(read_source(str(data / f"{catalogue}.jsonl.gz")), count)
        click.echo(f"{catalogue}: {len(queries):,} queries in total")
    rows = TrainingData.concatenate(queries)
    initial = initialize_reranker(FEATURE_NAMES, rows.features)
    write_pretrained_reranker(fit_reranker(initial, rows, SCHEDULE))


if __name__ == "__main__":
    main()
