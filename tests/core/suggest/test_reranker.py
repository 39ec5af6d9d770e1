import numpy as np
import pytest

from ckanext.taghierarchy.core.suggest.reranker import (
    HIDDEN_UNITS,
    MlpReranker,
    Schedule,
    TrainingData,
    compute_gradient,
    fit_reranker,
    initialize_reranker,
)

NAMES = ("log_base_score", "first", "second")


def test_gradient_matches_central_differences():
    rng = np.random.default_rng(0)
    features, parameters = rng.normal(size=(40, 3)), rng.normal(size=(5, 6))
    targets, weights = rng.random(40) < 0.3, rng.random(40)

    def make_model(values):
        return MlpReranker(NAMES, np.zeros(3), np.ones(3), values[:-1], values[-1])

    def compute_loss(values):
        probabilities = make_model(values).predict_proba(features)
        return -weights @ np.log(np.where(targets, probabilities, 1 - probabilities))

    steps = 1e-5 * np.eye(parameters.size).reshape(-1, *parameters.shape)
    expected = [(compute_loss(parameters + s) - compute_loss(parameters - s)) / 2e-5 for s in steps]
    model = make_model(parameters)
    inputs, logits = model.standardize_features(features), model.compute_base_logits(features)
    gradient = compute_gradient(parameters, inputs, logits, targets, weights)
    assert gradient.ravel() == pytest.approx(expected, rel=1e-4, abs=1e-5)


def make_xor_data():
    features = np.random.default_rng(0).normal(size=(5_000, 3)).astype(np.float32)
    features[:, 0] = 0
    return TrainingData(features, features[:, 1] * features[:, 2] > 0, np.ones(len(features)))


def compute_accuracy(model, data):
    return np.mean((model.predict_proba(data.features) > 0.5) == data.targets)


@pytest.mark.parametrize(("hidden_units", "is_learned"), [(HIDDEN_UNITS, True), (0, False)])
def test_hidden_layer_is_needed_to_learn_xor(hidden_units, is_learned):
    data = make_xor_data()
    initial = initialize_reranker(NAMES, data.features, hidden_units)
    model = fit_reranker(initial, data, Schedule(300, 0.02, 0.1))
    assert (compute_accuracy(model, data) > 0.9) == is_learned


@pytest.mark.parametrize(("weight_decay", "is_retained"), [(50, True), (0, False)])
def test_weight_decay_retains_initial_weights(weight_decay, is_retained):
    data = make_xor_data()
    model = fit_reranker(initialize_reranker(NAMES, data.features), data, Schedule(300, 0.02, 0.1))
    inverted = data._replace(targets=~data.targets)
    tuned = fit_reranker(model, inverted, Schedule(300, 0.01, weight_decay))
    assert (compute_accuracy(tuned, data) > 0.8) == is_retained
