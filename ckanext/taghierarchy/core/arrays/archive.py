"""The storage container of a build: a JSON document and named arrays in a zip file. No pickles."""

import io
import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np

from ..errors import InputError
from ..messages import N_

_DOCUMENT_MEMBER = "document"


def pack_archive(document: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """Serialize `document` and `arrays` like `np.savez_compressed`, but at the fastest level."""
    members = {_DOCUMENT_MEMBER: np.frombuffer(json.dumps(document).encode(), np.uint8), **arrays}
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in members.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


@contextmanager
def open_archive(data: bytes) -> Iterator[tuple[dict[str, Any], dict[str, np.ndarray]]]:
    """Yield the document and the arrays in `data`.

    Raise `InputError` if `data` is corrupt, or if the block cannot decode it (a missing key).
    """
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        yield json.loads(arrays.pop(_DOCUMENT_MEMBER).tobytes()), arrays
    except InputError:
        raise
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(N_("The stored build is damaged ({cause})"), cause=cause) from error
