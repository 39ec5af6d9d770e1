"""The plugin's actions, by who may call them."""

from types import ModuleType

from ckan.types import Action

from . import (
    backlog,
    batches,
    browse,
    builds,
    curate,
    editor,
    exchange,
    export,
    suggest,
    vocabulary,
)


def _collect_actions(*modules: ModuleType) -> dict[str, Action]:
    members = (member for module in modules for member in vars(module).items())
    return {name: function for name, function in members if name.startswith("taghierarchy_")}


PUBLIC_ACTIONS = _collect_actions(browse, export, suggest)
CURATOR_ACTIONS = _collect_actions(curate, editor)
#: Sysadmins may call all of these, and curators only `CURATOR_ACTIONS`.
ADMIN_ACTIONS = _collect_actions(builds, exchange) | CURATOR_ACTIONS
#: Each has its own auth function.
BACKLOG_ACTIONS = _collect_actions(backlog, batches, vocabulary)
