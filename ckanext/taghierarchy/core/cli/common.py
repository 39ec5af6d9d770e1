"""What the commands share."""

import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..corpus.corpus import Corpus
from ..hierarchy.build import Build
from ..io.sources import read_source
from ..pipeline import METHODS, BuildSettings, make_corpus

_started = time.monotonic()


def show_progress(stage: str, done: int = 0, total: int = 0) -> None:
    count = f" ({done:,} of {total:,})" if total else ""
    click.echo(f"[{time.monotonic() - _started:5.1f} s] {stage}{count}", err=True)


def show_warnings(build: Build) -> None:
    for warning in build.warnings:
        click.echo(f"Warning: {warning.cause}", err=True)


def read_corpus(source: str, settings: BuildSettings) -> Corpus:
    show_progress(f"Reading {source}")
    corpus = make_corpus(read_source(source, show_progress), settings)
    show_progress(f"Read {len(corpus.datasets):,} datasets with {len(corpus.tags):,} tags")
    return corpus


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of a build, as one `settings` argument."""

    @click.option("--method", type=click.Choice(METHODS), default="auto", show_default=True)
    @click.option(
        "--alpha", default=BuildSettings.alpha, show_default=True, help="paper: lowest cosine."
    )
    @click.option(
        "--beta", default=BuildSettings.beta, show_default=True, help="paper: highest cosine."
    )
    @click.option(
        "--vectors",
        metavar="FILE|ID|DIR",
        type=click.Path(path_type=Path),
        help="A word2vec file or an embedding model, to use instead of training.",
    )
    @click.option(
        "--topics",
        metavar="standard|groups|none|FILE",
        default=BuildSettings.topics,
        show_default=True,
        help="auto: the top concepts. FILE is SKOS, or has a name on each line.",
    )
    @click.option(
        "--embedding-model",
        metavar="ID|DIR|none",
        default=BuildSettings.embedding_model,
        show_default=True,
        help="A Hugging Face model id, or a directory from download-model.",
    )
    @click.option("--exclude", metavar="REGEX", help="Leave out the tags in which this is found.")
    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        settings = BuildSettings(
            **{name: options.pop(name) for name in BuildSettings.__annotations__}
        )
        command(settings=settings, **options)

    return wrapper
