"""The plugin class, which connects CKAN's interfaces to the other modules."""

from typing import Any

from ckan import model, plugins
from ckan.lib.plugins import DefaultTranslation
from ckan.plugins import toolkit as tk

from . import cli, config, helpers, views
from .jobs import changes
from .logic.action import ADMIN_ACTIONS, BACKLOG_ACTIONS, PUBLIC_ACTIONS
from .logic.auth import get_auth_functions
from .query import hooks


@tk.blanket.config_declarations(config.declare_options)
@tk.blanket.validators(config.VALIDATORS)
@tk.blanket.actions({**PUBLIC_ACTIONS, **ADMIN_ACTIONS, **BACKLOG_ACTIONS})
@tk.blanket.auth_functions(get_auth_functions)
@tk.blanket.blueprints(views.BLUEPRINTS)
@tk.blanket.cli([cli.taghierarchy])
class TagHierarchyPlugin(plugins.SingletonPlugin, DefaultTranslation):
    plugins.implements(plugins.IConfigurer)
    plugins.implements(plugins.IDomainObjectModification, inherit=True)
    plugins.implements(plugins.IFacets)
    plugins.implements(plugins.IPackageController, inherit=True)
    plugins.implements(plugins.ISignal)
    plugins.implements(plugins.ITemplateHelpers)
    plugins.implements(plugins.ITranslation)

    def update_config(self, ckan_config: Any) -> None:
        tk.add_template_directory(ckan_config, "templates")
        tk.add_resource("assets", "taghierarchy")

    def get_helpers(self) -> dict[str, Any]:
        return helpers.HELPERS

    def notify(self, entity: Any, operation: Any) -> None:
        if isinstance(entity, model.Package):
            changes.record_change_on_commit()

    def get_signal_subscriptions(self) -> dict[Any, list[Any]]:
        return {
            tk.signals.action_succeeded: [
                {"receiver": changes.handle_action_succeeded, "sender": name}
                for name in changes.UNOBSERVED_ACTIONS
            ],
            tk.signals.request_finished: [changes.handle_request_finished],
        }

    def dataset_facets(self, titles: dict[str, str], *entity_types: Any) -> dict[str, str]:
        return hooks.add_facet_titles(titles)

    group_facets = organization_facets = dataset_facets

    def before_dataset_search(self, params: dict[str, Any]) -> dict[str, Any]:
        return hooks.before_search(params)

    def after_dataset_search(self, results: dict[str, Any], params: dict[str, Any]) -> Any:
        return hooks.after_search(results, params)
