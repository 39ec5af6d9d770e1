"""The suggestions under the dataset form's tag field."""

from ckan.plugins import toolkit as tk
from flask import Blueprint

from .. import config
from ..logic.action.suggest import DRAFT_PARAMETERS
from .base import call_action_or_abort, get_request_values

#: The number of narrower tags that "Show more" adds.
NARROWER_PAGE_SIZE = 30

blueprint = Blueprint("taghierarchy_form", __name__)


# POST, because a description does not fit in a URL. The request has no side effects.
@blueprint.route("/tag-hierarchy/suggestions", endpoint="suggestions", methods=["POST"])
def render_suggestions() -> str:
    if not config.is_suggestions_enabled():
        tk.abort(404)
    # An empty field is passed on, so that the saved dataset's value does not replace it.
    draft = {name: tk.request.values.get(name, "") for name in DRAFT_PARAMETERS}
    options = get_request_values("id", "type", "focus", "offset")
    page_size = {"limit": NARROWER_PAGE_SIZE} if "offset" in options else {}
    groups = call_action_or_abort("suggest", **draft, **options, **page_size)
    return tk.render("taghierarchy/form/suggestions.html", {"groups": groups})
