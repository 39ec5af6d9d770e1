"""Progress reporting for long-running work."""

from typing import Protocol


class ProgressCallback(Protocol):
    """Receives the current `stage`, with `done` of `total` items if `total` is not 0."""

    def __call__(self, stage: str, done: int = 0, total: int = 0) -> None: ...


def ignore_progress(stage: str, done: int = 0, total: int = 0) -> None:
    """Discard a progress report."""
