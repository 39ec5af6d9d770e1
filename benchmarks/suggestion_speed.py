"""The cost of tag suggestions: compared with Annif's ensemble, and on large catalogues.

    python benchmarks/suggestion_speed.py annif DATA SCORER      needs `pip install annif[omikuji]`
    python benchmarks/suggestion_speed.py scale DATA
    python benchmarks/suggestion_speed.py sparse SOURCE

Times are CPU times. Set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1.
"""

import logging
import re
import tracemalloc
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any, TypeVar

import click
import numpy as np
from suggestion_accuracy import DIRECTORY, PORTALS, make_split

from ckanext.taghierarchy.core.arrays.ragged import RaggedArray
from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.pipeline import BuildSettings, learn_build
from ckanext.taghierarchy.core.suggest import Suggester
from ckanext.taghierarchy.core.suggest.training import train_suggester
from ckanext.taghierarchy.core.text.japanese import get_tagger
from ckanext.taghierarchy.core.text.normalizer import fold_text
from ckanext.taghierarchy.core.text.scripts import detect_script

LARGE = ["portals/datagojp", "gold/nasa-cmr-gcmd", "portals/data-gouv-fr"]
ANNIF_PROJECTS = """
[DEFAULT]
language = en
vocab = tags
analyzer = offline
[bonsai]
backend = omikuji
cluster_balanced = False
cluster_k = 100
max_depth = 3
[mllm]
backend = mllm
[ensemble]
backend = ensemble
sources = bonsai:3,mllm:1
"""

T = TypeVar("T")
Ranker = Callable[[Dataset], list[str]]


