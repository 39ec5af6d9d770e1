"""Fixed-size digests of strings, for compact maps that need not store their keys."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def compute_digests(keys: Iterable[str]) -> np.ndarray:
    """Return a 64-bit digest of each of `keys`, which is the same in every process."""
    digests = (blake2b(key.encode(errors="replace"), digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)
