"""The `autotag` command, on an invented catalogue."""

import json

import pytest
from click.testing import CliRunner

from ckanext.taghierarchy.core.cli import main

SUBJECTS = ["bus", "tram", "school", "library", "hospital", "park", "budget", "flood"]
QUALIFIERS = ["north", "south", "east", "west", "harbour", "airport", "valley", "hill"]
TAGGED = [
    {"name": f"{a}-{b}", "title": f"{b} {a} counts", "tags": [{"name": a}]}
    for a in SUBJECTS
    for b in QUALIFIERS
]


@pytest.fixture
def run_autotag(tmp_path):
    def run_autotag(records, *options):
        source, output = tmp_path / "input.jsonl", tmp_path / "output.jsonl"
        source.write_text("".join(json.dumps(record) + "\n" for record in records))
        arguments = ["autotag", str(source), "-o", str(output), "--embedding-model", "none"]
        result = CliRunner().invoke(main, [*arguments, *options], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in output.read_bytes().splitlines()]

    return run_autotag


def test_autotag_adds_confident_tags_and_keeps_other_records(run_autotag):
    untagged = {"name": "new", "title": "Tram timetable", "license_id": "cc-by"}
    unrelated = {"name": "other", "title": "Zzz \ud800", "tags": []}
    outputs = run_autotag([*TAGGED, untagged, unrelated])
    assert outputs == [*TAGGED, untagged | {"tags": [{"name": "tram"}]}, unrelated]


def test_autotag_adds_to_keyword_field_of_dcat_record(run_autotag):
    outputs = run_autotag([*TAGGED, {"title": "Tram timetable", "keyword": []}])
    assert outputs[-1]["keyword"] == ["tram"]


def test_autotag_uses_new_terms_only_with_new_tags(run_autotag):
    groups = [{"name": "g1", "title": "防災"}]
    records = [{"title": "避難所一覧", "groups": groups}, {"title": "港区の避難所"}]
    assert run_autotag(records) == records
    tags = [[tag["name"] for tag in r["tags"]] for r in run_autotag(records, "--new-tags")]
    assert tags == [["避難所", "防災"], ["避難所"]]
    assert "tags" not in run_autotag(records, "--new-tags", "--exclude", "避難")[1]


def test_autotag_learns_no_term_from_private_datasets(run_autotag):
    records = [{"title": "Merger"}, *[{"title": "Merger", "private": True}] * 2]
    assert run_autotag(records, "--new-tags") == records


def test_autotag_on_sparse_catalogue_ignores_votes_of_few_examples(run_autotag):
    tagged = [{"title": f"Public wifi list {q}", "tags": ["wifi"]} for q in QUALIFIERS]
    untagged = [{"title": f"Public shelter list {i}"} for i in range(100)]
    assert run_autotag([*tagged, *untagged])[len(tagged) :] == untagged
