"""The "Needs tags" pages: in the sysadmin's tab, and on an organization's page."""

from collections.abc import Callable
from typing import Any

from ckan.plugins import toolkit as tk
from flask import Blueprint, Response

from ..logic.problems import iter_migration_problems
from .base import call_action, call_action_or_abort, format_validation_error, get_request_values

blueprint = Blueprint("taghierarchy_backlog", __name__)

_ADMIN_PREFIX = "/ckan-admin/tag-hierarchy"
#: The prefix of the checkboxes' names, before the dataset's id.
_TAGS_FIELD = "tags:"


def _route_in_both_scopes(path: str, method: str = "GET") -> Callable[[Any], Any]:
    """Register a view under the sysadmin's tab, and with an `id` under an organization."""

    def decorate(view: Any) -> Any:
        for prefix in (f"{_ADMIN_PREFIX}/needs-tags", "/organization/needs-tags/<id>"):
            blueprint.add_url_rule(prefix + path, view_func=view, methods=[method])
        return view

    return decorate


@_route_in_both_scopes("")
def list_datasets(id: str | None = None) -> str:
    _check_scope(id)
    filters = _get_filters(id)
    result = call_action_or_abort("backlog_list", **filters, **get_request_values("offset"))
    batch_id = tk.request.args.get("batch")
    batch = call_action_or_abort("batch_show", id=batch_id, limit=0) if batch_id else None
    return _render("datasets", id, applied_batch=batch, filters=_get_url_filters(id), result=result)


@_route_in_both_scopes("", "POST")
def apply_tags(id: str | None = None) -> Response:
    """Apply to all that match, to the dataset whose button was pressed, or to the whole page."""
    _check_scope(id)
    form = tk.request.form
    if "all" in form:
        result = _try_action("backlog_apply", all=True, **_get_filters(id))
    else:
        fields = [_TAGS_FIELD + form["only"]] if "only" in form else form
        datasets = {
            field.removeprefix(_TAGS_FIELD): form.getlist(field)
            for field in fields
            if field.startswith(_TAGS_FIELD)
        }
        result = _try_action("backlog_apply", datasets=datasets)
    batch = result and result["batch"]
    if batch and ("all" in form or batch["counts"].keys() - {"applied", "unchanged"}):
        return _redirect("show_batch", id=id, batch_id=batch["id"])
    if result and not batch:
        tk.h.flash_notice(tk._("No tag was selected, so nothing was changed."))
    position = get_request_values("offset", "row") | ({"batch": batch["id"]} if batch else {})
    return _redirect("list_datasets", id=id, **_get_url_filters(id), **position)


@_route_in_both_scopes("/batches")
def list_batches(id: str | None = None) -> str:
    _check_scope(id)
    result = call_action_or_abort("batch_list", **get_request_values("offset"))
    return _render("batches", id, result=result)


@_route_in_both_scopes("/batches/<batch_id>")
def show_batch(batch_id: str, id: str | None = None) -> str:
    _check_scope(id)
    result = call_action_or_abort("batch_show", id=batch_id, **get_request_values("offset"))
    return _render("batch", id, result=result)


@_route_in_both_scopes("/batches/<batch_id>/<any(cancel, undo):operation>", "POST")
def change_batch(batch_id: str, operation: str, id: str | None = None) -> Response:
    _check_scope(id)
    _try_action(f"batch_{operation}", id=batch_id)
    return _redirect("show_batch", id=id, batch_id=batch_id)


@blueprint.route(f"{_ADMIN_PREFIX}/needs-tags/coverage")
def show_coverage() -> str:
    result = call_action_or_abort("backlog_coverage", **get_request_values("offset"))
    return _render("coverage", None, result=result)


@blueprint.route(f"{_ADMIN_PREFIX}/vocabulary")
def list_terms() -> str:
    filters = get_request_values("state", "q")
    result = call_action_or_abort("term_list", **filters, **get_request_values("offset"))
    return _render("vocabulary", None, filters=filters, result=result)


@blueprint.route(f"{_ADMIN_PREFIX}/vocabulary", methods=["POST"])
def update_terms() -> Response:
    form = tk.request.form
    selection = (
        {"all": True, **get_request_values("q")}
        if "all" in form
        else {"names": form.getlist("names")}
    )
    decision = form.get("decision", "approved")
    if result := _try_action("term_update", state=decision, **selection):
        message = (
            tk._("Terms approved: {count:,}")
            if decision == "approved"
            else tk._("Terms rejected: {count:,}")
        )
        tk.h.flash_success(message.format(**result))
    return _redirect("list_terms", **get_request_values("state", "q", "offset"))


def _check_scope(organization: str | None) -> None:
    if not tk.h.check_access("taghierarchy_backlog_list", {"organization": organization}):
        tk.abort(403, tk._("Not authorized to see this page"))
    for problem in iter_migration_problems():
        tk.abort(503, f"{problem['message']} {problem['remedy']}")


def _get_url_filters(organization: str | None) -> dict[str, str]:
    return get_request_values("tag") if organization else get_request_values("organization", "tag")


def _get_filters(organization: str | None) -> dict[str, str]:
    return _get_url_filters(organization) | ({"organization": organization} if organization else {})


def _try_action(action: str, **data: Any) -> Any:
    """Call `action`. If it refuses the input, flash the cause and return None."""
    try:
        return call_action(action, **data)
    except tk.ValidationError as error:
        tk.h.flash_error(format_validation_error(error))
    except tk.ObjectNotFound as error:
        tk.abort(404, error.message)
    except tk.NotAuthorized:
        tk.abort(403, tk._("Not authorized to see this page"))
    return None


def _redirect(view: str, **parameters: Any) -> Response:
    return tk.redirect_to(f"{blueprint.name}.{view}", **parameters)


def _render(name: str, organization: str | None, **page: Any) -> str:
    if organization:
        try:
            group = tk.get_action("organization_show")(
                {}, {"id": organization, "include_users": False}
            )
        except tk.ObjectNotFound:
            return tk.abort(404, tk._("Organization not found"))
        page |= {"group_dict": group, "group_type": group["type"]}
    section = "vocabulary" if name == "vocabulary" else "backlog"
    page |= {"section": section, "page_name": name, "scope_id": organization}
    return tk.render(f"taghierarchy/backlog/{name}.html", page)
