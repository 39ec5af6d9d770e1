"""The validation of the link model's weights."""

import numpy as np
import pytest

from ckanext.taghierarchy.core.learning.auto.model import LinkModel, load_default_model


@pytest.fixture
def weights():
    return {kind: dict(values) for kind, values in load_default_model(True).weights.items()}


def test_model_rejects_unknown_weight(weights):
    weights["free_head"]["contaimnent"] = 1
    with pytest.raises(ValueError, match=r"free_head: unknown \['contaimnent'\]"):
        LinkModel(weights, True)


def test_model_rejects_missing_weight(weights):
    del weights["free_modifier"]["containment"]
    with pytest.raises(ValueError, match=r"free_modifier: .* missing \['containment'\]"):
        LinkModel(weights, True)


def test_model_rejects_missing_linear_model(weights):
    del weights["path_ranking"]
    with pytest.raises(ValueError, match=r"missing \['path_ranking'\]"):
        LinkModel(weights, True)


def test_model_matches_features_by_name(weights):
    weights["free_head"] = dict.fromkeys(weights["free_head"], 0) | {"bias": 1, "containment": 2}
    features = {name: np.full(2, 9) for name in sorted(weights["free_head"].keys() - {"bias"})}
    features["containment"] = np.array([0, 0.5])
    assert LinkModel(weights, True).compute_logits("free_head", features).tolist() == [1, 2]


def test_model_without_embeddings_rejects_their_weights(weights):
    with pytest.raises(ValueError, match="free_semantic"):
        LinkModel(weights, False)
