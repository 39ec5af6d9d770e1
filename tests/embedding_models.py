"""A small invented embedding model, for tests that do not need the real one."""

import json
from pathlib import Path

import numpy as np


def write_model(directory: Path, vectors: dict[str, list[float]], dtype: str = "F32") -> Path:
    """Write a Unigram model with a piece for each key of `vectors`, and return `directory`."""
    pieces = ["[UNK]", *vectors]
    weights = np.array(list(vectors.values()), {"F32": "<f4", "F16": "<f2"}[dtype])
    weights = np.vstack([np.ones_like(weights[0]), weights])
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    tokenizer = {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": "[UNK]", "special": True, **flags}],
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
        "model": {"type": "Unigram", "unk_id": 0, "vocab": [[piece, -1.0] for piece in pieces]},
    }
    tensor = {"dtype": dtype, "shape": weights.shape, "data_offsets": [0, weights.nbytes]}
    header = json.dumps({"embeddings": tensor}).encode()
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "tokenizer.json").write_text(json.dumps(tokenizer))
    content = len(header).to_bytes(8, "little") + header + weights.tobytes()
    (directory / "model.safetensors").write_bytes(content)
    return directory
