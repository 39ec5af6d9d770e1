"""Properties of the current HTTP request."""

from ckan.plugins import toolkit as tk
from flask import has_request_context


def is_web_request() -> bool:
    """Return whether this thread is serving a client.

    Commands and jobs can have a request context too, but CKAN identifies no user in it.
    """
    return has_request_context() and "user" in tk.g


def is_curator_request() -> bool:
    """Return whether the user of the current web request may change rules."""
    try:
        tk.check_access("taghierarchy_rule_create", {"user": tk.g.user})
    except tk.NotAuthorized:
        return False
    return True
