"""Measure the topics against the categories that publishers assigned.

    python benchmarks/topic_accuracy.py DATA [NAME]...

DATA has portals/NAME.jsonl.gz and categories/NAME.tsv. No build sees a catalogue's own groups.
The rows of the output are:

    standard    the standard scheme
    names       a scheme of the categories' names, and nothing else
    groups      the categories as groups on half of the datasets, scored on the other half
    all groups  the categories as groups on all datasets: a supervised upper reference
    stability   the share of placements that survive when 1% more datasets are added
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import click

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.evaluation.navigation import read_categories, score_navigation
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.concepts import Hierarchy
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.pipeline import BuildSettings, learn_build

DEFAULT_NAMES = ("nyc", "datagojp", "datos-gob-ar")

Categories = Mapping[str, Set[str]]
Metrics = dict[str, float]


def learn_hierarchy(datasets: Sequence[Dataset], topics: str = "standard") -> Hierarchy:
    build = learn_build(Corpus(datasets), BuildSettings(topics=topics))
    if build.warnings:
        raise click.ClickException(build.warnings[0].cause)
    return assemble_hierarchy(build)


def hash_key(key: str) -> int:
    """Return a repeatable hash of a dataset's `key`, by which datasets are split."""
    return zlib.crc32(key.encode())


def learn_from_names(datasets: Sequence[Dataset], categories: Categories) -> Hierarchy:
    with TemporaryDirectory() as directory:
        path = Path(directory, "topics.txt")
        path.write_text("\n".join(sorted(categories)), "utf-8")
        return learn_hierarchy(datasets, str(path))


def learn_from_groups(datasets: Sequence[Dataset], categories: Categories) -> Hierarchy:
    groups = defaultdict(list)
    for category, keys in categories.items():
        for key in keys:
            groups[key].append(category)
    return learn_hierarchy([replace(d, groups=tuple(groups[d.key])) for d in datasets], "groups")


def select_half(categories: Categories, parity: int) -> Categories:
    return {
        category: {key for key in keys if hash_key(key) % 2 == parity}
        for category, keys in categories.items()
    }


def get_placements(hierarchy: Hierarchy) -> set[tuple[str, str]]:
    """Return a (topic id, tag) pair for each tag in each topic's branch."""
    return {(c.reference, tag) for c in hierarchy.topics for tag in hierarchy.get_branch_tags(c)}


def iter_metrics(
    datasets: Sequence[Dataset], categories: Categories
) -> Iterator[tuple[str, Metrics]]:
    standard = learn_hierarchy(datasets)
    yield "standard", score_navigation(standard, categories)._asdict()
    yield "names", score_navigation(learn_from_names(datasets, categories), categories)._asdict()
    from_half = learn_from_groups(datasets, select_half(categories, 0))
    yield "groups", score_navigation(from_half, select_half(categories, 1))._asdict()
    from_all = learn_from_groups(datasets, categories)
    yield "all groups", score_navigation(from_all, categories)._asdict()
    before = get_placements(learn_hierarchy([d for d in datasets if hash_key(d.key) % 101]))
    yield "stability", {"kept": len(before & get_placements(standard)) / len(before)}


def print_row(name: str, measure: str, metrics: Metrics) -> None:
    values = "  ".join(f"{key} {value:.3f}" for key, value in metrics.items())
    click.echo(f"{name:14} {measure:11} {values}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1)
def main(data: Path, names: tuple[str, ...]) -> None:
    results = defaultdict(list)
    for name in names or DEFAULT_NAMES:
        source = data / "portals" / f"{name}.jsonl.gz"
        datasets = [replace(dataset, groups=()) for dataset in read_source(str(source))]
        categories = read_categories(data / "categories" / f"{name}.tsv")
        for measure, metrics in iter_metrics(datasets, categories):
            print_row(name, measure, metrics)
            results[measure].append(metrics)
    for measure, rows in results.items():
        print_row("mean", measure, {key: fmean(row[key] for row in rows) for key in rows[0]})


if __name__ == "__main__":
    main()
