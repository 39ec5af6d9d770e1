"""Fixtures that reuse the loaded plugins and the Flask app between tests.

Loading plugins, creating the app and compiling its templates take about a second in total.
Only tests with a `ckan_config` mark, and the first test after one, pay that cost.
"""

import functools

import pytest
from ckan import plugins
from ckan.tests import helpers

get_default_app = functools.cache(helpers._get_test_app)


def has_custom_config(request):
    return request.node.get_closest_marker("ckan_config") is not None


@pytest.fixture
def load_plugins(request):
    if has_custom_config(request):
        request.getfixturevalue("with_plugins")
    elif not plugins.plugin_loaded("taghierarchy"):
        plugins.load_all()
        get_default_app.cache_clear()


@pytest.fixture
def app(request, make_app):
    return make_app() if has_custom_config(request) else get_default_app()
