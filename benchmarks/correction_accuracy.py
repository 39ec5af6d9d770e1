"""Measure the category F1 after simulated corrections, with and without related concepts.

    python benchmarks/correction_accuracy.py DATA NAME

DATA has portals/NAME.jsonl.gz and categories/NAME.tsv. The simulated curator knows the categories
of half of the datasets, and moves the most misplaced concepts. The other half is scored.
"""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import click
from topic_accuracy import Categories, learn_hierarchy, select_half

from ckanext.taghierarchy.core.editing.planner import Edit, EditPlanner
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.evaluation.navigation import read_categories, score_navigation
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.concepts import Concept, Hierarchy
from ckanext.taghierarchy.core.hierarchy.rules import Rule
from ckanext.taghierarchy.core.io.sources import read_source

CORRECTION_COUNT = 20


def simulate_moves(hierarchy: Hierarchy, categories: Categories) -> list[Edit]:
    """Return moves of placed concepts to the topic that best matches most of their datasets."""
    keys = hierarchy.build.dataset_keys

    def get_keys(concept: Concept) -> set[str]:
        return {keys[row] for row in hierarchy.build.get_rows(hierarchy.get_branch_tags(concept))}

    known = set().union(*categories.values())
    results = {topic: get_keys(topic) & known for topic in hierarchy.topics}
    expected_topics = {}
    for members in categories.values():
        scores = {t: len(r & members) / (len(r) + len(members) + 1) for t, r in results.items()}
        expected_topics |= dict.fromkeys(members, max(scores, key=scores.__getitem__))
    gains: Counter[Edit] = Counter()
    for topic in hierarchy.topics:
        for concept in hierarchy.get_descendants(topic):
            votes = Counter(expected_topics[key] for key in sorted(get_keys(concept) & known))
            for target, count in votes.most_common(1):
                gains[Edit("move", (concept.reference,), target.reference)] = count - votes[topic]
    return [edit for edit, gain in gains.most_common(CORRECTION_COUNT) if gain > 0]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("name")
def main(data: Path, name: str) -> None:
    source = read_source(str(data / "portals" / f"{name}.jsonl.gz"))
    original = learn_hierarchy([replace(dataset, groups=()) for dataset in source])
    categories = read_categories(data / "categories" / f"{name}.tsv")
    moves, held_out = (
        simulate_moves(original, select_half(categories, 0)),
        select_half(categories, 1),
    )
    click.echo(f"uncorrected: {score_navigation(original, held_out).category_f1:.3f}")
    for include_related in (False, True):
        hierarchy, rules = original, list[Rule]()
        for move in moves:
            edit = move._replace(include_related=include_related)
            try:
                rules += EditPlanner(hierarchy, rules).plan_edit(edit)
            except InputError:
                # An earlier move has already taken the concept along.
                continue
            hierarchy = assemble_hierarchy(original.build, rules)
        f1 = score_navigation(hierarchy, held_out).category_f1
        click.echo(f"{len(moves)} moves, {include_related=}: {f1:.3f} ({len(rules)} rules)")


if __name__ == "__main__":
    main()
