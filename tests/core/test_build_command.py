import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ckanext.taghierarchy.core.cli import main
from tests.command import run_command

SAMPLE = Path(__file__).parents[2] / "devtools/sample.jsonl"


@pytest.mark.parametrize("method", ["auto", "paper"])
def test_the_same_datasets_give_the_same_output(tmp_path, method):
    reordered = tmp_path / "reordered.jsonl"
    reordered.write_bytes(b"\n".join(SAMPLE.read_bytes().splitlines()[::-1]))
    options = "--method", method, "--beta", "1"
    first, second = (
        run_command("build", SAMPLE, *options),
        run_command("build", reordered, *options, hash_seed="7"),
    )
    assert first.stdout == second.stdout
    assert "Read 146 datasets" in first.stderr
    concepts = {concept["name"]: concept for concept in json.loads(first.stdout)["concepts"]}
    assert concepts["風力発電"]["broader"]


def test_a_failed_build_names_the_cause_and_keeps_the_old_output(tmp_path):
    output = tmp_path / "out.json"
    output.write_text("kept")
    result = CliRunner().invoke(main, ["build", str(tmp_path / "none.jsonl"), "-o", str(output)])
    assert result.exit_code == 1
    assert "Cannot read" in result.output
    assert output.read_text() == "kept"
