"""The problems that the status reports, each with a remedy."""

from collections.abc import Iterator

from ckan.plugins import toolkit as tk

from .. import snapshot
from ..adapters.database import begin_transaction
from ..core.autotag.coverage import MIN_TAGGED_FRACTION
from ..core.errors import InputError
from ..core.messages import N_
from ..model import backlog
from .types.builds import BuildSummary, Problem

#: A build with fewer tags than this and no links has nothing to browse.
MIN_TAG_COUNT = 10

#: The message and the remedy of each problem code, as templates.
_TEMPLATES = {
    "not_migrated": (
        "{cause}",
        N_("Run “ckan db upgrade -p taghierarchy”. The first build then starts by itself."),
    ),
    "database_locked": ("{cause}", N_("Wait for that session's transaction to end, or end it.")),
    "no_redis": (
        N_("Redis cannot be reached, so no build can be queued."),
        N_("Start Redis. Builds then resume by themselves."),
    ),
    "no_worker": (
        N_("No worker is running, so the hierarchy is not being updated."),
        N_("Start one with “ckan jobs worker {queue}”."),
    ),
    "too_few_tags": (
        N_("The public datasets have too few tags to learn a hierarchy from."),
        N_("Add tags to datasets. Visitors see CKAN's usual pages until then."),
    ),
    "low_coverage": (
        N_("Only {fraction} of the public datasets have tags, so the facet misses most of them."),
        N_("Approve a vocabulary, then add the proposed tags on the “Needs tags” page."),
    ),
    "backlog_not_migrated": (
        N_("The “Needs tags” page needs a database migration. The hierarchy works without it."),
        N_("Run “ckan db upgrade -p taghierarchy”."),
    ),
    "load_failed": (
        N_("The latest build and rules cannot be loaded ({cause})."),
        N_("Loading is retried. If it keeps failing, see the web log, and undo the latest rule."),
    ),
    "embedding_model_unavailable": (
        N_("The last build ran without the embedding model, so new tags have no topic. {cause}"),
        N_(
            "Check the option embedding_model, or run “taghierarchy download-model” on the"
            " worker's host. The worker tries again every 30 minutes."
        ),
    ),
    "rule_skipped": (
        N_("A rule is not applied: {cause}."),
        N_("Undo that rule on the Rules page, and add a simpler one."),
    ),
}


def make_problem(code: str, cause: InputError | None = None, **fields: str) -> Problem:
    """Return the translated problem `code`, with `cause` and `fields` substituted."""
    if cause:
        fields["cause"] = cause.format_message(tk._)
    message, remedy = (tk._(template).format(**fields) for template in _TEMPLATES[code])
    return {"code": code, "message": message, "remedy": remedy}


def iter_snapshot_problems(
    current: snapshot.Snapshot, summary: BuildSummary | None
) -> Iterator[Problem]:
    """Yield the problems of loading `current` and of its content."""
    if error := snapshot.get_load_error():
        yield make_problem("load_failed", error)
    for warning in current.stored.build.warnings:
        yield make_problem(warning.code, InputError("{text}", text=warning.cause))
    for skipped_rule in current.hierarchy.skipped_rules:
        yield make_problem("rule_skipped", skipped_rule.error)
    if summary and summary["tags"] < MIN_TAG_COUNT and not summary["links"]:
        yield make_problem("too_few_tags")
    if summary and summary["tagged_datasets"] < MIN_TAGGED_FRACTION * summary["datasets"]:
        fraction = summary["tagged_datasets"] / summary["datasets"]
        yield make_problem("low_coverage", fraction=f"{fraction:.0%}")
    yield from iter_migration_problems()


def iter_migration_problems() -> Iterator[Problem]:
    """Yield a problem if the site has the hierarchy's tables but not the backlog's."""
    with begin_transaction() as db:
        is_migrated = backlog.is_migrated(db)
    if not is_migrated:
        yield make_problem("backlog_not_migrated")
