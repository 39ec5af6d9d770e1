"""Fit the weights of the `auto` method, and write them into the package.

    python benchmarks/fit_links.py DATA [--cache DIRECTORY]

link_catalogues.py describes DATA.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np
from link_catalogues import CACHE_OPTION, DIRECTORY, UNLABELLED, Catalogue, load_catalogues
from scipy.optimize import minimize
from scipy.special import expit, logit

from ckanext.taghierarchy.core.learning import auto
from ckanext.taghierarchy.core.learning.auto import paths
from ckanext.taghierarchy.core.learning.auto.candidates import CandidateKind
from ckanext.taghierarchy.core.learning.auto.features import get_feature_names
from ckanext.taghierarchy.core.learning.auto.model import (
    STYLES,
    WEIGHT_FILES,
    LinkModel,
    get_candidate_kinds,
    get_model_name,
)
from ckanext.taghierarchy.core.learning.auto.scoring import compute_link_logits, compute_log_ranks
from ckanext.taghierarchy.core.learning.auto.tagging_style import VocabularyFeatures

#: The catalogues without path tagging whose tags all come from a fixed list.
CONTROLLED_FOLDS = {"edam", "eurlex-eurovoc"}
#: By style and kind, the probability of a positive label at which a link's confidence is 0.5.
#: A thesaurus has far fewer links than a searcher accepts, so its thresholds are lower.
OPERATING_POINTS = {
    "free": dict(zip(CandidateKind, (0.6, 0.7, 0.68, 0.72), strict=True)),
    "controlled": dict(zip(CandidateKind, (0.1, 0.1, 0.2, 0.2), strict=True)),
}
#: A published hierarchy counts as at most this many positive examples, however large it is.
MAX_GOLD_POSITIVES = 250
#: The weight of examples that are labelled by the other style's standard.
OTHER_STYLE_WEIGHT = 0.3
#: More negative examples of one catalogue are subsampled.
MAX_NEGATIVES = 2500
#: Coefficients of the squared weights in the loss.
LINK_RIDGE, PATH_RIDGE, VOCABULARY_RIDGE, BIAS_RIDGE = 2.0, 1.0, 0.05, 0.01
NEWTON_ITERATIONS = 12
WEIGHT_DIGITS = 3


class Examples(NamedTuple):
    #: "judged" for a searcher's standard, or the name of a catalogue for its own hierarchy.
    standard: str
    #: Shape (examples, features).
    features: np.ndarray
    labels: np.ndarray
    weights: np.ndarray


def fit_model(
    catalogues: Sequence[Catalogue], has_embeddings: bool, excluded: Collection[str] = ()
) -> LinkModel:
    """Fit all linear models on `catalogues`. The `excluded` link features get a weight of 0."""
    weights = {"controlled_vocabulary": fit_vocabulary_model(catalogues)}
    weights |= fit_path_models([catalogue for catalogue in catalogues if catalogue.has_paths])
    zeros = dict.fromkeys(["bias", *get_feature_names(has_embeddings)], 0.0)
    names = [name for name in get_feature_names(has_embeddings) if name not in excluded]
    for kind in get_candidate_kinds(has_embeddings):
        examples = [part for c in catalogues for part in iter_examples(c, kind, names)]
        for style in STYLES:
            coefficients, bias = fit_link_model(examples, style)
            fitted = dict(zip(names, coefficients.tolist(), strict=True))
            fitted["bias"] = bias - float(logit(OPERATING_POINTS[style][kind]))
            weights[get_model_name(style, kind)] = zeros | fitted
    independent = LinkModel(weights | {"competition": {"log_rank": 0.0}}, has_embeddings)
    gold = [catalogue for catalogue in catalogues if catalogue.has_gold and not catalogue.has_paths]
    return LinkModel(weights | {"competition": fit_competition(gold, independent)}, has_embeddings)


def fit_competition(catalogues: Sequence[Catalogue], model: LinkModel) -> dict[str, float]:
    """Fit the effect of a better candidate parent, in the units of the logits of `model`."""
    parts, labels = [], []
    for index, catalogue in enumerate(catalogues):
        inputs, kinds = catalogue.inputs, get_candidate_kinds(model.has_embeddings)
        is_scored = np.isin(inputs.kinds, kinds)
        logits = compute_link_logits(inputs, model, "controlled")[is_scored]
        log_ranks = compute_log_ranks(inputs.pairs[is_scored], logits)
        kind_biases = np.eye(len(CandidateKind))[inputs.kinds[is_scored]]
        catalogue_biases = np.tile(np.eye(len(catalogues))[index], (len(logits), 1))
        parts.append(np.column_stack([log_ranks, logits, kind_biases, catalogue_biases]))
        labels.append(catalogue.gold_labels[is_scored])
    features, targets = np.vstack(parts), np.concatenate(labels)
    features, targets = features[targets != UNLABELLED], targets[targets != UNLABELLED]
    ridges = np.full(features.shape[1], BIAS_RIDGE)
    rank_weight, logit_weight, *_ = fit_logistic_regression(
        features, targets, np.ones(len(targets)), ridges
    )
    return {"log_rank": float(rank_weight / logit_weight)}


def iter_examples(
    catalogue: Catalogue, kind: CandidateKind, names: list[str]
) -> Iterator[Examples]:
    """Yield the examples of one `kind`. With path tagging, co-occurrence has another meaning."""
    standards = {"judged": catalogue.judged_labels, catalogue.name: catalogue.gold_labels}
    for standard, labels in standards.items():
        is_kind = catalogue.inputs.kinds == kind
        positives, negatives = (np.flatnonzero(is_kind & (labels == label)) for label in (1, 0))
        if catalogue.has_paths or not len(positives) + len(negatives):
            continue
        stride = len(negatives) // MAX_NEGATIVES + 1
        indices = np.concatenate([positives, negatives[::stride]])
        scale = (
            1
            if standard == "judged"
            else MAX_GOLD_POSITIVES / max(len(positives), MAX_GOLD_POSITIVES)
        )
        features = np.column_stack([catalogue.inputs.features[name][indices] for name in names])
        weights = scale * np.where(labels[indices], 1, stride)
        yield Examples(standard, features, labels[indices], weights)


def fit_link_model(examples: Sequence[Examples], style: str) -> tuple[np.ndarray, float]:
    """Fit shared coefficients, with a bias for each standard. Return the mean bias of `style`."""
    standards = sorted({part.standard for part in examples})
    is_own = {standard: (standard == "judged") == (style == "free") for standard in standards}
    sizes, feature_count = [len(part.labels) for part in examples], examples[0].features.shape[1]
    biases = np.repeat([[p.standard == s for s in standards] for p in examples], sizes, axis=0)
    weights = [p.weights * (1 if is_own[p.standard] else OTHER_STYLE_WEIGHT) for p in examples]
    fitted = fit_logistic_regression(
        np.hstack([np.vstack([part.features for part in examples]), biases]),
        np.concatenate([part.labels for part in examples]),
        np.concatenate(weights),
        np.repeat([LINK_RIDGE, BIAS_RIDGE], [feature_count, len(standards)]),
    )
    # A standard with few examples has an unreliable bias, so each counts by the root of its size.
    reliabilities = np.sqrt(biases.sum(axis=0)) * list(is_own.values())
    return fitted[:feature_count], float(np.average(fitted[feature_count:], weights=reliabilities))


def fit_vocabulary_model(catalogues: Sequence[Catalogue]) -> dict[str, float]:
    samples = [(c, row) for c in catalogues if not c.has_paths for row in c.vocabulary_samples]
    labels = np.array([catalogue.fold in CONTROLLED_FOLDS for catalogue, _ in samples])
    features = np.array([row for _, row in samples])
    return fit_with_bias(VocabularyFeatures._fields, features, labels, VOCABULARY_RIDGE)


def fit_path_models(catalogues: Sequence[Catalogue]) -> dict[str, dict[str, float]]:
    """Fit the two models on each catalogue, and average them so that each counts the same."""
    ranking = np.mean([fit_path_ranking(catalogue) for catalogue in catalogues], axis=0)
    parents = [fit_path_parent(catalogue, ranking) for catalogue in catalogues]
    return {
        "path_ranking": dict(zip(paths.PathFeatures._fields, ranking.tolist(), strict=True)),
        "path_parent": {name: fmean(fitted[name] for fitted in parents) for name in parents[0]},
    }


def fit_path_ranking(catalogue: Catalogue) -> np.ndarray:
    """Fit a conditional logit of which of a concept's candidates is its parent."""
    narrower, is_parent = catalogue.inputs.path_pairs.narrower, catalogue.path_labels == 1
    has_parent = np.isin(narrower, narrower[is_parent])
    features = np.column_stack(catalogue.inputs.path_features)[has_parent]
    groups, is_parent = narrower[has_parent], is_parent[has_parent]
    targets = is_parent / np.bincount(groups, is_parent)[groups]

    def compute_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(features @ weights)
        probabilities = odds / np.bincount(groups, odds)[groups]
        loss = PATH_RIDGE * weights @ weights - targets @ np.log(probabilities)
        return loss, 2 * PATH_RIDGE * weights + features.T @ (probabilities - targets)

    return minimize(compute_loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x


def fit_path_parent(catalogue: Catalogue, ranking: np.ndarray) -> dict[str, float]:
    inputs, is_labelled = catalogue.inputs, catalogue.path_labels != UNLABELLED
    logits = np.column_stack(inputs.path_features) @ ranking
    features = paths.compute_path_parent_features(inputs.path_pairs, inputs.path_features, logits)
    matrix, labels = np.column_stack(features)[is_labelled], catalogue.path_labels[is_labelled]
    return fit_with_bias(features._fields, matrix, labels, PATH_RIDGE)


def fit_with_bias(
    names: Sequence[str], features: np.ndarray, labels: np.ndarray, ridge: float
) -> dict[str, float]:
    ones, ridges = np.ones(len(labels)), np.array([BIAS_RIDGE] + [ridge] * len(names))
    fitted = fit_logistic_regression(np.column_stack([ones, features]), labels, ones, ridges)
    return dict(zip(["bias", *names], fitted.tolist(), strict=True))


def fit_logistic_regression(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, ridges: np.ndarray
) -> np.ndarray:
    """Minimize the weighted log loss plus ``ridges @ coefficients**2``, by Newton's method."""
    features, coefficients = features.astype(float), np.zeros(len(ridges))
    for _ in range(NEWTON_ITERATIONS):
        predictions = expit(features @ coefficients)
        gradient = features.T @ (weights * (predictions - labels)) + 2 * ridges * coefficients
        hessian = (features.T * (weights * predictions * (1 - predictions))) @ features
        coefficients -= np.linalg.solve(hessian + np.diag(2 * ridges), gradient)
    return coefficients


def write_model(model: LinkModel) -> None:
    rounded = {
        name: {feature: round(weight, WEIGHT_DIGITS) for feature, weight in weights.items()}
        for name, weights in model.weights.items()
    }
    path = Path(auto.__file__).with_name(WEIGHT_FILES[model.has_embeddings])
    path.write_text(json.dumps(rounded, indent=2) + "\n", "utf-8")


@click.command(help=__doc__)
@click.argument("data", type=DIRECTORY)
@CACHE_OPTION
def main(data: Path, cache: Path | None) -> None:
    catalogues = load_catalogues(data, cache)
    for has_embeddings in WEIGHT_FILES:
        write_model(fit_model(catalogues, has_embeddings))


if __name__ == "__main__":
    main()
