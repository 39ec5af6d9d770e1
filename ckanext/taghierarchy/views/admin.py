"""The tab of sysadmins and curators."""

from http import HTTPStatus
from typing import Any

from ckan.plugins import toolkit as tk
from flask import Blueprint, Response, current_app, session

from ..core.hierarchy.rules import RULE_KINDS
from ..core.io.backup import BACKUP_EXTENSION
from ..core.io.files import ENCODINGS, MAX_MEGABYTES
from ..core.io.readers import EXTENSIONS
from ..core.io.readers.languages import get_primary_language
from ..logic.action import ADMIN_ACTIONS, BACKLOG_ACTIONS
from ..logic.action.editor import EDIT_BATCH_PREFIX
from . import backlog
from .base import (
    call_action,
    call_action_or_abort,
    format_validation_error,
    get_request_values,
    make_download_response,
)

#: The endpoints that are closed to curators.
SYSADMIN_VIEWS = ("rebuild", "exchange", "export_rules")
HISTORY_PAGE_SIZE = 10

blueprint = Blueprint("taghierarchy_admin", __name__, url_prefix="/ckan-admin/tag-hierarchy")


@blueprint.before_request
def require_curator() -> None:
    if not tk.h.check_access("taghierarchy_tree_list"):
        tk.abort(HTTPStatus.FORBIDDEN, tk._("Only curators can edit the tag hierarchy"))
    is_restricted = tk.request.endpoint in (f"{blueprint.name}.{name}" for name in SYSADMIN_VIEWS)
    if is_restricted and not tk.h.check_access("taghierarchy_status"):
        tk.abort(HTTPStatus.FORBIDDEN, tk._("Only sysadmins can manage the tag hierarchy"))


@blueprint.before_app_request
def require_csrf_token() -> None:
    """Check the CSRF token of the plugin's forms, and of non-public actions called by cookie.

    Before 2.12 CKAN exempts extensions' forms by default. Every version exempts the whole action
    API, for logged-in browsers too, once one client has called it with an API token.
    """
    request = tk.request
    if request.method != "POST" or not current_app.config["WTF_CSRF_ENABLED"]:
        return
    is_protected = (request.view_args or {}).get(
        "logic_function"
    ) in ADMIN_ACTIONS | BACKLOG_ACTIONS
    is_form = request.blueprint in (blueprint.name, backlog.blueprint.name)
    if is_form or (is_protected and _is_cookie_authenticated()):
        current_app.extensions["csrf"].protect()


@blueprint.route("", endpoint="status", strict_slashes=False)
def show_status() -> Response | str:
    if not tk.h.check_access("taghierarchy_status"):
        return tk.redirect_to("taghierarchy_admin.tree")
    return _render_section("status", status=call_action_or_abort("status"))


@blueprint.route("/rebuild", endpoint="rebuild", methods=["POST"])
def request_rebuild() -> Response:
    _call_action_or_flash("rebuild")
    return tk.redirect_to("taghierarchy_admin.status")


@blueprint.route("/tree", endpoint="tree")
def show_tree() -> str:
    return _render_section("tree", query=tk.request.args.get("q", ""))


@blueprint.route("/tree", methods=["POST"])
def apply_edit() -> Any:
    values = get_request_values("operation", "target", "include_related")
    data = {**values, "concepts": tk.request.form.getlist("concepts")}
    if _accepts_json():
        return _call_action_as_json("edit", **data)
    if result := _call_action_or_flash("edit", **data):
        tk.h.flash_success(result["effect"])
    return tk.redirect_to("taghierarchy_admin.tree")


@blueprint.route("/tree/concepts")
def list_concepts() -> Any:
    values = get_request_values("parent", "q", "unplaced", "limit", "offset")
    return _call_action_as_json("tree_list", **values)


@blueprint.route("/tree/history")
def list_history() -> Any:
    values = get_request_values("offset")
    return _call_action_as_json("history_list", limit=HISTORY_PAGE_SIZE, **values)


@blueprint.route("/review/samples")
def show_samples() -> str:
    """Return links to a few public datasets of a concept, for assets/review.js."""
    values = get_request_values("name")
    concept = call_action_or_abort("concept_show", include_datasets=True, limit=1, **values)
    return tk.render("taghierarchy/admin/samples.html", {"concept": concept})


@blueprint.route("/review", endpoint="review")
def show_review() -> str:
    review = call_action_or_abort("review_list", **get_request_values("offset"))
    return _render_section("review", review=review)


