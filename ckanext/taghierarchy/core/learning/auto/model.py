"""The linear models that score links. benchmarks/fit_links.py fits their weights."""

import json
from collections.abc import Collection, Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from .candidates import CandidateKind
from .features import get_feature_names
from .paths import PathFeatures, PathParentFeatures
from .tagging_style import VocabularyFeatures

Features = Mapping[str, np.ndarray]
#: For each linear model, the weight of each feature.
Weights = dict[str, dict[str, float]]

#: Free tags are linked as a searcher expects, and a controlled vocabulary as a thesaurus is.
STYLES = "free", "controlled"
#: By whether there are embeddings.
WEIGHT_FILES = {True: "weights.json", False: "weights_without_embeddings.json"}


def get_candidate_kinds(has_embeddings: bool) -> list[CandidateKind]:
    return [kind for kind in CandidateKind if has_embeddings or kind != CandidateKind.SEMANTIC]


def get_model_name(style: str, kind: CandidateKind) -> str:
    return f"{style}_{kind.name.lower()}"


def get_weight_names(has_embeddings: bool) -> dict[str, tuple[str, ...]]:
    """Return the names of the linear models, each with the names of its weights."""
    return {
        "controlled_vocabulary": ("bias", *VocabularyFeatures._fields),
        "competition": ("log_rank",),
        "path_ranking": PathFeatures._fields,
        "path_parent": ("bias", *PathParentFeatures._fields),
        **{
            get_model_name(style, kind): ("bias", *get_feature_names(has_embeddings))
            for style in STYLES
            for kind in get_candidate_kinds(has_embeddings)
        },
    }


class LinkModel:
    """The weights of `get_weight_names`. An unknown or missing name raises `ValueError`."""

    def __init__(self, weights: Weights, has_embeddings: bool) -> None:
        expected = get_weight_names(has_embeddings)
        _check_names("linear models", weights, expected)
        for name, weight_names in expected.items():
            _check_names(f"weights of {name}", weights[name], weight_names)
        self.weights, self.has_embeddings = weights, has_embeddings

    def compute_logits(self, name: str, features: Features) -> np.ndarray:
        """Apply the linear model `name` to `features`, which are arrays of one shape."""
        weights = self.weights[name]
        terms = (weights[feature] * features[feature] for feature in weights if feature != "bias")
        return sum(terms, np.array(weights.get("bias", 0.0)))


@cache
def load_default_model(has_embeddings: bool) -> LinkModel:
    path = files(__package__) / WEIGHT_FILES[has_embeddings]
    return LinkModel(json.loads(path.read_text("utf-8")), has_embeddings)


def _check_names(description: str, actual: Collection[str], expected: Collection[str]) -> None:
    unknown, missing = sorted({*actual} - {*expected}), sorted({*expected} - {*actual})
    if unknown or missing:
        raise ValueError(f"Invalid {description}: unknown {unknown}, missing {missing}")
