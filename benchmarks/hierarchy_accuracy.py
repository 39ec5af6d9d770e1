"""Measure the links of `auto`, each catalogue with weights fitted on the others.

    python benchmarks/hierarchy_accuracy.py DATA [--ablation] [--portals] [--paper] [--sample SEED]

link_catalogues.py describes DATA.
"""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import click
import numpy as np
from fit_links import fit_model
from link_catalogues import (
    CACHE_OPTION,
    DIRECTORY,
    Catalogue,
    compute_inputs,
    load_catalogues,
    read_pairs,
)
from scipy.stats import mannwhitneyu

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.word2vec import train_vectors
from ckanext.taghierarchy.core.evaluation.links import MIN_DATASETS, Score, sweep_bounds
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import DEFAULT_MIN_CONFIDENCE
from ckanext.taghierarchy.core.hierarchy.concepts import Hierarchy
from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.core.learning.auto.candidates import CandidateKind
from ckanext.taghierarchy.core.learning.auto.features import FEATURE_GROUPS
from ckanext.taghierarchy.core.learning.auto.model import LinkModel
from ckanext.taghierarchy.core.learning.auto.scoring import (
    ModelInputs,
    compute_link_logits,
    compute_model_inputs,
)
from ckanext.taghierarchy.core.learning.auto.statistics import compute_concept_statistics
from ckanext.taghierarchy.core.pipeline import make_build

#: The kinds of candidate that exist with or without embeddings, over which AUC is averaged.
AUC_KINDS = CandidateKind.HEAD, CandidateKind.MODIFIER, CandidateKind.COOCCURRENCE
#: Stability is the lowest of this many trials, each without a fraction of the datasets.
STABILITY_TRIALS, GROWTH_RATE = 3, 0.01
SAMPLE_SIZE = 50
PAPER_BOUNDS = (0.4, 0.7), (0.7, 1.0)
#: A bias that makes every probability 0.
DISABLING_BIAS = -99.0

Row = Sequence[object]
#: By `Catalogue.fold`.
Models = dict[str, LinkModel]


def fit_held_out_models(
    catalogues: Sequence[Catalogue], has_embeddings: bool = True, excluded: Collection[str] = ()
) -> Models:
    """Fit a model for each fold, on the other folds."""
    return {
        fold: fit_model([c for c in catalogues if c.fold != fold], has_embeddings, excluded)
        for fold in {catalogue.fold for catalogue in catalogues}
    }


def predict_hierarchy(corpus: Corpus, inputs: ModelInputs, model: LinkModel) -> Hierarchy:
    relations = auto.predict_relations(corpus, inputs, model)
    return assemble_hierarchy(make_build(corpus, "auto", relations))


def score_catalogues(catalogues: Sequence[Catalogue], models: Models) -> dict[str, Score]:
    return {
        c.name: c.reference.score(predict_hierarchy(c.corpus, c.inputs, models[c.fold]))
        for c in catalogues
        if c.reference
    }


def average_gold_scores(catalogues: Sequence[Catalogue], scores: dict[str, Score]) -> list[float]:
    """Return the mean precision, recall, F1 and subtree precision on the published hierarchies."""
    return np.mean([scores[c.name] for c in catalogues if c.has_gold], axis=0)[1:].tolist()


def iter_accuracy_rows(catalogues: Sequence[Catalogue], models: Models) -> Iterator[Row]:
    scores = score_catalogues(catalogues, models)
    yield from ([c.name, *scores[c.name]] for c in catalogues if c.has_gold)
    yield ["Mean", "", *average_gold_scores(catalogues, scores)]
    for catalogue in catalogues:
        if catalogue.reference and not catalogue.has_gold:
            yield [f"{catalogue.name}, model-labelled", *scores[catalogue.name]]


