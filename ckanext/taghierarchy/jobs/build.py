"""The build job. It imports the learning code, so a web process never imports this module."""

import logging
import time
from functools import partial
from pathlib import Path

from sqlalchemy.engine import Connection

from .. import config, snapshot
from ..adapters import public_datasets
from ..adapters.database import begin_transaction
from ..core import pipeline
from ..core.corpus.dataset import Dataset
from ..core.hierarchy.assemble import assemble_hierarchy
from ..core.hierarchy.build import Build
from ..core.hierarchy.diff import ItemSummary, diff_hierarchies
from ..core.messages import N_
from ..core.progress import ProgressCallback, ignore_progress
from ..core.suggest.training import train_suggester
from ..model import builds, state
from ..model.builds import BuildOutput
from ..model.state import AdvisoryLock, Progress, State
from . import policy, schedule
from .fingerprint import compute_input_fingerprint, is_input_unchanged

log = logging.getLogger(__name__)

# The job's own timeout bounds its waits for locks.
_begin_transaction = partial(begin_transaction, lock_timeout=0)


def build_if_due(listener: ProgressCallback = ignore_progress) -> bool:
    """Run a build, unless none is due or another is running. Return whether this call ran it."""
    with _begin_transaction() as lock_holder:
        if not state.try_acquire_lock(lock_holder, AdvisoryLock.BUILD):
            return False
        if not (start := _claim_build()):
            return False
        try:
            _run_build(start, partial(_report_progress, listener))
        except Exception as error:
            _record_build_failure(start, error)
            raise
    schedule.try_enqueue_build()
    return True


def _claim_build() -> State | None:
    """Mark a due build as started, and return the state before that."""
    with _begin_transaction() as db:
        start = state.read_state(db, for_update=True)
        if not policy.is_build_due(start, builds.read_fingerprint(db)):
            return None
        # `changed` is cleared before the datasets are read, so that a later edit sets it again.
        state.update_state(db, changed=False, forced=False, job_id=None, started_at=start.now)
        return start


def _report_progress(listener: ProgressCallback, stage: str, done: int = 0, total: int = 0) -> None:
    listener(stage, done, total)
    with _begin_transaction() as db:
        state.update_state(db, progress=Progress(stage=stage, done=done, total=total))


def _run_build(start: State, progress: ProgressCallback) -> None:
    start_time = time.monotonic()
    progress(N_("Reading datasets"))
    datasets, settings = public_datasets.read_datasets(), get_settings()
    fingerprint = compute_input_fingerprint(datasets, settings)
    with _begin_transaction() as db:
        stored_fingerprint = builds.read_fingerprint(db)
    if not start.forced and is_input_unchanged(stored_fingerprint, fingerprint, settings, progress):
        with _begin_transaction() as db:
            _finish_build(db, start)
        log.info("Skipped the build: the input of %d datasets is unchanged", len(datasets))
        return
    build, output = _compute_build(datasets, settings, progress)
    if any(warning.code == pipeline.MODEL_UNAVAILABLE for warning in build.warnings):
        fingerprint += policy.NO_MODEL_SUFFIX
    seconds = time.monotonic() - start_time
    with _begin_transaction() as db:
        build_id = builds.publish_build(db, output, fingerprint, seconds)
        _finish_build(db, start)
    _log_build(build_id, build, seconds)


def _log_build(build_id: str, build: Build, seconds: float) -> None:
    for warning in build.warnings:
        log.warning("Build %s is degraded: %s", build_id, warning.cause)
    log.info(
        "Finished build %s in %.1f s: method=%s datasets=%d tags=%d scored_links=%d topics=%d",
        *(build_id, seconds, build.method, build.dataset_count, len(build.tags)),
        *(len(build.relations.links), len(build.relations.topics)),
    )


def _finish_build(db: Connection, start: State) -> None:
    now = state.read_state(db).now
    not_before = policy.compute_cooldown_end(start, now)
    state.update_state(
        db, started_at=None, progress=None, error=None, checked_at=now, not_before=not_before
    )


def _record_build_failure(start: State, error: Exception) -> None:
    with _begin_transaction() as db:
        duration = state.read_state(db).now - start.now
        log.error("The build failed after %.1f s: %s", duration.total_seconds(), error)
        schedule.record_failure(db, error, duration)


def get_settings() -> pipeline.BuildSettings:
    options = config.get_build_options()
    return pipeline.BuildSettings(
        method=options.method,
        alpha=options.alpha,
        beta=options.beta,
        vectors=Path(options.vectors) if options.vectors else None,
        exclude=options.exclude,
        topics=options.topics,
        embedding_model=options.embedding_model,
    )


def _compute_build(
    datasets: list[Dataset], settings: pipeline.BuildSettings, progress: ProgressCallback
) -> tuple[Build, BuildOutput]:
    corpus = pipeline.make_corpus(datasets, settings)
    current = snapshot.get_snapshot()
    build = pipeline.run_pipeline(corpus, settings, progress, previous=current.stored.build)
    progress(N_("Learning to suggest tags"))
    suggester = train_suggester(corpus, assemble_hierarchy(build))
    progress(N_("Saving"))
    changes = _diff_builds(current, build) if current.stored.row else None
    return build, BuildOutput(build.to_bytes(), suggester.to_bytes(), changes)


def _diff_builds(current: snapshot.Snapshot, build: Build) -> dict[str, ItemSummary]:
    """Return the changes that `build` makes to the hierarchy of `current`, under its rules."""
    hierarchy = assemble_hierarchy(build, current.rules, config.get_min_confidence())
    return diff_hierarchies(current.hierarchy, hierarchy)
