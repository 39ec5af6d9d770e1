"""Time a whole build against a plain pipeline, each in a separate process.

    python benchmarks/build_speed.py DATA [NAME]... [--no-baseline]

DATA holds NAME.jsonl.gz in any subdirectory. The build reads the dump, loads the embedding
model, learns the hierarchy, its topics and labels and the suggestion model, and serializes them as
the job does. The plain pipeline only learns a hierarchy, by the paper's method implemented naively.
Run `taghierarchy download-model` first, so that the download is not timed.
"""

import functools
import os
import subprocess
import sys
import time
from collections import Counter
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import click

DEFAULT_NAMES = ("datagojp", "nasa-cmr-gcmd", "data-gouv-fr")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} CPU s, {self.megabytes:,.0f} MB"


def run_build(source: str) -> None:
    from ckanext.taghierarchy.core.corpus.dataset import compute_fingerprint
    from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
    from ckanext.taghierarchy.core.io.sources import read_source
    from ckanext.taghierarchy.core.pipeline import BuildSettings, make_corpus, run_pipeline
    from ckanext.taghierarchy.core.suggest.training import train_suggester

    datasets = read_source(source)
    compute_fingerprint(datasets)
    corpus = make_corpus(datasets, BuildSettings())
    learned = run_pipeline(corpus, BuildSettings())
    if learned.warnings:
        sys.exit(f"The build was degraded: {learned.warnings}")
    train_suggester(corpus, assemble_hierarchy(learned)).to_bytes()
    learned.to_bytes()


def run_baseline(source: str) -> None:
    """Train skip-gram on two threads, loop over tag pairs, and reduce with networkx."""
    import networkx as nx
    import numpy as np
    from gensim.models import Word2Vec

    from ckanext.taghierarchy.core.corpus.word2vec import PAPER_SETTINGS
    from ckanext.taghierarchy.core.io.sources import read_source
    from ckanext.taghierarchy.core.learning.paper import DEFAULT_ALPHA, DEFAULT_BETA
    from ckanext.taghierarchy.core.text.tokenizer import split_chunks, tokenize_chunk
    from ckanext.taghierarchy.core.text.tokens import PartOfSpeech

    # The product's reader and tokenizer, cached, so that they do not inflate the ratio.
    tokenize_cached = functools.cache(tokenize_chunk)

    def get_word_forms(text: str, last_part_of_speech: PartOfSpeech) -> list[str]:
        return [
            w.form
            for chunk in split_chunks(text)
            for w in tokenize_cached(chunk)
            if w.part_of_speech <= last_part_of_speech
        ]

    datasets = read_source(source)
    sentences = [
        get_word_forms(" ".join([d.title, d.notes, *d.tags]), PartOfSpeech.FUNCTION)
        for d in datasets
    ]
    vectors = Word2Vec(sentences, workers=2, **PAPER_SETTINGS).wv
    tag_counts = Counter(tag for dataset in datasets for tag in dataset.tags)
    unit_vectors = {}
    for tag in tag_counts:
        if known := [
            vectors[noun] for noun in get_word_forms(tag, PartOfSpeech.NUMERAL) if noun in vectors
        ]:
            mean = np.mean(known, axis=0)
            unit_vectors[tag] = mean / np.linalg.norm(mean)
    graph, seen = nx.DiGraph(), set()
    for dataset in datasets:
        tags = sorted(
            filter(unit_vectors.__contains__, dataset.tags),
            key=lambda tag: (-tag_counts[tag], len(tag), tag),
        )
        for pair in set(combinations(tags, 2)) - seen:
            seen.add(pair)
            if DEFAULT_ALPHA <= unit_vectors[pair[0]] @ unit_vectors[pair[1]] <= DEFAULT_BETA:
                graph.add_edge(*pair)
    nx.transitive_reduction(graph)


def measure_pipeline(pipeline: str, source: Path) -> Cost:
    """Run a pipeline once, start-up included."""
    code = f"import sys, build_speed; build_speed.{pipeline}(sys.argv[1])"
    start_time = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-c", code, source.resolve()], cwd=Path(__file__).parent
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"{pipeline} failed on {source}")
    seconds = time.perf_counter() - start_time
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def format_row(name: str, build: Cost, baseline: Cost | None) -> str:
    if not baseline:
        return f"| {name} | | {build} | | |"
    speedup, cpu_speedup = (
        baseline.seconds / build.seconds,
        baseline.cpu_seconds / build.cpu_seconds,
    )
    return f"| {name} | {baseline} | {build} | {speedup:.1f} | {cpu_speedup:.1f} |"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
@click.option("--baseline/--no-baseline", default=True, help="Also time the plain pipeline.")
def main(data: Path, names: tuple[str, ...], baseline: bool) -> None:
    click.echo("| Catalogue | Plain pipeline | Build | Times faster | Times less CPU |")
    click.echo("|---|---|---|---|---|")
    for name in names or DEFAULT_NAMES:
        source = next(data.rglob(f"{name}.jsonl.gz"), None)
        if source is None:
            raise click.ClickException(f"{data} contains no {name}.jsonl.gz")
        build_cost = measure_pipeline("run_build", source)
        baseline_cost = measure_pipeline("run_baseline", source) if baseline else None
        click.echo(format_row(name, build_cost, baseline_cost))


if __name__ == "__main__":
    main()
