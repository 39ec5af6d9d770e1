"""A multilayer perceptron that adds a learned residual to the logit of the base score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

HIDDEN_UNITS = 32
#: The logit before the residual is ``slope * log(base score) + bias``.
BASE_SLOPE, BASE_BIAS = 1.5, -1.0
#: Added to each standard deviation, so that a nearly constant feature is not amplified.
SCALE_OFFSET = 0.05
#: Standard scores are clipped to this magnitude, against drafts unlike any training query.
MAX_STANDARD_SCORE = 6

BATCH_SIZE = 512
#: The expected norm of a hidden unit's initial weights.
INITIAL_WEIGHT_NORM = 0.5
ADAM_BETA1, ADAM_BETA2, ADAM_EPSILON = 0.9, 0.99, 1e-8


class TrainingData(NamedTuple):
    """A row for each candidate label of each query."""

    #: Shape (rows, features).
    features: np.ndarray
    #: Whether the label is assigned.
    targets: np.ndarray
    weights: np.ndarray

    @classmethod
    def concatenate(cls, parts: Sequence["TrainingData"]) -> "TrainingData":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class Schedule(NamedTuple):
    step_count: int
    #: At the first step. It decreases linearly to zero.
    learning_rate: float
    weight_decay: float


class MlpReranker(NamedTuple):
    #: The order of the columns of a feature matrix, and of the rows of the arrays below.
    feature_names: tuple[str, ...]
    mean: np.ndarray
    scale: np.ndarray
    #: Shape (features + 1, units). The last row is the bias, and the last unit is linear.
    hidden_weights: np.ndarray
    #: Shape (units,).
    output_weights: np.ndarray

    def predict_proba(self, features: np.ndarray) -> np.ndarray:
        """Return the probability for each row of `features`, of shape (candidates, features)."""
        hidden = _activate(self.standardize_features(features) @ self.hidden_weights)
        return _sigmoid(self.compute_base_logits(features) + hidden @ self.output_weights)

    def standardize_features(self, features: np.ndarray) -> np.ndarray:
        """Return clipped standard scores, followed by a column of ones."""
        inputs = np.ones((len(features), len(self.mean) + 1), np.float32)
        scores = (features - self.mean) / self.scale
        inputs[:, :-1] = scores.clip(-MAX_STANDARD_SCORE, MAX_STANDARD_SCORE)
        return inputs

    def compute_base_logits(self, features: np.ndarray) -> np.ndarray:
        return BASE_SLOPE * features[:, self.feature_names.index("log_base_score")] + BASE_BIAS


def compute_gradient(
    parameters: np.ndarray,
    inputs: np.ndarray,
    base_logits: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Return the gradient of the weighted sum of log losses.

    `parameters` is the hidden weights, followed by the output weights as one more row.
    """
    hidden = _activate(inputs @ parameters[:-1])
    errors = (_sigmoid(base_logits + hidden @ parameters[-1]) - targets) * weights
    hidden_gradient = inputs.T @ ((hidden != 0) * errors[:, None]) * parameters[-1]
    return np.vstack([hidden_gradient, errors @ hidden])


def initialize_reranker(
    feature_names: Sequence[str], features: np.ndarray, hidden_units: int = HIDDEN_UNITS
) -> MlpReranker:
    """Return a reranker that standardizes `features`, with random hidden weights."""
    shape = len(feature_names) + 1, hidden_units + 1
    weights = np.random.default_rng(0).normal(0, INITIAL_WEIGHT_NORM / shape[0] ** 0.5, shape)
    return MlpReranker(
        feature_names=tuple(feature_names),
        mean=features.mean(axis=0),
        scale=features.std(axis=0) + SCALE_OFFSET,
        hidden_weights=weights.astype(np.float32),
        output_weights=np.zeros(shape[1], np.float32),
    )


def fit_reranker(initial: MlpReranker, data: TrainingData, schedule: Schedule) -> MlpReranker:
    """Minimize the weighted log loss with AdamW. The weights decay toward those of `initial`."""
    rng = np.random.default_rng(0)
    anchor = np.vstack([initial.hidden_weights, initial.output_weights])
    parameters, momentum, variance = anchor.copy(), np.zeros_like(anchor), np.zeros_like(anchor)
    columns = (
        initial.standardize_features(data.features),
        initial.compute_base_logits(data.features),
        data.targets,
        (data.weights / data.weights.mean() / BATCH_SIZE).astype(np.float32),
    )
    for step in range(1, schedule.step_count + 1):
        rows = rng.integers(len(data.targets), size=BATCH_SIZE)
        gradient = compute_gradient(parameters, *(array.take(rows, axis=0) for array in columns))
        momentum += (1 - ADAM_BETA1) * (gradient - momentum)
        variance += (1 - ADAM_BETA2) * (gradient**2 - variance)
        deviation = np.sqrt(variance / (1 - ADAM_BETA2**step)) + ADAM_EPSILON
        direction = momentum / (1 - ADAM_BETA1**step) / deviation
        direction += schedule.weight_decay * (parameters - anchor)
        parameters -= schedule.learning_rate * (1 - step / schedule.step_count) * direction
    return initial._replace(hidden_weights=parameters[:-1], output_weights=parameters[-1])


def _activate(sums: np.ndarray) -> np.ndarray:
    """Apply ReLU to all columns except the last."""
    hidden = np.maximum(sums, 0)
    hidden[:, -1] = sums[:, -1]
    return hidden


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2
