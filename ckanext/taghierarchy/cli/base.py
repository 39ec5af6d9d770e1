"""Calling actions from a command."""

from typing import Any

import click
from ckan.lib.search import SearchError
from ckan.plugins import toolkit as tk


def call_action(action: str, user: str | None = None, /, **data: Any) -> Any:
    """Call `action` as `user`, or else as the site user."""
    user = user or tk.get_action("get_site_user")({"ignore_auth": True}, {})["name"]
    try:
        # Translations and URLs need a request context.
        with click.get_current_context().meta["flask_app"].test_request_context():
            return tk.get_action(action)({"user": user}, data)
    except tk.ValidationError as error:
        raise click.ClickException(" ".join(error.error_summary.values())) from error
    except (SearchError, tk.NotAuthorized, tk.ObjectNotFound) as error:
        raise click.ClickException(str(error)) from error