def measure_time(function: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    start = process_time()
    return function(*arguments), process_time() - start


def measure_memory(function: Callable[..., object], *arguments: Any) -> tuple[float, float]:
    """Return the megabytes that the result retains, and the peak."""
    tracemalloc.start()
    _result = function(*arguments)
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held / 1e6, peak / 1e6


def make_plugin_ranker(datasets: Sequence[Dataset]) -> Ranker:
    corpus = Corpus(datasets)
    hierarchy = assemble_hierarchy(learn_build(corpus, BuildSettings()))
    suggester = train_suggester(corpus, hierarchy)
    return lambda draft: [suggestion.tag for suggestion in suggester.rank_tags(draft, hierarchy)]


class OfflineAnalyzer:
    """For Annif, whose own analyzers download a sentence model and cannot split Japanese."""

    name = "offline"

    def __init__(self, _parameter: None) -> None:
        from nltk.stem.snowball import EnglishStemmer

        self.stemmer = EnglishStemmer()
        self.stems: dict[str, str] = {}

    @staticmethod
    def is_available() -> bool:
        return True

    def tokenize_sentences(self, text: str) -> list[str]:
        return re.split(r"[.!?]\s|[。\n]", text)

    def tokenize_words(self, text: str, filter: bool = True) -> list[str]:
        text = fold_text(text)
        if detect_script(text) == "Japanese":
            text = " ".join(node.surface for node in get_tagger()(text))
        words = re.findall(r"\w*[^\W\d]\w+" if filter else r"\w+", text.replace("_", " "))
        self.stems |= {word: self.stemmer.stem(word) for word in words if word not in self.stems}
        return [self.stems[word] for word in words]


def make_annif_ranker(datasets: Sequence[Dataset], directory: Path) -> Ranker:
    from annif.corpus import Document, DocumentList, SubjectSet
    from annif.registry import AnnifRegistry
    from annif.vocab import VocabFileTSV

    tags = sorted({fold_text(tag) for dataset in datasets for tag in dataset.tags} - {""})
    index_by_tag = {tag: i for i, tag in enumerate(tags)}
    subjects = "".join(f"<urn:tag:{i}>\t{tag}\n" for tag, i in index_by_tag.items())
    (directory / "tags.tsv").write_text(subjects, "utf-8")
    (directory / "projects.cfg").write_text(ANNIF_PROJECTS)
    registry = AnnifRegistry(str(directory / "projects.cfg"), str(directory), init_projects=False)
    registry.get_vocab("tags").load_vocabulary(VocabFileTSV(str(directory / "tags.tsv"), "en"))

    def join_fields(dataset: Dataset, *entered: str) -> str:
        return "\n".join([dataset.title, dataset.notes, dataset.organization, *entered])

    documents = [
        Document(join_fields(d), SubjectSet([index_by_tag[t] for t in map(fold_text, d.tags) if t]))
        for d in datasets
        if d.tags
    ]
    for project in "bonsai", "mllm":
        registry.get_project(project).train(DocumentList(documents), jobs=1)
    ensemble = registry.get_project("ensemble")

    def rank(draft: Dataset) -> list[str]:
        best = ensemble.suggest([Document(join_fields(draft, *draft.tags))]).filter(limit=20)[0]
        return [tags[hit.subject_id] for hit in best if tags[hit.subject_id] not in draft.tags]

    return rank


main = click.Group(help=__doc__)


@main.command()
@click.argument("data", type=DIRECTORY)
@click.argument("scorer", type=DIRECTORY)
def annif(data: Path, scorer: Path) -> None:
    """Rank each draft with both, in turn and in one process."""
    from annif.analyzer import register_analyzer

    register_analyzer(OfflineAnalyzer)
    logging.disable(logging.WARNING)
    lines = ["| Portal | Plugin, ms | Annif, ms | Ratio | Plugin's recall | Annif's recall |"]
    lines.append("|---" * 6 + "|")
    for portal in PORTALS:
        with make_split(data, scorer, portal) as split:
            datasets = split.read_training_set()
            rankers = make_plugin_ranker(datasets), make_annif_ranker(datasets, split.directory)
            for rank in rankers:
                rank(datasets[0])  # Warm-up.
            results = [
                [measure_time(rank, draft) for rank in rankers] for draft in split.read_drafts()
            ]
            plugin_ms, annif_ms = 1000 * np.mean([[s for _, s in pair] for pair in results], axis=0)
            recalls = (split.compute_recall([pair[side][0] for pair in results]) for side in (0, 1))
            lines.append(
                f"| {Path(portal).name} | {plugin_ms:.1f} | {annif_ms:.1f}"
                f" | {plugin_ms / annif_ms:.2f} | "
                + " | ".join(f"{no_tags:.3f} / {one_tag:.3f}" for no_tags, one_tag in recalls)
                + " |"
            )
    # At the end, as Omikuji logs to standard output.
    click.echo("\n".join(lines))


@main.command()
@click.argument("data", type=DIRECTORY)
@click.option("--catalogue", "catalogues", multiple=True, default=LARGE, show_default=True)
def scale(data: Path, catalogues: Sequence[str]) -> None:
    """Train on whole catalogues, and rank about 500 of their datasets as if being edited."""
    click.echo(
        "| Catalogue | Datasets | Train, s | Train, peak MB | Save, s | Stored MB | Load, s"
        " | Loaded MB | Rank, mean ms | Rank, 99th percentile ms |\n" + "|---" * 10 + "|"
    )
    for catalogue in catalogues:
        corpus = Corpus(read_source(str(data / f"{catalogue}.jsonl.gz")))
        hierarchy = assemble_hierarchy(learn_build(corpus, BuildSettings()))
        # Tokenization is shared with the rest of the build, so it is not timed.
        _ = corpus.title_indices, corpus.notes_indices
        trained, training = measure_time(train_suggester, corpus, hierarchy)
        stored, saving = measure_time(trained.to_bytes)
        suggester, loading = measure_time(Suggester.from_bytes, stored)
        rank = partial(suggester.rank_tags, hierarchy=hierarchy)
        drafts = corpus.datasets[:: len(corpus.datasets) // 500 + 1]
        rank(drafts[0])
        times = [1000 * measure_time(rank, draft)[1] for draft in drafts]
        _, peak = measure_memory(train_suggester, corpus, hierarchy)
        loaded, _ = measure_memory(Suggester.from_bytes, stored)
        click.echo(
            f"| {Path(catalogue).name} | {len(corpus.datasets):,} | {training:.1f} | {peak:.0f}"
            f" | {saving:.1f} | {len(stored) / 1e6:.1f} | {loading:.2f} | {loaded:.0f}"
            f" | {np.mean(times):.1f} | {np.percentile(times, 99):.1f} |"
        )


@main.command("sparse")
@click.argument("source")
def compare_sparse(source: str) -> None:
    """Time the gather of 50 rows, which a ranking does many times, with RaggedArray and SciPy."""
    matrix = Corpus(read_source(source)).tag_matrix
    ragged = RaggedArray(matrix.indptr, matrix.indices)
    batches = np.random.default_rng(0).integers(matrix.shape[0], size=(10_000, 50))
    for name, gather in ("RaggedArray", ragged.take), ("csr_array", matrix.__getitem__):
        _, seconds = measure_time(list, map(gather, batches))
        click.echo(f"{name}: {1e6 * seconds / len(batches):.0f} µs")


if __name__ == "__main__":
    main()
