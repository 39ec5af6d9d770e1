"""Fixtures for the development stack, which isolate tests from any other CKAN.

The stack is imported lazily, because tests/core runs with pytest alone.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from devtools import DEV_DIRECTORY, ROOT

if TYPE_CHECKING:
    from playwright.sync_api import Browser

    from devtools.services import Services
    from devtools.storage import Storage

CKAN_PYTEST_PLUGINS = ("ckan", "ckan_fixtures")
SERVICES_KEY = pytest.StashKey["Services"]()
STORAGE_KEY = pytest.StashKey["Storage"]()


def pytest_configure(config: pytest.Config) -> None:
    if not config.option.help and is_directory_selected(config, ROOT / "tests/site"):
        prepare_in_process_ckan(config)
    else:
        # They would start whichever CKAN the environment names.
        for name in CKAN_PYTEST_PLUGINS:
            config.pluginmanager.set_blocked(name)


def is_directory_selected(config: pytest.Config, directory: Path) -> bool:
    paths = [Path(argument.partition("::")[0]).resolve() for argument in config.args]
    return any(path.is_relative_to(directory) or directory.is_relative_to(path) for path in paths)


def get_or_start_services(config: pytest.Config) -> "Services":
    if SERVICES_KEY not in config.stash:
        if not Path(sys.prefix).resolve().is_relative_to(DEV_DIRECTORY.resolve()):
            pytest.exit(
                "These tests erase a database. Run them with ./dev test, which starts its own.",
                pytest.ExitCode.USAGE_ERROR,
            )
        from devtools.services import Services

        stack = ExitStack()
        config.add_cleanup(stack.close)
        config.stash[SERVICES_KEY] = stack.enter_context(Services())
    return config.stash[SERVICES_KEY]


def prepare_in_process_ckan(config: pytest.Config) -> None:
    services = get_or_start_services(config)
    from devtools.storage import Storage

    # Never exited: its data is erased with the services.
    storage = config.stash[STORAGE_KEY] = Storage(services).__enter__()
    os.environ.update(storage.environment_variables)
    config.option.ckan_ini = str(ROOT / "test.ini")


@pytest.fixture(scope="session")
def services(pytestconfig: pytest.Config) -> "Services":
    return get_or_start_services(pytestconfig)


@pytest.fixture(scope="session")
def storage(pytestconfig: pytest.Config) -> "Storage":
    """Return the storage of the in-process CKAN."""
    return pytestconfig.stash[STORAGE_KEY]


@pytest.fixture(scope="session")
def chromium() -> Iterator["Browser"]:
    from devtools.browser import launch_chromium

    with launch_chromium() as browser:
        yield browser
