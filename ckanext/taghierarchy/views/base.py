"""What the views share: calling actions, and building responses."""

from collections.abc import Mapping
from typing import Any

from ckan.lib.search import SearchError
from ckan.plugins import toolkit as tk
from flask import Response

from ..logic.action.base import disable_shared_caching


def call_action(action: str, **data: Any) -> Any:
    return tk.get_action(f"taghierarchy_{action}")({}, data)


def call_action_or_abort(action: str, **data: Any) -> Any:
    """Call `action`, and abort with the HTTP status that corresponds to any error."""
    try:
        return call_action(action, **data)
    except tk.NotAuthorized:
        return tk.abort(403, tk._("Not authorized to see this page"))
    except tk.ObjectNotFound as error:
        return tk.abort(404, error.message)
    except tk.ValidationError as error:
        return tk.abort(400, format_validation_error(error))
    except SearchError:
        return tk.abort(503, tk._("The search server is not answering. Please try again later."))


def get_request_values(*names: str) -> dict[str, str]:
    return {name: tk.request.values[name] for name in names if tk.request.values.get(name)}


def format_validation_error(error: tk.ValidationError) -> str:
    return " ".join(
        message if field == "message" else f"{field}: {message}"
        for field, messages in error.error_dict.items()
        for message in messages
    )


def restrict_caching(response: Response) -> Response:
    """Keep a response that bypassed `render`, such as a download, out of shared caches."""
    # `render` sets this key, and decides on caching from the user and CKAN's options.
    if "__limit_cache_by_cookie__" not in tk.request.environ:
        disable_shared_caching()
    return response


def make_download_response(file: Mapping[str, str]) -> Response:
    response = Response(file["content"], mimetype=file["media_type"])
    response.headers.set("Content-Disposition", "attachment", filename=file["filename"])
    return response