def compute_judged_auc(catalogues: Sequence[Catalogue], models: Models) -> float:
    """Return the mean AUC on the judged links, over catalogues and `AUC_KINDS`."""
    areas = []
    for catalogue in catalogues:
        logits = compute_link_logits(catalogue.inputs, models[catalogue.fold], "free")
        for kind in AUC_KINDS:
            is_kind, labels = catalogue.inputs.kinds == kind, catalogue.judged_labels
            positives, negatives = (logits[is_kind & (labels == label)] for label in (1, 0))
            if len(positives) and len(negatives):
                statistic = mannwhitneyu(positives, negatives).statistic
                areas.append(statistic / len(positives) / len(negatives))
    return fmean(areas)


def disable_models(models: Models, suffix: str) -> Models:
    """Return `models` with a probability of 0 from each linear model whose name has `suffix`."""

    def disable(model: LinkModel) -> LinkModel:
        names = [name for name in model.weights if name.endswith(suffix)]
        disabled = {name: model.weights[name] | {"bias": DISABLING_BIAS} for name in names}
        return LinkModel(model.weights | disabled, model.has_embeddings)

    return {fold: disable(model) for fold, model in models.items()}


def remove_embeddings(catalogue: Catalogue) -> Catalogue:
    inputs = compute_model_inputs(compute_concept_statistics(catalogue.corpus))
    return replace(catalogue, inputs=inputs)


def iter_ablation_rows(catalogues: Sequence[Catalogue], models: Models) -> Iterator[Row]:
    def make_row(name: str, models: Models, scored: Sequence[Catalogue] = catalogues) -> Row:
        scores = score_catalogues(scored, models)
        labelled_f1 = fmean(scores[c.name].f1 for c in scored if c.reference and not c.has_gold)
        auc = compute_judged_auc(catalogues, models)
        return [name, *average_gold_scores(scored, scores), labelled_f1, auc]

    scored = [catalogue for catalogue in catalogues if catalogue.reference]
    yield make_row("As shipped", models)
    without_embeddings = [*map(remove_embeddings, scored)]
    yield make_row("No embedding model", fit_held_out_models(catalogues, False), without_embeddings)
    for name, group in FEATURE_GROUPS.items():
        yield make_row(f"No {name} features", fit_held_out_models(catalogues, True, group.names))
    for name in (kind.name.lower() for kind in CandidateKind):
        yield make_row(f"No {name} candidates", disable_models(models, name))
    yield make_row("No controlled vocabulary model", disable_models(models, "vocabulary"))
    no_paths = [replace(c, inputs=c.inputs._replace(path_tagging_probability=0)) for c in scored]
    yield make_row("No paths", models, no_paths)


def describe_portal(portal: Catalogue, model: LinkModel) -> Row:
    hierarchy = predict_hierarchy(portal.corpus, portal.inputs, model)
    common = [concept for concept in hierarchy.concepts if concept.dataset_count >= MIN_DATASETS]
    stability = min(
        measure_stability(portal.corpus, hierarchy, model, seed) for seed in range(STABILITY_TRIALS)
    )
    sizes = len(hierarchy.concepts), len(hierarchy.get_links()), hierarchy.depth
    return [portal.name, *sizes, fmean(map(hierarchy.is_linked, common)), stability]


def measure_stability(corpus: Corpus, hierarchy: Hierarchy, model: LinkModel, seed: int) -> float:
    """Return the fraction of a slightly smaller corpus's links that `hierarchy` has too."""
    size = round(len(corpus.datasets) / (1 + GROWTH_RATE))
    subset = Corpus(random.Random(seed).sample(corpus.datasets, size))
    earlier = predict_hierarchy(subset, compute_inputs(subset), model).get_links()
    links, concept_by_tag = set(hierarchy.get_links()), hierarchy.concept_by_tag
    return fmean(tuple(concept_by_tag[c.tags[0]] for c in link) in links for link in earlier)


