"""The `label` command."""

from pathlib import Path

import click

from ..errors import InputError
from ..labeling.texts import label_texts

_TEXT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


@click.command()
@click.argument("texts", type=_TEXT_FILE)
@click.option(
    "--word", help="Label the texts with this word. Without it, print up to three labels."
)
@click.option("--against", metavar="TEXTS", type=_TEXT_FILE, multiple=True, help="A related set.")
def label(texts: Path, word: str | None, against: tuple[Path, ...]) -> None:
    """Label a set of TEXTS, a UTF-8 file with one text a line."""
    related_texts = [text for path in against for text in _read_lines(path)]
    for label_text in label_texts(_read_lines(texts), related_texts, word):
        click.echo(label_text)


def _read_lines(path: Path) -> list[str]:
    try:
        with click.open_file(path, encoding="utf-8-sig") as file:
            return list(file)
    except UnicodeDecodeError as error:
        raise InputError("{path} is not UTF-8 text. Save it as UTF-8.", path=path) from error
