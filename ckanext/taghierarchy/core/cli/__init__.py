"""The `taghierarchy` command, which needs no CKAN and no services."""

from importlib import import_module
from typing import Any

import click

from ..errors import InputError

COMMANDS = ["build", "suggest", "autotag", "label", "evaluate", "download-model"]


class _LazyGroup(click.Group):
    """Imports only the invoked command, which is the function NAME in the module NAME."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        name = cmd_name.replace("-", "_")
        return getattr(import_module(f"{__name__}.{name}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_LazyGroup)
@click.version_option(package_name="ckanext-taghierarchy")
def main() -> None:
    """Learn a broader/narrower hierarchy from a catalogue's tags."""