def describe_translations(portal: Catalogue, model: LinkModel) -> Row:
    hierarchy = predict_hierarchy(portal.corpus, portal.inputs, model)
    pairs = read_pairs(portal.path, "same.model-labelled")
    concepts = [set(map(hierarchy.find_concept, pair)) for pair in pairs]
    confused_count = sum(map(len, concepts)) - len(set().union(*concepts))
    return [portal.name, len(pairs), sum(len(pair) == 1 for pair in concepts), confused_count]


def iter_paper_rows(catalogue: Catalogue) -> Iterator[Row]:
    vectors = train_vectors(catalogue.corpus)
    for bounds in PAPER_BOUNDS:
        ((alpha, beta, score),) = sweep_bounds(
            catalogue.corpus, vectors, catalogue.reference, bounds
        )
        yield [catalogue.name, f"{alpha} to {beta}", *score]


def print_sample(portal: Catalogue, model: LinkModel, seed: int) -> None:
    """Print random links on common and on rare tags, merges and synonyms, to be judged."""
    hierarchy = predict_hierarchy(portal.corpus, portal.inputs, model)
    links, merges = hierarchy.get_links(), hierarchy.build.relations.merges
    pools = {
        "links": [f"{a.name} > {b.name}" for a, b in links if b.dataset_count >= MIN_DATASETS],
        "rare links": [f"{a.name} > {b.name}" for a, b in links if b.dataset_count < MIN_DATASETS],
        "merges": [
            f"{m.first} = {m.second}" for m in merges if m.confidence >= DEFAULT_MIN_CONFIDENCE
        ],
        "synonyms": [f"{m.first} = {m.second}" for m in merges if m.reason.kind == "synonym"],
    }
    for kind, pool in pools.items():
        click.echo(f"\n{portal.name}: {kind}, of {len(pool)}")
        click.echo("\n".join(random.Random(seed).sample(pool, min(SAMPLE_SIZE, len(pool)))))


def print_table(header: str, rows: Iterable[Row]) -> None:
    click.echo(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        click.echo(f"| {' | '.join(cells)} |")


def print_portal_tables(portals: Sequence[Catalogue], models: Models) -> None:
    print_table(
        "Portal | Concepts | Links | Depth | Common concepts linked | Links kept after 1% growth",
        (describe_portal(portal, models[portal.fold]) for portal in portals),
    )
    bilingual = [portal for portal in portals if read_pairs(portal.path, "same.model-labelled")]
    print_table(
        "Portal | Known translations | Merged | Merged with another pair",
        (describe_translations(portal, models[portal.fold]) for portal in bilingual),
    )


@click.command(help=__doc__)
@click.argument("data", type=DIRECTORY)
@CACHE_OPTION
@click.option("--ablation", is_flag=True, help="Also leave out each part in turn.")
@click.option(
    "--portals", "describe_portals", is_flag=True, help="Also measure size and stability."
)
@click.option("--paper", is_flag=True, help="Also score the paper's method, which is slow.")
@click.option("--sample", "seed", type=int, help="Only print random links and merges to judge.")
def main(
    data: Path,
    cache: Path | None,
    ablation: bool,
    describe_portals: bool,
    paper: bool,
    seed: int | None,
) -> None:
    catalogues = load_catalogues(data, cache)
    models = fit_held_out_models(catalogues)
    portals = [catalogue for catalogue in catalogues if not catalogue.has_gold]
    if seed is not None:
        for portal in portals:
            print_sample(portal, models[portal.fold], seed)
        return
    measures = "Precision | Recall | F1 | Subtree precision"
    print_table(f"Reference | Links | {measures}", iter_accuracy_rows(catalogues, models))
    if ablation:
        header = f"Variant | {measures} | Model-labelled F1 | AUC"
        print_table(header, iter_ablation_rows(catalogues, models))
    if describe_portals:
        print_portal_tables(portals, models)
    if paper:
        rows = (row for c in catalogues if c.reference for row in iter_paper_rows(c))
        print_table(f"Reference | Cosine | Links | {measures}", rows)


if __name__ == "__main__":
    main()
