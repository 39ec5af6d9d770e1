"""CKAN's job queue, through a Redis connection that has timeouts. CKAN's own has none."""

from functools import cache

from ckan.lib.jobs import add_queue_name_prefix
from ckan.plugins import toolkit as tk
from redis import Redis
from rq import Queue, worker_registration
from rq.utils import as_text

from .. import config

#: Seconds to wait for Redis to connect or to reply.
REDIS_TIMEOUT = 2
#: Seconds for which Redis keeps a failed job. RQ's default is a year.
FAILURE_TTL = 24 * 3600


def enqueue_job(function_path: str, job_id: str, title: str, timeout: int) -> None:
    """Enqueue a call of `function_path`, which the worker aborts after `timeout` seconds."""
    _get_queue().enqueue_call(
        function_path,
        job_id=job_id,
        meta={"title": title},
        timeout=timeout,
        failure_ttl=FAILURE_TTL,
    )


def is_job_queued(job_id: str | None) -> bool:
    """Return whether `job_id` is in the queue. Redis may have been flushed since it was added."""
    return job_id is not None and job_id in _get_queue().job_ids


def has_job_failed(job_id: str | None) -> bool:
    job = _get_queue().fetch_job(job_id) if job_id else None
    return job is not None and job.is_failed


def get_worker_states() -> list[str]:
    """Return the state of each worker on the queue, such as "idle" or "busy"."""
    queue = _get_queue()
    # `Worker.all` would raise the socket timeout of the connection pool to several minutes.
    states = (queue.connection.hget(key, "state") for key in worker_registration.get_keys(queue))
    return [as_text(state) for state in states if state]


def _get_queue() -> Queue:
    name = add_queue_name_prefix(config.get_queue_name())
    return Queue(name, connection=_get_redis(tk.config["ckan.redis.url"]))


@cache
def _get_redis(url: str) -> Redis:
    return Redis.from_url(url, socket_timeout=REDIS_TIMEOUT, socket_connect_timeout=REDIS_TIMEOUT)
