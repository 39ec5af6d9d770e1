import json

import pytest

from tests.command import run_command
from tests.core.learning.topics.catalogues import make_city_datasets
from tests.embedding_models import write_model


@pytest.fixture
def source(tmp_path):
    records = [
        {
            "name": d.key,
            "title": d.title,
            "tags": d.tags,
            "groups": [{"name": d.organization, "title": f"Our {d.organization}"}],
        }
        for d in make_city_datasets()
    ]
    (path := tmp_path / "city.jsonl").write_text("\n".join(map(json.dumps, records)))
    return path


def get_topic_names(result):
    return {c["name"] for c in json.loads(result.stdout)["concepts"] if "topic" in c}


def test_build_names_group_topics_by_title(source):
    names = get_topic_names(run_command("build", source, "--topics", "groups"))
    assert names == {"Our streets", "Our schools", "Our clinics", "Our nature"}


def test_build_without_usable_model_succeeds_with_warning(source, tmp_path):
    result = run_command("build", source, "--embedding-model", tmp_path)
    assert (result.returncode, get_topic_names(result)) == (0, set())
    assert "Warning: Cannot read the embedding model" in result.stderr


def test_evaluate_scores_categories(source, tmp_path):
    lines = [f"{d.key}\t{d.organization}\n" for d in make_city_datasets()]
    (path := tmp_path / "categories.tsv").write_text("".join(lines))
    score = json.loads(run_command("evaluate", source, path, "--categories").stdout)
    assert (score["category_f1"], score["coverage"]) == (1, 1)


def test_download_model_copies_files_to_directory(tmp_path):
    model, target = write_model(tmp_path / "model", {"▁bus": [1]}), tmp_path / "a" / "b"
    result = run_command("download-model", target, "--embedding-model", model)
    assert result.stdout == f"{target}\n"
    assert all((target / path.name).read_bytes() == path.read_bytes() for path in model.iterdir())


def test_download_model_reports_unwritable_directory(tmp_path):
    model = write_model(tmp_path, {"▁bus": [1]})
    result = run_command(
        "download-model", model / "tokenizer.json/a", "--embedding-model", model, check=False
    )
    assert result.returncode == 1
    assert "Cannot write the model" in result.stderr
