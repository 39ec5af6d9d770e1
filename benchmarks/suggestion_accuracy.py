"""Recall at five of tag suggestions on held-out datasets.

    python benchmarks/suggestion_accuracy.py DATA SCORER [--fold N]... [--catalogue NAME]...

DATA holds portals/NAME.jsonl.gz. SCORER holds split.py, which makes the drafts and scores them.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.io.sources import read_drafts, read_source

PORTALS = [f"portals/{name}" for name in ("datagojp", "nyc", "us-agencies", "data-go-kr")]
DIRECTORY = click.Path(exists=True, file_okay=False, path_type=Path)
COMMAND = Path(sys.executable).with_name("taghierarchy")


@dataclass
class Split:
    script: Path
    directory: Path

    def run_script(self, *arguments: object) -> bytes:
        return subprocess.check_output([sys.executable, self.script, *map(str, arguments)])

    def read_training_set(self) -> list[Dataset]:
        return read_source(str(self.directory / "train.jsonl"))

    def read_drafts(self) -> list[Dataset]:
        return read_drafts(self.directory / "drafts.jsonl")

    def compute_recall(self, answers: Sequence[list[str]]) -> tuple[float, float]:
        """Return the recall with no tags entered, and with one."""
        path = self.directory / "answers.jsonl"
        path.write_text("".join(json.dumps(tags) + "\n" for tags in answers))
        recall = json.loads(self.run_script("score", self.directory, path))
        return recall["no_tags"], recall["one_tag"]


@contextmanager
def make_split(data: Path, scorer: Path, catalogue: str, fold: int = 0) -> Iterator[Split]:
    with TemporaryDirectory() as directory:
        split = Split(scorer / "split.py", Path(directory))
        split.run_script("make", data / f"{catalogue}.jsonl.gz", directory, fold)
        yield split


def evaluate_command(split: Split) -> list[tuple[float, float]]:
    """Return the recall of `taghierarchy suggest` with descriptions, and without."""
    with (split.directory / "drafts.jsonl").open(encoding="utf-8") as lines:
        drafts = [json.loads(line) for line in lines]
    both = split.directory / "both.json"
    both.write_text(json.dumps([*drafts, *(draft | {"notes": ""} for draft in drafts)]))
    command = [COMMAND, "suggest", split.directory / "train.jsonl", both]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    answers = [json.loads(line) for line in output.splitlines()]
    return [
        split.compute_recall(answers[: len(drafts)]),
        split.compute_recall(answers[len(drafts) :]),
    ]


def print_row(name: str, recalls: np.ndarray) -> None:
    cells = (f"{no_tags:.3f} / {one_tag:.3f}" for no_tags, one_tag in recalls)
    click.echo(f"| {name} | {' | '.join(cells)} |")


@click.command(help=__doc__)
@click.argument("data", type=DIRECTORY)
@click.argument("scorer", type=DIRECTORY)
@click.option("--fold", "folds", type=click.IntRange(0, 4), multiple=True, default=[0])
@click.option("--catalogue", "catalogues", multiple=True, default=PORTALS, show_default=True)
def main(data: Path, scorer: Path, folds: Sequence[int], catalogues: Sequence[str]) -> None:
    click.echo("| No tags / one tag | Title and description | Title only |\n|---|---|---|")
    rows = []
    for catalogue in catalogues:
        recalls = []
        for fold in folds:
            with make_split(data, scorer, catalogue, fold) as split:
                recalls.append(evaluate_command(split))
        rows.append(np.mean(recalls, axis=0))
        print_row(Path(catalogue).name, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
