"""When a build is due, how long it may take, and the delays after a success or a failure."""

import json
from datetime import datetime, timedelta
from importlib.metadata import version
from pathlib import Path

from ckan.plugins import toolkit as tk

from .. import config
from ..core.hierarchy.build import BUILD_FORMAT
from ..model.state import State

#: A job runs at least this often, to detect changes that no listener reported (plain SQL).
MAX_CHECK_AGE = timedelta(days=1)
#: Appended to the fingerprint of a build for which the embedding model was unavailable.
NO_MODEL_SUFFIX = "+no-model"
#: After such a build, a job tries to load the model this often.
MODEL_RETRY_INTERVAL = timedelta(minutes=30)
#: Consecutive builds occupy the worker for at most one part in this many.
COOLDOWN_FACTOR = 8
#: The time that CKAN's worker spends on any job before it calls the job's function.
JOB_STARTUP_TIME = timedelta(seconds=1)
#: The retry delay doubles with each consecutive failure, between these bounds.
MIN_RETRY_DELAY = timedelta(seconds=30)
MAX_RETRY_DELAY = timedelta(hours=1)
#: The retry delay is also at least this multiple of the failed build's duration.
RETRY_DURATION_FACTOR = 4

#: The terms of the job timeout, in seconds. Each is many times the need of a slow machine.
BASE_JOB_TIMEOUT = 900
TIMEOUT_PER_DATASET = {"auto": 0.01, "paper": 0.05}
TIMEOUT_PER_VECTOR_BYTE = 0.5e-6
#: Enough to download the default model at 150 kB/s. Only the worker knows if it is cached.
MODEL_DOWNLOAD_TIMEOUT = 3600
#: The size in bytes assumed for a vectors file that is only on the worker's host.
ASSUMED_VECTORS_SIZE = 15 * 10**9

_PACKAGE_VERSION = version("ckanext-taghierarchy")


def get_options_fingerprint() -> str:
    """Return a string that changes whenever the same datasets could give a different build."""
    return json.dumps([BUILD_FORMAT, _PACKAGE_VERSION, config.get_build_options()])


def is_build_due(state: State, stored_fingerprint: str) -> bool:
    """Return whether a job should run now. `stored_fingerprint` is that of the newest build."""
    lacks_model = stored_fingerprint.endswith(NO_MODEL_SUFFIX)
    max_age = MODEL_RETRY_INTERVAL if lacks_model else MAX_CHECK_AGE
    is_check_due = not state.checked_at or state.now - state.checked_at > max_age
    is_delay_over = not state.not_before or state.not_before <= state.now
    return state.forced or ((state.changed or is_check_due) and is_delay_over)


def compute_cooldown_end(start: State, end_time: datetime) -> datetime:
    """Return `not_before` after a build that ran from the state `start` until `end_time`.

    Each build advances it by `COOLDOWN_FACTOR * (duration + JOB_STARTUP_TIME)`. After an idle
    period the result is still in the past, so one follow-up build starts immediately.
    """
    if start.forced or not start.not_before:
        return start.now
    cooldown = COOLDOWN_FACTOR * (end_time - start.now + JOB_STARTUP_TIME)
    return max(start.now, start.not_before + cooldown)


def compute_retry_delay(failure_count: int, duration: timedelta) -> timedelta:
    """Return the exponential back-off after `failure_count` failures, the last of `duration`."""
    factor = min(2 ** (failure_count - 1), MAX_RETRY_DELAY / MIN_RETRY_DELAY)
    return min(max(factor * MIN_RETRY_DELAY, RETRY_DURATION_FACTOR * duration), MAX_RETRY_DELAY)


def compute_job_timeout(dataset_count: int) -> int:
    """Return the seconds after which the worker aborts a build of `dataset_count` datasets."""
    options = config.get_build_options()
    timeout = BASE_JOB_TIMEOUT + dataset_count * TIMEOUT_PER_DATASET[options.method]
    if options.vectors:
        timeout += _get_vectors_size(Path(options.vectors)) * TIMEOUT_PER_VECTOR_BYTE
    if options.embedding_model != "none" and not Path(options.embedding_model).is_absolute():
        timeout += MODEL_DOWNLOAD_TIMEOUT
    return max(tk.config["ckan.jobs.timeout"], round(timeout))


def _get_vectors_size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return ASSUMED_VECTORS_SIZE
