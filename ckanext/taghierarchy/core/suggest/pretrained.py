"""The reranker that every site's starts from. `benchmarks/fit_suggestions.py` fits it."""

import json
from pathlib import Path

import numpy as np

from .feature_names import FEATURE_NAMES
from .reranker import MlpReranker

WEIGHTS_PATH = Path(__file__).with_name("pretrained.json")
_DECIMALS = 4


def read_pretrained_reranker(path: Path = WEIGHTS_PATH) -> MlpReranker:
    """Raise `ValueError` unless the file has exactly the features of `FEATURE_NAMES`."""
    document = json.loads(path.read_bytes())
    features = document["features"]
    if differences := features.keys() ^ set(FEATURE_NAMES):
        raise ValueError(f"{path} and FEATURE_NAMES differ in {sorted(differences)}")
    mean, scale, weights = (
        np.array([feature[key] for feature in features.values()], np.float32)
        for key in ("mean", "scale", "weights")
    )
    return MlpReranker(
        feature_names=tuple(features),
        mean=mean,
        scale=scale,
        hidden_weights=np.vstack([weights, document["hidden_bias"]], dtype=np.float32),
        output_weights=np.array(document["output_weights"], np.float32),
    )


def write_pretrained_reranker(reranker: MlpReranker, path: Path = WEIGHTS_PATH) -> None:
    """Write JSON with one line for each feature."""

    def encode(values: np.ndarray) -> str:
        return json.dumps(values.astype(float).round(_DECIMALS).tolist())

    features = ",\n".join(
        f'"{name}": {{"mean": {encode(reranker.mean[row])}, "scale": {encode(reranker.scale[row])},'
        f' "weights": {encode(reranker.hidden_weights[row])}}}'
        for row, name in enumerate(reranker.feature_names)
    )
    path.write_text(
        f'{{"hidden_bias": {encode(reranker.hidden_weights[-1])},\n'
        f'"output_weights": {encode(reranker.output_weights)},\n"features": {{\n{features}\n}}}}\n'
    )
