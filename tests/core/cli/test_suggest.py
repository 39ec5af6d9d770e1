import json

from click.testing import CliRunner

from ckanext.taghierarchy.core.cli import main
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.suggest import MAX_TEXT_LENGTH
from tests.command import run_command
from tests.core.suggest.sites import SMALL_CATALOGUE, generate_datasets


def write_datasets(path, datasets):
    records = (
        {"name": d.key, "title": d.title, "notes": d.notes, "tags": d.tags} for d in datasets
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return str(path)


def test_suggest_prints_one_line_per_draft(tmp_path):
    drafts = write_datasets(
        tmp_path / "drafts", [Dataset(title="高圧ガスと防災"), Dataset(title="Museums")]
    )
    lines = run_command(
        "suggest", write_datasets(tmp_path / "site", SMALL_CATALOGUE), drafts, "--limit", 1
    ).stdout.splitlines()
    assert lines == ['["防災"]', '["museum"]']


def test_suggest_identifies_oversized_draft(tmp_path):
    drafts = write_datasets(
        tmp_path / "drafts", [Dataset(), Dataset(notes="a" * (MAX_TEXT_LENGTH + 1))]
    )
    result = CliRunner().invoke(
        main, ["suggest", write_datasets(tmp_path / "site", SMALL_CATALOGUE), drafts]
    )
    assert result.exit_code == 1
    assert "draft 2: Suggestions take at most" in result.output


def test_suggest_is_independent_of_hash_seed(tmp_path):
    files = (
        write_datasets(tmp_path / "site", generate_datasets(150)),
        write_datasets(tmp_path / "drafts", generate_datasets(20, 1)),
    )
    first, second = (
        run_command("suggest", *files, hash_seed=seed).stdout.splitlines() for seed in "12"
    )
    assert first == second
    assert len(first) == 20
