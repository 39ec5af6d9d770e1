"""Requesting a background task, and reporting its status."""

from ckan.plugins import toolkit as tk
from redis import RedisError

from .. import config
from ..adapters import job_queue
from ..adapters.database import begin_transaction
from ..jobs import tasks as task_jobs
from ..model import state, tasks
from ..model.tasks import Task
from .problems import make_problem
from .types.backlog import TaskStatus
from .types.builds import Problem


def request_task(task: Task) -> list[Problem]:
    """Enqueue `task` if it is due, and return the problems that keep it from running."""
    try:
        task_jobs.enqueue_task_if_due(task)
        if job_queue.get_worker_states():
            return []
    except RedisError:
        return [make_problem("no_redis")]
    return [make_problem("no_worker", queue=config.get_queue_name())]


def refresh_task(task: Task) -> TaskStatus:
    """Enqueue the scan or the vocabulary's job if its result is outdated, and return its status."""
    with begin_transaction() as db:
        row, is_due = tasks.read_task(db, task), task_jobs.is_task_due(db, task)
        has_build = is_due or task_jobs.read_input_version(db, task) is not None
    status = TaskStatus(state="current", done=0, total=0, error=None, problems=[])
    if row.error:
        status["state"] = "failed"
        status["error"] = state.restore_error(row.error).format_message(tk._)
    if is_due or not has_build:
        status["state"] = "updating" if is_due else "no_build"
        status["problems"] = request_task(task)
    if row.checkpoint:
        status["done"], status["total"] = row.checkpoint["done"], row.checkpoint["total"]
    return status
