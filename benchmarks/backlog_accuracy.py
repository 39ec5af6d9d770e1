"""The accuracy of `taghierarchy autotag`.

    python benchmarks/backlog_accuracy.py DATA hidden [--fold N]
    python benchmarks/backlog_accuracy.py DATA untagged SCORER [--sample FILE]

DATA holds portals/NAME.jsonl.gz and categories/NAME.tsv. SCORER holds navigation.py.
"""

import gzip
import json
import random
import re
import subprocess
import sys
import zlib
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, TextIO

import click

from ckanext.taghierarchy.core.text.normalizer import fold_text

PORTALS = ("datagojp", "nyc", "us-agencies", "scotland", "datos-gob-ar")
UNTAGGED_PORTAL = "tokyo-untagged"
FOLD_COUNT = 5
SAMPLE_SIZE, SAMPLE_SEED = 100, 1
DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
COMMAND = Path(sys.executable).with_name("taghierarchy")

Record = dict[str, Any]


def read_portal(data: Path, name: str) -> list[Record]:
    with gzip.open(data / f"portals/{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_records(path: Path, records: list[Record]) -> Path:
    path.write_bytes(gzip.compress("".join(json.dumps(r) + "\n" for r in records).encode()))
    return path


def run_autotag(records: list[Record], *options: str) -> list[Record]:
    with TemporaryDirectory() as directory:
        source = write_records(Path(directory, "input.jsonl.gz"), records)
        result = subprocess.run(
            [COMMAND, "autotag", source, *options], check=True, capture_output=True
        )
    return [json.loads(line) for line in result.stdout.splitlines()]


def get_tags(record: Record) -> set[str]:
    return {fold_text(tag["name"]) for tag in record["tags"]}


def compute_series_digest(record: Record) -> int:
    """Hash the title without digits, so that all editions of a dataset are in one fold."""
    return zlib.crc32(re.sub(r"\d+", "", fold_text(record["title"])).encode())


def evaluate_hidden_tags(records: list[Record], fold: int) -> tuple[float, float, float]:
    """Return the precision over tags, the mean precision over datasets, and the reach."""
    is_hidden = [bool(r["tags"]) and compute_series_digest(r) % FOLD_COUNT == fold for r in records]
    inputs = [r | {"tags": []} if hide else r for r, hide in zip(records, is_hidden, strict=True)]
    counts = [
        (len(added & get_tags(record)), len(added))
        for record, output, hide in zip(records, run_autotag(inputs), is_hidden, strict=True)
        if hide and (added := get_tags(output))
    ]
    precision = sum(correct for correct, _ in counts) / sum(total for _, total in counts)
    return precision, fmean(c / total for c, total in counts), len(counts) / sum(is_hidden)


def score_navigation(records: list[Record], categories: Path, scorer: Path) -> dict[str, float]:
    with TemporaryDirectory() as directory:
        source = write_records(Path(directory, "tagged.jsonl.gz"), records)
        hierarchy = Path(directory, "hierarchy.json")
        subprocess.run([COMMAND, "build", source, "-o", hierarchy], check=True, capture_output=True)
        script = [sys.executable, scorer / "navigation.py", "score", source, categories, hierarchy]
        return json.loads(subprocess.check_output(script))


@click.group(help=__doc__)
@click.argument("data", type=DIRECTORY)
@click.pass_context
def main(context: click.Context, data: Path) -> None:
    context.obj = data


@main.command("hidden")
@click.option("--fold", type=click.IntRange(0, FOLD_COUNT - 1), default=0)
@click.pass_obj
def report_hidden_tags(data: Path, fold: int) -> None:
    """Hide the tags of a fifth of the datasets, and compare the added tags with them."""
    click.echo("| Portal | Precision, by tag | Precision, by dataset | Reach |\n|---|---|---|---|")
    rows = {name: evaluate_hidden_tags(read_portal(data, name), fold) for name in PORTALS}
    means = tuple(map(fmean, zip(*rows.values(), strict=True)))
    for name, row in [*rows.items(), ("Mean", means)]:
        click.echo(f"| {name} | {' | '.join(f'{value:.3f}' for value in row)} |")


@main.command("untagged")
@click.argument("scorer", type=DIRECTORY)
@click.option("--sample", type=click.File("w", "utf-8"), help="Write new tags here, to label.")
@click.pass_obj
def report_new_tags(data: Path, scorer: Path, sample: TextIO | None) -> None:
    """Tag an untagged portal, without its groups, and score the hierarchy built from that."""
    records = [record | {"groups": []} for record in read_portal(data, UNTAGGED_PORTAL)]
    outputs = run_autotag(records, "--new-tags")
    click.echo(f"Datasets with a tag: {fmean(bool(output['tags']) for output in outputs):.3f}")
    click.echo(score_navigation(outputs, data / f"categories/{UNTAGGED_PORTAL}.tsv", scorer))
    # The other half of the titles was inspected during development.
    pairs = [
        f"{tag}\t{record['title']}\n"
        for record, output in zip(records, outputs, strict=True)
        if zlib.crc32(re.sub(r"\d+", "", record["title"]).encode()) % 2 == 0
        for tag in sorted(get_tags(output) - get_tags(record))
    ]
    if sample:
        sample.writelines(random.Random(SAMPLE_SEED).sample(pairs, SAMPLE_SIZE))


if __name__ == "__main__":
    main()
