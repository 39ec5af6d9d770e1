"""The command that fetches the embedding model ahead of a build."""

import shutil
from pathlib import Path

import click

from ..corpus.embeddings import load_embedding_model
from ..corpus.embeddings_hub import DEFAULT_MODEL, MODEL_FILES, locate_model
from .common import show_progress


@click.command("download-model")
@click.argument("directory", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--embedding-model", metavar="ID", default=DEFAULT_MODEL, show_default=True)
def download_model(directory: Path | None, embedding_model: str) -> None:
    """Download the embedding model, and print its directory.

    The model goes to the Hugging Face cache, where builds find it. With DIRECTORY, it is also
    copied there, for a host without network access.
    """
    source = locate_model(embedding_model, show_progress)
    load_embedding_model(str(source))
    if directory:
        try:
            directory.mkdir(parents=True, exist_ok=True)
            for name in MODEL_FILES:
                shutil.copyfile(source / name, directory / name)
        except OSError as error:
            raise click.ClickException(f"Cannot write the model to {directory}: {error}") from error
    click.echo(directory or source)
