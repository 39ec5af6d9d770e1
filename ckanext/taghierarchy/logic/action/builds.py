"""Actions that report the build status and request a build."""

from copy import deepcopy

from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict
from redis import RedisError

from ... import config, snapshot
from ...adapters import job_queue, public_datasets
from ...adapters.database import LockTimeoutError, NotMigratedError, begin_transaction
from ...core.autotag.coverage import count_tagged_datasets
from ...core.hierarchy.concepts import Hierarchy
from ...jobs import schedule
from ...model import state
from ...model.builds import BuildRow
from ...model.state import Progress, State
from ..problems import iter_snapshot_problems, make_problem
from ..types.builds import BuildError, BuildState, BuildSummary, Problem, Status, TopicSummary
from .base import define_action

#: By locale.
_SUMMARIES = snapshot.CacheRegion[str, BuildSummary](max_size=8)


@tk.side_effect_free
@define_action()
def taghierarchy_status(context: Context, data: DataDict) -> Status:
    """Report the current build, the running one, the last error and any problems.

    :returns: ``state`` (``current``, ``waiting``, ``queued``, ``building`` or ``unavailable``);
        ``build``, ``progress``, ``error`` and ``checked``, each of which may be null; and
        ``problems``, each with a ``code``, a ``message`` and a ``remedy``
    """
    try:
        return _get_status()
    except NotMigratedError as error:
        return _make_unavailable_status(make_problem("not_migrated", error))
    except LockTimeoutError as error:
        return _make_unavailable_status(make_problem("database_locked", error))


@define_action()
def taghierarchy_rebuild(context: Context, data: DataDict) -> Status:
    """Queue a build now, even if nothing has changed.

    :returns: the reply of ``taghierarchy_status``
    """
    schedule.force_build()
    return tk.get_action("taghierarchy_status")(context, {})


def _get_status() -> Status:
    is_queued, queue_problems = _check_queue()
    # A build publishes and leaves the "building" state together, so the state is read first.
    row = _read_state()
    current = snapshot.get_snapshot()
    summary = _get_build_summary(current)
    return {
        "state": _get_build_state(row, is_queued),
        "build": summary,
        "progress": _translate_progress(row.progress) if row.progress else None,
        "error": _describe_error(row),
        "checked": row.checked_at.isoformat() if row.checked_at else None,
        "problems": [*queue_problems, *iter_snapshot_problems(current, summary)],
    }


def _make_unavailable_status(problem: Problem) -> Status:
    return Status(
        state="unavailable", build=None, progress=None, error=None, checked=None, problems=[problem]
    )


def _read_state() -> State:
    with begin_transaction() as db:
        return state.read_state(db)


def _check_queue() -> tuple[bool, list[Problem]]:
    """Run the scheduler. Return whether a job is queued, and the problems of Redis and workers."""
    try:
        schedule.enqueue_build_if_due()
        row = _read_state()
        is_queued = job_queue.is_job_queued(row.job_id)
        if row.started_at or schedule.has_worker(row, is_queued):
            return is_queued, []
        return is_queued, [make_problem("no_worker", queue=config.get_queue_name())]
    except RedisError:
        return False, [make_problem("no_redis")]


def _get_build_state(row: State, is_queued: bool) -> BuildState:
    if row.started_at:
        return "building"
    if is_queued:
        return "queued"
    return "waiting" if row.changed or row.forced else "current"


def _translate_progress(progress: Progress) -> Progress:
    stage = progress["stage"]
    return {"stage": tk._(stage), "done": progress["done"], "total": progress["total"]}


def _describe_error(row: State) -> BuildError | None:
    if not row.error:
        return None
    retry_time = None if row.forced or row.started_at else row.not_before
    return {
        "message": state.restore_error(row.error).format_message(tk._),
        "time": row.error["time"],
        "retry_time": retry_time.isoformat() if retry_time and retry_time > row.now else None,
    }


def _get_build_summary(current: snapshot.Snapshot) -> BuildSummary | None:
    if not (row := current.stored.row):
        return None
    locale = public_datasets.get_locale()
    return deepcopy(
        current.cache.get_or_compute(
            _SUMMARIES, locale, lambda: _summarize_build(row, current.hierarchy, locale)
        )
    )


def _summarize_build(row: BuildRow, hierarchy: Hierarchy, locale: str) -> BuildSummary:
    build = hierarchy.build
    linked_concepts = [concept for concept in hierarchy.concepts if hierarchy.is_linked(concept)]
    covered_rows = build.get_rows(tag for concept in linked_concepts for tag in concept.tags)
    topic_tags = {tag for topic in hierarchy.topics for tag in hierarchy.get_branch_tags(topic)}
    return {
        "id": row.id,
        "time": row.created.isoformat(),
        "seconds": round(row.seconds, 1),
        "method": build.method,
        "datasets": build.dataset_count,
        "tags": len(build.tags),
        "concepts": len(hierarchy.concepts),
        "links": len(hierarchy.get_links()),
        "depth": hierarchy.depth,
        "linked_concepts": len(linked_concepts),
        "covered_datasets": len(covered_rows),
        "topics": _summarize_topics(hierarchy, locale),
        "datasets_in_topics": len(build.get_rows(topic_tags)),
        "tagged_datasets": count_tagged_datasets(build),
        "doubtful": len(hierarchy.pending_links) + len(hierarchy.pending_merges),
        "changes": row.changes,
    }


def _summarize_topics(hierarchy: Hierarchy, locale: str) -> list[TopicSummary]:
    return [
        {
            "id": concept.topic.id,
            "name": concept.get_local_name(locale),
            "datasets": hierarchy.branch_sizes[concept],
            "concepts": len(hierarchy.get_descendants(concept)),
        }
        for concept in hierarchy.topics
        if concept.topic
    ]
