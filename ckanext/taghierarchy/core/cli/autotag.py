"""The `autotag` command."""

import json
from dataclasses import replace
from typing import Any, BinaryIO

import click

from ..autotag.coverage import Coverage
from ..autotag.extraction import propose_vocabulary
from ..autotag.matching import TermMatcher
from ..autotag.proposals import TagProposer
from ..corpus.corpus import Corpus
from ..corpus.dataset import Dataset
from ..hierarchy.assemble import assemble_hierarchy
from ..hierarchy.patterns import filter_tags_by_pattern
from ..io.sources import iter_records
from ..io.sources.records import Record, is_public_dataset, parse_dataset
from ..pipeline import BuildSettings, EmbeddingLoader, learn_build, make_corpus
from ..suggest.training import train_suggester
from .common import show_progress, show_warnings, with_settings


@click.command()
@click.argument("source")
@click.option("-o", "--output", type=click.File("wb", atomic=True, lazy=True), default="-")
@click.option("--new-tags", is_flag=True, help="Also use terms from the titles and groups.")
@with_settings
def autotag(source: str, output: BinaryIO, new_tags: bool, settings: BuildSettings) -> None:
    """Add confident tags to the datasets of SOURCE that have no tags or reach no topic.

    Prints all the datasets as JSON Lines. Only the public ones are learned from.
    """
    show_progress(f"Reading {source}")
    records = list(iter_records(source, show_progress))
    datasets = [_parse_with_group_titles(record) for record in records]
    public = [d for d, record in zip(datasets, records, strict=True) if is_public_dataset(record)]
    proposer = _train_proposer(make_corpus(public, settings), settings, new_tags)
    coverage, tagged_count = Coverage(proposer.hierarchy), 0
    show_progress("Proposing tags")
    for record, dataset in zip(records, datasets, strict=True):
        proposals = [] if coverage.is_covered(dataset.tags) else proposer.propose_tags(dataset)
        tags = [proposal.tag for proposal in proposals if proposal.is_preselected]
        tagged_count += bool(tags)
        line = json.dumps(_add_tags(record.fields, tags), ensure_ascii=False)
        # A lone surrogate is written as its JSON escape.
        output.write(f"{line}\n".encode(errors="backslashreplace"))
    show_progress(f"Added tags to {tagged_count:,} of {len(records):,} datasets")


def _train_proposer(corpus: Corpus, settings: BuildSettings, new_tags: bool) -> TagProposer:
    loader = EmbeddingLoader(corpus, settings, show_progress)
    build = learn_build(corpus, settings, show_progress, loader=loader)
    terms = _propose_terms(loader) if new_tags else []
    show_warnings(build)
    show_progress("Learning to suggest tags")
    hierarchy = assemble_hierarchy(build)
    return TagProposer(hierarchy, train_suggester(corpus, hierarchy), TermMatcher(terms))


def _propose_terms(loader: EmbeddingLoader) -> list[str]:
    show_progress("Proposing a vocabulary")
    model = loader.embeddings.model if loader.embeddings else None
    terms = [term.name for term in propose_vocabulary(loader.corpus, model)]
    pattern = loader.settings.exclude
    excluded = filter_tags_by_pattern(pattern, set(terms)) if pattern else set()
    return [term for term in terms if term not in excluded]


def _parse_with_group_titles(record: Record) -> Dataset:
    """Return the dataset of `record`, with each group's title in place of its URL slug."""
    dataset, groups = parse_dataset(record), record.fields.get("groups")
    objects = [g for g in groups if isinstance(g, dict)] if isinstance(groups, list) else []
    titles = {str(g.get("name")): g["title"] for g in objects if isinstance(g.get("title"), str)}
    return replace(dataset, groups=tuple(titles.get(name) or name for name in dataset.groups))


def _add_tags(fields: dict[str, Any], tags: list[str]) -> dict[str, Any]:
    """Return `fields` with `tags` appended, in the field and the form that the record uses."""
    if not tags:
        return fields
    name = next((name for name in ("keyword", "keywords") if name in fields), "tags")
    existing = fields.get(name) or []
    if isinstance(existing, str):
        existing = [tag.strip() for tag in existing.split(",") if tag.strip()]
    if not isinstance(existing, list):
        existing = [existing]
    has_objects = name == "tags" and not any(isinstance(tag, str) for tag in existing)
    return fields | {name: [*existing, *({"name": tag} if has_objects else tag for tag in tags)]}
