"""The `evaluate` command."""

import json
from pathlib import Path

import click

from ..corpus.corpus import Corpus
from ..evaluation.links import MIN_DATASETS, Reference, Score, read_reference, sweep_bounds
from ..evaluation.navigation import NavigationScore, read_categories, score_navigation
from ..hierarchy.assemble import assemble_hierarchy
from ..hierarchy.concepts import Hierarchy
from ..io.files import ENCODINGS
from ..io.readers.results import AUTO_LANGUAGE, ReadOptions
from ..pipeline import BuildSettings, get_paper_vectors, learn_build
from ..text.normalizer import fold_text
from .common import read_corpus, show_progress, show_warnings, with_settings

#: The decimal places of a printed score.
SCORE_PRECISION = 3


@click.command()
@click.argument("source")
@click.argument("reference", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--sweep", is_flag=True, help="paper: score alpha and beta from 0 to 1, the best F1 first."
)
@click.option(
    "--categories",
    is_flag=True,
    help="Score the top of the hierarchy. REFERENCE has a dataset name, a tab and a category.",
)
@click.option(
    "--language",
    default=AUTO_LANGUAGE,
    show_default=True,
    help="The SKOS labels to use: a language code, or auto for the language of the tags.",
)
@click.option(
    "--encoding", type=click.Choice(list(ENCODINGS), False), default="utf-8", help="Of REFERENCE."
)
@with_settings
def evaluate(
    source: str,
    reference: Path,
    sweep: bool,
    categories: bool,
    language: str,
    encoding: str,
    settings: BuildSettings,
) -> None:
    """Score the hierarchy learned from SOURCE against REFERENCE, and print JSON.

    REFERENCE is a SKOS file or a table of broader and narrower tags, read as for an import. Only
    its tags that are on five or more datasets are judged.
    """
    if sweep and settings.method != "paper":
        raise click.UsageError("--sweep needs --method paper: auto has nothing to tune")
    if categories:
        if sweep:
            raise click.UsageError("--sweep scores links, so it cannot be used with --categories")
        members = read_categories(reference, encoding)
        hierarchy = _learn_hierarchy(read_corpus(source, settings), settings)
        _print_score(score_navigation(hierarchy, members))
        return
    corpus = read_corpus(source, settings)
    options = ReadOptions(encoding, language, set(map(fold_text, corpus.tags)))
    expected = Reference(read_reference(reference, options, show_progress), corpus)
    if not expected.direct:
        raise click.ClickException(
            f"{reference} links no two tags that are each on {MIN_DATASETS} or more datasets"
        )
    if sweep:
        _print_sweep(corpus, expected, settings)
    else:
        _print_score(expected.score(_learn_hierarchy(corpus, settings)))


def _learn_hierarchy(corpus: Corpus, settings: BuildSettings) -> Hierarchy:
    build = learn_build(corpus, settings, show_progress)
    show_warnings(build)
    return assemble_hierarchy(build)


def _print_sweep(corpus: Corpus, reference: Reference, settings: BuildSettings) -> None:
    vectors = get_paper_vectors(corpus, settings, show_progress)
    results = []
    for alpha, beta, score in sweep_bounds(corpus, vectors, reference):
        show_progress(f"Scored alpha {alpha} and beta {beta}")
        results.append((alpha, beta, score))
    for alpha, beta, score in sorted(results, key=lambda result: -result[2].f1):
        _print_score(score, alpha=alpha, beta=beta)


def _print_score(score: Score | NavigationScore, **bounds: float) -> None:
    metrics = {name: round(value, SCORE_PRECISION) for name, value in score._asdict().items()}
    click.echo(json.dumps(bounds | metrics))