@blueprint.route("/rules", endpoint="rules")
def list_rules(preview: dict[str, Any] | None = None) -> str:
    filters = get_request_values("q", "batch", "offset")
    return _render_section(
        "rules",
        listing=call_action_or_abort("rule_list", **filters),
        filters=filters,
        form_values=get_request_values("kind", "subject", "object"),
        kinds=RULE_KINDS,
        preview=preview,
        edit_prefix=EDIT_BATCH_PREFIX,
    )


@blueprint.route("/rules", methods=["POST"])
def create_rule() -> Any:
    form_values = get_request_values("kind", "subject", "object")
    if _accepts_json():
        return _call_action_as_json("rule_create", **form_values)
    is_preview = form_values.get("kind") == "exclude_pattern" and "confirmed" not in tk.request.form
    if not (rule := _call_action_or_flash("rule_create", preview=is_preview, **form_values)):
        return _redirect_to_origin(**form_values)
    if is_preview:
        return list_rules(preview=rule)
    has_effect = any(summary["count"] for summary in rule["changes"].values())
    tk.h.flash_success(tk._("Rule added: {rule}").format(rule=rule["text"]))
    (tk.h.flash_success if has_effect else tk.h.flash_notice)(rule["effect"])
    return _redirect_to_origin()


@blueprint.route("/rules/delete", methods=["POST"])
def delete_rule() -> Any:
    if _accepts_json():
        return _call_action_as_json("rule_delete", **get_request_values("id", "batch"))
    if result := _call_action_or_flash("rule_delete", **get_request_values("id", "batch")):
        message = tk.ungettext("{count} rule undone", "{count} rules undone", result["deleted"])
        tk.h.flash_success(message.format(count=result["deleted"]))
    return _redirect_to_origin()


@blueprint.route("/rules/export")
def export_rules() -> Response:
    return make_download_response(call_action_or_abort("rule_export"))


@blueprint.route("/exchange", endpoint="exchange", methods=["GET", "POST"])
def show_exchange() -> str:
    return _render_section(
        "exchange",
        encodings=ENCODINGS,
        extensions=(*EXTENSIONS, BACKUP_EXTENSION),
        languages=_get_language_names(),
        max_megabytes=MAX_MEGABYTES,
        **(_import_upload() if tk.request.method == "POST" else {}),
    )


def _import_upload() -> dict[str, Any]:
    """Import or preview the request's file, and return the template variables of the outcome."""
    options = get_request_values("encoding", "language", "preview", "create_parents")
    upload = tk.request.files.get("upload")
    try:
        result = call_action("rule_import", upload=upload, all_examples=True, **options)
    except tk.ValidationError as error:
        return {"error": format_validation_error(error)}
    return {"result": result, "is_preview": "preview" in options}


def _get_language_names() -> dict[str, str]:
    """Return the native name of each language that the site offers, by its primary subtag."""
    locales = tk.h.get_available_locales()
    names = {get_primary_language(locale.language): locale.language_name for locale in locales}
    return {code: name or code for code, name in sorted(names.items())}


def _is_cookie_authenticated() -> bool:
    return "_user_id" in session and tk.config["apitoken_header_name"] not in tk.request.headers


def _accepts_json() -> bool:
    return tk.request.accept_mimetypes.best == "application/json"


def _render_section(name: str, **variables: Any) -> str:
    return tk.render(f"taghierarchy/admin/{name}.html", {"section": name, **variables})


def _call_action_or_flash(action: str, **data: Any) -> Any:
    """Return the reply of `action`, or flash its error for the next page and return None."""
    try:
        return call_action(action, **data)
    except tk.ValidationError as error:
        tk.h.flash_error(format_validation_error(error))
    except tk.ObjectNotFound as error:
        tk.h.flash_error(error.message)
    return None


def _call_action_as_json(action: str, **data: Any) -> tuple[dict[str, Any], int]:
    """Return the reply of `action` or its error, with a status code, for the pages' scripts."""
    try:
        return call_action(action, **data), HTTPStatus.OK
    except tk.ValidationError as error:
        return {"error": format_validation_error(error)}, HTTPStatus.CONFLICT
    except tk.ObjectNotFound as error:
        return {"error": error.message}, HTTPStatus.NOT_FOUND


def _redirect_to_origin(**rejected_values: str) -> Response:
    """Redirect to the page of the form: the review list, a concept, or the rules."""
    form = tk.request.form
    if form.get("from_review"):
        return tk.redirect_to("taghierarchy_admin.review")
    # Excluding a tag may remove the concept's page.
    was_excluded = form.get("kind") == "exclude" and not rejected_values
    if form.get("from_concept") and not was_excluded:
        return tk.redirect_to("taghierarchy.concept", name=form["from_concept"])
    return tk.redirect_to("taghierarchy_admin.rules", **rejected_values)
