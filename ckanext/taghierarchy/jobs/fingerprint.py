"""The fingerprint of a build's input, by which a job skips a build that would change nothing."""

import hashlib
from pathlib import Path

from ..core.corpus.dataset import Dataset, compute_fingerprint
from ..core.corpus.embeddings import load_embedding_model
from ..core.errors import InputError
from ..core.pipeline import BuildSettings
from ..core.progress import ProgressCallback
from . import policy


def compute_input_fingerprint(datasets: list[Dataset], settings: BuildSettings) -> str:
    """Hash `datasets`, the options, and the sizes and times of the files that `settings` name."""
    paths = settings.vectors, Path(settings.topics), Path(settings.embedding_model)
    signatures = [_get_file_signatures(path) for path in paths if path]
    parts = policy.get_options_fingerprint(), signatures, compute_fingerprint(datasets)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def is_input_unchanged(
    stored_fingerprint: str, fingerprint: str, settings: BuildSettings, progress: ProgressCallback
) -> bool:
    """Compare the fingerprints. A model that the stored build lacked is a change once it loads."""
    if stored_fingerprint != fingerprint + policy.NO_MODEL_SUFFIX:
        return stored_fingerprint == fingerprint
    try:
        load_embedding_model(settings.embedding_model, progress)
    except InputError:
        return True
    return False


def _get_file_signatures(path: Path) -> list[tuple[int, int]]:
    """Return the size and modification time of the file `path`, or of each file in it."""
    try:
        paths = sorted(path.iterdir()) if path.is_dir() else [path]
        return [(stat.st_size, stat.st_mtime_ns) for stat in map(Path.stat, paths)]
    except OSError:
        return []
