"""The plugin's pages."""

from . import admin, backlog, explore, form
from .base import restrict_caching

BLUEPRINTS = [explore.blueprint, form.blueprint, admin.blueprint, backlog.blueprint]

for _blueprint in BLUEPRINTS:
    _blueprint.after_request(restrict_caching)
