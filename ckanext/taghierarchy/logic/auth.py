"""Auth functions."""

from ckan import authz, model
from ckan.plugins import toolkit as tk
from ckan.types import AuthFunction, AuthResult, Context, DataDict

from .. import config
from .action import ADMIN_ACTIONS, CURATOR_ACTIONS, PUBLIC_ACTIONS
from .backlog_auth import BACKLOG_AUTH_FUNCTIONS


@tk.auth_allow_anonymous_access
def authorize_search(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow the users who may call `package_search`."""
    return authz.is_authorized("package_search", context, {})


def authorize_sysadmin(context: Context, data_dict: DataDict) -> AuthResult:
    """Deny everyone. CKAN allows a sysadmin without calling the auth function."""
    return {"success": False, "msg": tk._("Only sysadmins can manage the tag hierarchy")}


def authorize_curator(context: Context, data_dict: DataDict) -> AuthResult:
    """Allow the editors and admins of the group or organization in the option `curators`."""
    name = config.get_curators()
    group = model.Group.get(name) if name else None
    is_curator = (
        group is not None
        and group.state == "active"
        and authz.has_user_permission_for_group_or_org(
            group.id, context.get("user"), "update_dataset"
        )
    )
    return {"success": is_curator, "msg": tk._("Only curators can edit the tag hierarchy")}


def get_auth_functions() -> dict[str, AuthFunction]:
    return {
        **dict.fromkeys(PUBLIC_ACTIONS, authorize_search),
        **dict.fromkeys(ADMIN_ACTIONS, authorize_sysadmin),
        **dict.fromkeys(CURATOR_ACTIONS, authorize_curator),
        **BACKLOG_AUTH_FUNCTIONS,
    }
