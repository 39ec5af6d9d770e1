"""Auth functions for the backlog, batches and the vocabulary. Sysadmins bypass them."""

from contextlib import suppress

from ckan import authz, model
from ckan.plugins import toolkit as tk
from ckan.types import AuthFunction, AuthResult, Context, DataDict

from ..adapters.database import NotMigratedError, begin_transaction
from ..core.hierarchy.rules import UNSTORABLE_CHARACTER
from ..model import batches


def authorize_backlog(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow the users who may edit the datasets of `organization`."""
    organization = model.Group.get(_get_text(data_dict, "organization"))
    is_editor = organization and authz.has_user_permission_for_group_or_org(
        organization.id, context.get("user"), "update_dataset"
    )
    message = tk._("Only an organization's editors can tag its datasets")
    return {"success": bool(is_editor), "msg": message}


def authorize_coverage(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow the users who may list the backlog of the whole site."""
    return authz.is_authorized("taghierarchy_backlog_list", context, {})


def authorize_apply(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow any user to name `datasets`, since `package_update` is checked for each."""
    return {"success": True} if "datasets" in data_dict else authorize_backlog(context, data_dict)


def authorize_batch_list(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow any logged-in user."""
    return {"success": True}


def authorize_batch(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow the author of batch `id`."""
    batch = None
    with suppress(NotMigratedError), begin_transaction() as db:
        batch = batches.read_batch(db, _get_text(data_dict, "id"))
    user = model.User.get(context.get("user"))
    is_author = batch and user and batch.author_id == user.id
    return {"success": bool(is_author), "msg": tk._("Only its author can manage a batch")}


def authorize_vocabulary(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow the users who may add rules."""
    return authz.is_authorized("taghierarchy_rule_create", context, {})


def _get_text(data_dict: DataDict, name: str) -> str:
    """Return a parameter, or "" if it is not text. Authorization precedes validation."""
    value = data_dict.get(name)
    return value if isinstance(value, str) and not UNSTORABLE_CHARACTER.search(value) else ""


BACKLOG_AUTH_FUNCTIONS: dict[str, AuthFunction] = {
    "taghierarchy_backlog_list": authorize_backlog,
    "taghierarchy_backlog_coverage": authorize_coverage,
    "taghierarchy_backlog_apply": authorize_apply,
    "taghierarchy_batch_list": authorize_batch_list,
    "taghierarchy_batch_show": authorize_batch,
    "taghierarchy_batch_cancel": authorize_batch,
    "taghierarchy_batch_undo": authorize_batch,
    "taghierarchy_term_list": authorize_vocabulary,
    "taghierarchy_term_update": authorize_vocabulary,
}
