"""What the actions share: authorization, validation and pagination."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ckan.plugins import toolkit as tk
from ckan.types import Action, Context, DataDict, Schema
from flask import has_request_context

from ...core.errors import InputError

Item = TypeVar("Item")


def define_action(schema: Callable[[], Schema] = dict) -> Callable[[Action], Action]:
    """Return a decorator that checks access, validates against `schema` and translates errors."""

    def decorate(function: Action) -> Action:
        @functools.wraps(function)
        def wrapper(context: Context, data_dict: DataDict) -> Any:
            if "api_version" in context:
                disable_shared_caching()
            tk.check_access(function.__name__, context, data_dict)
            data = _validate_data(data_dict, schema(), context)
            try:
                return function(context, data)
            except InputError as error:
                raise tk.ValidationError({"message": [error.format_message(tk._)]}) from error

        return wrapper

    return decorate


def disable_shared_caching() -> None:
    """Have CKAN send the current response with `Cache-Control: private`.

    CKAN marks every response that bypasses `render` as public, even for a sysadmin.
    """
    if has_request_context():
        tk.request.environ["__no_cache__"] = True


def _validate_data(data_dict: DataDict, schema: Schema, context: Context) -> DataDict:
    # CKAN's validation would flatten a list of objects as nested data, and drop it.
    errors: dict[str, Any] = {
        name: [tk._("Must not hold objects")]
        for name, value in data_dict.items()
        if isinstance(value, list) and any(isinstance(item, dict) for item in value)
    }
    if not errors:
        data, errors = tk.navl_validate(data_dict, schema, context)
    if "tags" in errors:
        # ValidationError expects a dataset's tags under this name.
        errors["tags"] = [{"name": errors["tags"]}]
    if errors:
        raise tk.ValidationError(errors)
    return data


def paginate_items(items: Sequence[Item], data: DataDict) -> tuple[Sequence[Item], int | None]:
    """Return `limit` items from `offset`, and the offset of the next page or None."""
    end = data["offset"] + data["limit"]
    return items[data["offset"] : end], end if end < len(items) else None
