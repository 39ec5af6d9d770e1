"""How often the lookup finds a relevant concept for a word that is not a tag.

    python benchmarks/lookup_accuracy.py DATA [--split test|tuning] [--verbose]

DATA holds portals/NAME.jsonl.gz. The queries are in queries.model-labelled.tsv.
"""

import csv
import re
from collections import Counter
from pathlib import Path

import click
from suggestion_accuracy import DIRECTORY

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.concepts import Concept, Hierarchy
from ckanext.taghierarchy.core.hierarchy.lookup import TagLookup
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.core.learning.words import build_word_index
from ckanext.taghierarchy.core.pipeline import BuildSettings, EmbeddingLoader, learn_build
from ckanext.taghierarchy.core.text.normalizer import fold_text

QUERIES = Path(__file__).with_name("queries.model-labelled.tsv")
UNRELATED = "-"


def read_queries(split: str) -> dict[str, dict[str, str]]:
    """Return the pattern of the relevant tags, by catalogue and query."""
    lines = [line for line in QUERIES.read_text("utf-8").splitlines() if not line.startswith("#")]
    queries: dict[str, dict[str, str]] = {}
    for row in csv.DictReader(lines, delimiter="\t"):
        if row["split"] == split:
            queries.setdefault(row["catalogue"], {})[row["query"]] = row["relevant"]
    return queries


def build_lookup(source: Path) -> tuple[TagLookup, Hierarchy]:
    corpus, settings = Corpus(read_source(str(source))), BuildSettings()
    loader = EmbeddingLoader(corpus, settings)
    build = learn_build(corpus, settings, loader=loader)
    hierarchy = assemble_hierarchy(build)
    build.word_index = build_word_index(corpus, hierarchy, loader.embeddings)
    return TagLookup.from_build(build), hierarchy


def find_top_concepts(lookup: TagLookup, hierarchy: Hierarchy, query: str) -> list[Concept]:
    concepts = (hierarchy.find_concept(match.name) for match in lookup.match_query(query))
    return list(dict.fromkeys(filter(None, concepts)))[:3]


def evaluate_queries(
    lookup: TagLookup, hierarchy: Hierarchy, queries: dict[str, str], verbose: bool
) -> Counter[tuple[bool, bool]]:
    """Count the queries by (has a relevant concept, is answered correctly)."""
    counts: Counter[tuple[bool, bool]] = Counter()
    for query, pattern in queries.items():
        if hierarchy.build.tag_counts.keys() & lookup.find_exact_names(query):
            raise click.ClickException(f"The query {query} is a tag")
        concepts = find_top_concepts(lookup, hierarchy, query)
        names = [fold_text(name) for c in concepts for name in (c.name, *c.tags)]
        is_related = pattern != UNRELATED
        is_correct = any(re.search(pattern, name) for name in names) if is_related else not names
        counts[is_related, is_correct] += 1
        if verbose and not is_correct:
            click.echo(f"{query}: {[concept.name for concept in concepts]}", err=True)
    return counts


def print_row(name: str, counts: Counter[tuple[bool, bool]]) -> None:
    pairs = ((counts[key, True], counts[key, True] + counts[key, False]) for key in (True, False))
    click.echo(f"| {name} | " + " | ".join(f"{n} of {of} ({n / of:.0%})" for n, of in pairs) + " |")


@click.command(help=__doc__)
@click.argument("data", type=DIRECTORY)
@click.option("--split", type=click.Choice(["test", "tuning"]), default="test")
@click.option("--verbose", is_flag=True, help="Print the wrong answers.")
def main(data: Path, split: str, verbose: bool) -> None:
    click.echo("| Portal | Relevant concept in the first three | No match for unrelated words |")
    click.echo("|---|---|---|")
    total: Counter[tuple[bool, bool]] = Counter()
    for catalogue, queries in read_queries(split).items():
        lookup, hierarchy = build_lookup(data / "portals" / f"{catalogue}.jsonl.gz")
        counts = evaluate_queries(lookup, hierarchy, queries, verbose)
        print_row(catalogue, counts)
        total += counts
    print_row("All", total)


if __name__ == "__main__":
    main()
