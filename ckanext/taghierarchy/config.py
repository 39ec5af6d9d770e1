"""Typed access to the options in config_declaration.yaml, and their validators."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from ckan.config.declaration import Declaration, Key
from ckan.logic import clear_validators_cache
from ckan.plugins import toolkit as tk
from ckan.types import Context, FlattenDataDict, FlattenErrorDict, FlattenKey, Validator

PREFIX = "ckanext.taghierarchy."


class BuildOptions(NamedTuple):
    """The options that determine the content of a build."""

    dataset_types: list[str]
    method: str
    alpha: float
    beta: float
    vectors: str | None
    exclude: str | None
    topics: str
    embedding_model: str


def declare_options(declaration: Declaration, key: Key) -> None:
    """Add the options of config_declaration.yaml to `declaration`."""
    # When a plugin loads, CKAN validates options before it discards its cache of validators.
    clear_validators_cache()
    path = Path(__file__).with_name("config_declaration.yaml")
    declaration.load_dict(yaml.safe_load(path.read_bytes()))


def get_build_options() -> BuildOptions:
    return BuildOptions(*map(_get_option, BuildOptions._fields))


def get_dataset_types() -> list[str]:
    return _get_option("dataset_types")


def get_min_confidence() -> float:
    return _get_option("min_confidence")


def get_curators() -> str | None:
    return _get_option("curators")


def get_queue_name() -> str:
    return _get_option("queue")


def is_facet_enabled() -> bool:
    return _get_option("facet")


def is_tags_facet_enabled() -> bool:
    return _get_option("keep_tags_facet")


def is_suggestions_enabled() -> bool:
    return _get_option("suggestions")


def is_public_page_enabled() -> bool:
    return _get_option("public_page")


def is_home_page_enabled() -> bool:
    return _get_option("home_page")


def is_menu_entry_enabled() -> bool:
    return _get_option("menu_entry")


def _get_option(name: str) -> Any:
    """Return the value that CKAN has converted with the option's declared type and validators."""
    return tk.config.get(PREFIX + name)


def make_range_validator(minimum: float, maximum: float) -> Validator:
    """Return a validator that converts a value to a float from `minimum` to `maximum`."""

    def convert_to_float(value: Any) -> float:
        with suppress(TypeError, ValueError):
            if minimum <= (number := float(value)) <= maximum:
                return number
        raise tk.Invalid(f"Must be a number from {minimum} to {maximum}, not {value!r}")

    return convert_to_float


def validate_at_least_alpha(
    key: FlattenKey, data: FlattenDataDict, errors: FlattenErrorDict, context: Context
) -> None:
    """Reject a value below the option `alpha`, if both are valid numbers."""
    alpha, value = data.get((PREFIX + "alpha",)), data[key]
    if isinstance(alpha, float) and isinstance(value, float) and value < alpha:
        errors[key].append(f"Must be at least alpha ({alpha}), not {value}")


VALIDATORS: dict[str, Callable[..., Any]] = {
    "taghierarchy_range": make_range_validator,
    "taghierarchy_at_least_alpha": validate_at_least_alpha,
}
