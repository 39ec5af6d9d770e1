"""The options `topics` and `embedding_model` in the build job, with the real model."""

import pytest
from ckan.tests import factories
from ckan.tests.helpers import call_action

from ckanext.taghierarchy import config, snapshot
from ckanext.taghierarchy.core import pipeline
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.corpus.embeddings_hub import DEFAULT_MODEL, locate_model
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.jobs import build
from tests.site.build_state import execute_sql, get_problems

#: Invented datasets.
TITLES_BY_TAG = {
    "bus": ["Bus routes", "Bus stops and timetables", "Bus passengers by route"],
    "railway": ["Railway stations", "Railway passenger traffic", "Railway timetables"],
    "hospital": ["Hospital beds", "Hospital patients by disease", "Hospital waiting times"],
    "vaccination": ["Vaccination clinics", "Influenza vaccination rates", "Vaccination of infants"],
}


@pytest.fixture
def set_option(monkeypatch, ckan_config):
    def set_option(name, value):
        monkeypatch.setitem(ckan_config, config.PREFIX + name, str(value))

    set_option("embedding_model", DEFAULT_MODEL)
    return set_option


@pytest.fixture
def topics_file(portal, set_option, tmp_path):
    portal.load_datasets(
        *(
            Dataset(title=title, tags=(tag,))
            for tag in TITLES_BY_TAG
            for title in TITLES_BY_TAG[tag]
        )
    )
    path = tmp_path / "topics.txt"
    path.write_text("Transport\nHealth\n")
    set_option("topics", path)
    return path


def get_tags_by_topic():
    hierarchy = snapshot.get_snapshot().hierarchy
    return {topic.name: sorted(hierarchy.get_branch_tags(topic)) for topic in hierarchy.topics}


def run_job_after(interval):
    """Simulate `interval` without any change, and return whether a job was then due."""
    checked_at = f"now() - interval '{interval}'"
    execute_sql(f"UPDATE taghierarchy_state SET not_before = NULL, checked_at = {checked_at}")
    return build.build_if_due()


def test_topics_file_defines_topics_and_its_edit_is_new_input(portal, admin, topics_file):
    portal.run_build()
    assert get_tags_by_topic() == {
        "Transport": ["bus", "railway"],
        "Health": ["hospital", "vaccination"],
    }
    summary = portal.call_as_admin("status")["build"]
    assert summary["datasets_in_topics"] == 12
    assert {"id": "health", "name": "Health", "datasets": 6, "concepts": 2} in summary["topics"]
    rows = portal.get_page("/ckan-admin/tag-hierarchy", admin).select("#taghierarchy-status tr")
    assert ["Health", "2", "6", "50%"] in [[*row.stripped_strings] for row in rows]
    portal.get(rows[1].a["href"])

    topics_file.write_text("Transport\nMedicine\n")
    assert run_job_after("25 hours")
    assert get_tags_by_topic()["Medicine"] == ["hospital", "vaccination"]


def test_group_titles_name_topics_and_follow_renaming(portal, set_option):
    set_option("topics", "groups")
    transport, health = factories.Group(title="Transport"), factories.Group(title="Health")
    for tag, group in (("bus", transport), ("hospital", health)):
        for title in TITLES_BY_TAG[tag]:
            portal.create_dataset(tag, title=title, notes="", groups=[{"id": group["id"]}])
    portal.run_build()
    assert get_tags_by_topic() == {"Transport": ["bus"], "Health": ["hospital"]}

    call_action("group_patch", id=transport["id"], title="Mobility")
    assert run_job_after("1 second")
    assert get_tags_by_topic().keys() == {"Mobility", "Health"}


def test_unavailable_model_keeps_topics_is_reported_and_is_retried(portal, set_option, topics_file):
    portal.run_build()
    expected = get_tags_by_topic()
    missing_directory = topics_file.with_name("model")
    set_option("embedding_model", missing_directory)
    portal.run_build()
    problem = get_problems(portal)["embedding_model_unavailable"]
    assert str(missing_directory) in problem["message"]
    assert "taghierarchy download-model" in problem["remedy"]
    assert get_tags_by_topic() == expected

    degraded_build_id = snapshot.get_snapshot().stored.row.id
    assert not run_job_after("29 minutes")
    assert run_job_after("31 minutes")
    assert snapshot.get_snapshot().stored.row.id == degraded_build_id

    missing_directory.symlink_to(locate_model(DEFAULT_MODEL))
    assert run_job_after("31 minutes")
    assert (get_problems(portal), get_tags_by_topic()) == ({}, expected)
    assert not run_job_after("31 minutes")


def test_failed_download_shows_progress_and_is_retried_on_unchanged_input(
    portal, admin, topics_file, monkeypatch
):
    page_texts = []

    def fail_download(model, progress):
        progress("Downloading the embedding model", 128, 512)
        page = portal.get_page("/ckan-admin/tag-hierarchy", admin)
        page_texts.append(" ".join(page.select_one("#taghierarchy-status .lead").text.split()))
        raise InputError("Connection reset")

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "load_embedding_model", fail_download)
        portal.run_build()
    assert page_texts == ["A build is running. Downloading the embedding model… 25%"]
    assert get_tags_by_topic() == {}
    assert run_job_after("31 minutes")
    assert get_tags_by_topic().keys() == {"Transport", "Health"}


def test_vectors_option_accepts_model_id(portal, set_option, monkeypatch, ckan_config):
    portal.load_datasets(["vehicle"], ["vehicle", "car"], ["vehicle"], ["influenza"])
    for name, value in {"method": "paper", "vectors": DEFAULT_MODEL}.items():
        set_option(name, value)
    monkeypatch.setitem(ckan_config, config.PREFIX + "beta", 1.0)
    portal.run_build()
    links = snapshot.get_snapshot().hierarchy.get_links()
    assert [{broader.name, narrower.name} for broader, narrower in links] == [{"vehicle", "car"}]
