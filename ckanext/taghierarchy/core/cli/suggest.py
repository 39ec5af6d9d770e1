"""The `suggest` command."""

import json
from pathlib import Path

import click

from ..errors import InputError
from ..hierarchy.assemble import assemble_hierarchy
from ..io.sources import read_drafts
from ..pipeline import BuildSettings, learn_build
from ..suggest import check_draft
from ..suggest.training import train_suggester
from .common import read_corpus, show_progress, with_settings


@click.command()
@click.argument("source")
@click.argument("drafts", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--limit", type=click.IntRange(min=1), default=20, show_default=True, help="Tags per draft."
)
@with_settings
def suggest(source: str, drafts: Path, limit: int, settings: BuildSettings) -> None:
    """Suggest tags for each dataset in DRAFTS, learning from SOURCE.

    Prints a line per draft: a JSON list of tags, best first.
    """
    datasets = read_drafts(drafts)
    for position, draft in enumerate(datasets, 1):
        try:
            check_draft(draft)
        except InputError as error:
            raise InputError(f"{drafts}, draft {position}: {error}") from error

    corpus = read_corpus(source, settings)
    hierarchy = assemble_hierarchy(learn_build(corpus, settings, show_progress))
    show_progress("Learning to suggest tags")
    suggester = train_suggester(corpus, hierarchy)
    for draft in datasets:
        tags = [suggestion.tag for suggestion in suggester.rank_tags(draft, hierarchy, limit)]
        # A lone surrogate is written as its JSON escape.
        click.echo(json.dumps(tags, ensure_ascii=False).encode(errors="backslashreplace"))
    show_progress(f"Ranked tags for {len(datasets):,} drafts")
