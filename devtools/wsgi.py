"""The application that gunicorn loads once, before it forks. CKAN_INI names the config file."""

from ckan import model
from ckan.cli import load_config
from ckan.config.middleware import make_app
from ckan.lib.i18n import build_js_translations

application = make_app(load_config())
build_js_translations()

# Forked processes must not share a database connection.
model.Session.remove()
model.Session.get_bind().dispose()
