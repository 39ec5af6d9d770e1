from typing import BinaryIO

import click

from ..hierarchy.assemble import assemble_hierarchy
from ..io.writers import FORMATS, export_hierarchy
from ..pipeline import BuildSettings, run_pipeline
from .common import read_corpus, show_progress, show_warnings, with_settings


@click.command()
@click.argument("source")
@click.option("-o", "--output", type=click.File("wb", atomic=True, lazy=True), default="-")
@click.option("--format", type=click.Choice(list(FORMATS)), default="json", show_default=True)
@with_settings
def build(source: str, output: BinaryIO, format: str, settings: BuildSettings) -> None:
    """Learn a hierarchy from SOURCE, a dump file or a CKAN portal's URL."""
    learned = run_pipeline(
        read_corpus(source, settings), settings, show_progress, index_words=False
    )
    show_warnings(learned)
    hierarchy = assemble_hierarchy(learned)
    output.write(export_hierarchy(hierarchy, format).encode(errors="replace"))
    concepts, links = len(hierarchy.concepts), len(hierarchy.get_links())
    show_progress(f"Built {concepts:,} concepts and {links:,} links, {hierarchy.depth} deep")
