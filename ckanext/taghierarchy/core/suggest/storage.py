"""The stored form of a suggestion model. No key depends on an attribute's name or position."""

from collections.abc import Mapping
from sys import intern
from typing import Any

import numpy as np

from ..arrays.archive import open_archive, pack_archive
from ..arrays.phrase_matcher import PhraseMatcher
from ..arrays.ragged import RaggedArray
from ..errors import InputError
from ..messages import N_
from .feature_names import FEATURE_NAMES
from .index import DigestMap, ExampleIndex, LabelOccurrences
from .reranker import MlpReranker
from .retrieval import DocumentFrequencies, InvertedIndex, TfidfIndex

#: Increment this when a stored array, the tokenization or a feature changes its meaning.
MODEL_FORMAT = 2

#: For each type: by key in the archive, the attribute and its type.
_SCHEMAS: dict[type, dict[str, tuple[str, type]]] = {
    RaggedArray: {"offsets": ("offsets", np.ndarray), "items": ("items", np.ndarray)},
    DigestMap: {"digests": ("digests", np.ndarray), "values": ("values", np.ndarray)},
    DocumentFrequencies: {
        "buckets": ("buckets", np.ndarray),
        "document_count": ("document_count", int),
    },
    InvertedIndex: {
        "terms": ("terms", np.ndarray),
        "postings": ("postings", RaggedArray),
        "weights": ("weights", np.ndarray),
    },
    TfidfIndex: {
        "frequencies": ("frequencies", DocumentFrequencies),
        "inverted_index": ("inverted_index", InvertedIndex),
    },
    PhraseMatcher: {
        "prefixes": ("prefixes", np.ndarray),
        "endings": ("endings", RaggedArray),
        "lengths": ("lengths", np.ndarray),
    },
    LabelOccurrences: {
        "labels": ("labels", RaggedArray),
        "fields": ("fields", np.ndarray),
        "counts": ("counts", np.ndarray),
    },
    ExampleIndex: {
        "example_texts": ("example_texts", TfidfIndex),
        "label_texts": ("label_texts", InvertedIndex),
        "label_phrases": ("label_phrases", PhraseMatcher),
        "assigned": ("assigned", LabelOccurrences),
        "mentioned_unassigned": ("mentioned_unassigned", LabelOccurrences),
        "examples_by_label": ("examples_by_label", RaggedArray),
        "examples_by_organization": ("examples_by_organization", RaggedArray),
        "organizations": ("organizations", DigestMap),
        "singleton_examples": ("singleton_examples", DigestMap),
        "misspelled_labels": ("misspelled_labels", np.ndarray),
    },
}


def serialize_model(label_names: list[str], index: ExampleIndex, reranker: MlpReranker) -> bytes:
    document = {"format": MODEL_FORMAT, "labels": label_names, "features": reranker.feature_names}
    arrays = {
        "reranker.mean": reranker.mean,
        "reranker.scale": reranker.scale,
        "reranker.hidden_weights": reranker.hidden_weights,
        "reranker.output_weights": reranker.output_weights,
    }
    return pack_archive(document, arrays | _encode_value("index", index))


def deserialize_model(data: bytes) -> tuple[list[str], ExampleIndex, MlpReranker]:
    """Raise `InputError` unless `data` has this version's format, features and keys."""
    with open_archive(data) as (document, arrays):
        is_current = document.get("format") == MODEL_FORMAT
        if not is_current or sorted(document["features"]) != sorted(FEATURE_NAMES):
            raise InputError(N_("The stored suggestion model is from another version"))
        reranker = MlpReranker(
            feature_names=tuple(document["features"]),
            mean=arrays["reranker.mean"],
            scale=arrays["reranker.scale"],
            hidden_weights=arrays["reranker.hidden_weights"],
            output_weights=arrays["reranker.output_weights"],
        )
        index = _decode_value("index", ExampleIndex, arrays)
        return [*map(intern, document["labels"])], index, reranker


def _encode_value(path: str, value: object) -> dict[str, np.ndarray]:
    if type(value) not in _SCHEMAS:
        return {path: np.asarray(value)}
    arrays: dict[str, np.ndarray] = {}
    for key, (attribute, _) in _SCHEMAS[type(value)].items():
        arrays |= _encode_value(f"{path}.{key}", getattr(value, attribute))
    return arrays


def _decode_value(path: str, value_type: type, arrays: Mapping[str, np.ndarray]) -> Any:
    if value_type not in _SCHEMAS:
        return int(arrays[path]) if value_type is int else arrays[path]
    attributes = {
        attribute: _decode_value(f"{path}.{key}", attribute_type, arrays)
        for key, (attribute, attribute_type) in _SCHEMAS[value_type].items()
    }
    return value_type(**attributes)
