"""Plugins of the kinds that real sites have."""

from unittest import mock

from ckan import plugins
from ckan.lib.plugins import DefaultPermissionLabels
from ckan.plugins import toolkit as tk


class EmbargoPlugin(plugins.SingletonPlugin, DefaultPermissionLabels):
    """Restricts datasets that are not marked private."""

    plugins.implements(plugins.IPermissionLabels)

    def get_dataset_labels(self, dataset):
        return ["embargo"] if dataset.version == "embargo" else super().get_dataset_labels(dataset)


class LoginToSearchPlugin(plugins.SingletonPlugin):
    plugins.implements(plugins.IAuthFunctions)

    def get_auth_functions(self):
        return {"package_search": lambda context, data: {"success": bool(context.get("user"))}}


class AbortSearchPlugin(plugins.SingletonPlugin):
    plugins.implements(plugins.IPackageController, inherit=True)

    def before_dataset_search(self, params):
        return params | {"abort_search": True}


class ReportTypePlugin(plugins.SingletonPlugin, tk.DefaultDatasetForm):
    """A dataset type whose form takes any tag without a comma."""

    plugins.implements(plugins.IDatasetForm)

    def package_types(self):
        return ["report"]

    def is_fallback(self):
        return False

    def create_package_schema(self):
        def split_tags(key, data, errors, context):
            for index, tag in enumerate(data[key].split(",")):
                data["tags", index, "name"] = tag.strip()

        validators = [tk.get_validator("ignore_missing"), split_tags]
        return super().create_package_schema() | {"tag_string": validators}


def make_or_facet_plugin(name):
    """Create ckanext-or-facet's plugin without its config declarations, which its wheel lacks."""
    with mock.patch.object(tk.blanket, "config_declarations"):
        from ckanext.or_facet.plugin import OrFacetPlugin
    return OrFacetPlugin(name=name)


BY_NAME = {
    "or_facet": make_or_facet_plugin,
    "embargo": EmbargoPlugin,
    "login_to_search": LoginToSearchPlugin,
    "abort_search": AbortSearchPlugin,
    "reports": ReportTypePlugin,
}
