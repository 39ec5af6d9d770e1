"""`ckan taghierarchy`: the plugin's actions, run as the site user."""

import json
from pathlib import Path
from typing import Any, BinaryIO

import click
from werkzeug.datastructures import FileStorage

from ..core.errors import InputError
from ..core.io.files import ENCODINGS
from ..core.io.readers.results import AUTO_LANGUAGE
from ..core.io.writers import FORMATS
from ..logic.types.builds import Status
from .backlog import backlog
from .base import call_action


@click.group(commands=[backlog])
def taghierarchy() -> None:
    """Build, inspect and exchange the tag hierarchy."""


@taghierarchy.command()
@click.option("--now", is_flag=True, help="Build in this process rather than on a worker.")
def rebuild(now: bool) -> None:
    """Queue a build, even if nothing has changed."""
    result = call_action("taghierarchy_rebuild")
    if now:
        # Web processes import this module, and must not import the learning code.
        from ..core.cli.common import show_progress
        from ..jobs.build import build_if_due

        try:
            build_if_due(show_progress)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        result = call_action("taghierarchy_status")
    _print_status(result)


@taghierarchy.command()
@click.option("--json", "as_json", is_flag=True, help="Print what the status action returns.")
@click.option("--check", is_flag=True, help="Exit with status 1 if there is a problem or an error.")
def status(as_json: bool, check: bool) -> None:
    """Show the current build, the last error and any problems."""
    result = call_action("taghierarchy_status")
    if as_json:
        click.echo(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        _print_status(result)
    if check and (result["problems"] or result["error"]):
        raise SystemExit(1)


@taghierarchy.command()
@click.option("-o", "--output", type=click.File("wb", atomic=True, lazy=True), default="-")
@click.option("--format", type=click.Choice([*FORMATS, "rules"]), default="json", show_default=True)
def export(output: BinaryIO, format: str) -> None:
    """Export the public hierarchy, or a backup of the rules."""
    action = "taghierarchy_rule_export" if format == "rules" else "taghierarchy_export"
    content = call_action(action, format=format)["content"]
    output.write(content.encode())


@taghierarchy.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--encoding", type=click.Choice(list(ENCODINGS), False), default="utf-8")
@click.option(
    "--language",
    default=AUTO_LANGUAGE,
    show_default=True,
    help="The SKOS labels to use: auto (the language of the tags), all, or codes such as ja,en.",
)
@click.option("--preview", is_flag=True, help="Only list what would change.")
def import_(file: Path, preview: bool, **options: Any) -> None:
    """Import a SKOS thesaurus, a broader/narrower CSV file or a backup as rules."""
    with file.open("rb") as stream:
        options["upload"] = FileStorage(stream, file.name)
        result = call_action(
            "taghierarchy_rule_import", preview=preview, all_examples=True, **options
        )
    for notice in result["problems"]["examples"] + result["overrides"]["examples"]:
        click.echo(notice, err=True)
    for kind, summary in result["changes"].items() if preview else ():
        for change in summary["examples"]:
            click.echo(f"{kind}: {change}")
    if result["languages"]:
        click.echo(f"Label languages used: {', '.join(result['languages'])}")
    changes = result["changes"]
    click.echo(
        f"{'Would import' if preview else 'Imported'} {result['rules']:,} rules"
        f" ({result['existing']:,} already here, {result['problems']['count']:,} problems)."
        f" {result['matched']['count']:,} of their {result['names']:,} names are tags here."
        f" Links: {changes['links_added']['count']:,} more,"
        f" {changes['links_removed']['count']:,} fewer. Merges: {changes['merges']['count']:,}."
    )


def _print_status(result: Status) -> None:
    click.echo(f"State: {result['state']}")
    if progress := result["progress"]:
        fraction = f" ({progress['done'] / progress['total']:.0%})" if progress["total"] else ""
        click.echo(f"Stage: {progress['stage']}{fraction}")
    if build := result["build"]:
        click.echo(
            "Built: {time}, in {seconds} s, by the {method} method\n"
            "From: {datasets:,} datasets with {tags:,} tags\n"
            "Size: {concepts:,} concepts, {links:,} links, {depth} deep\n"
            "Topics: {topic_count}, with {datasets_in_topics:,} datasets\n"
            "To review: {doubtful:,}".format(**build, topic_count=len(build["topics"]))
        )
    if error := result["error"]:
        click.echo(f"Last error: {error['message']} ({error['time']})")
    for problem in result["problems"]:
        click.echo(f"Problem: {problem['message']} {problem['remedy']}")
