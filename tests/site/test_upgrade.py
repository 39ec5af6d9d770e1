"""The migrations, and an upgrade from the tables that version 0.1.0 wrote."""

import gzip
import json
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from ckanext.taghierarchy import snapshot
from ckanext.taghierarchy.adapters.database import begin_transaction
from ckanext.taghierarchy.core.hierarchy.build import BUILD_FORMAT
from ckanext.taghierarchy.core.io.sources import read_source
from ckanext.taghierarchy.jobs import build
from ckanext.taghierarchy.model.tables import metadata
from tests.site.build_state import execute_sql, get_problems

RELEASE_DIRECTORY = Path(__file__).with_name("release_0_1_0")
#: The export of version 0.1.0: each concept's tags and broader concepts, and the deciding rule.
EXPECTED_CONCEPTS = {
    "northfield": (["northfield"], []),
    "eastport": (["eastport"], []),
    "water": (["water"], []),
    "drinking water": (["drinking water"], ["water"]),
    "water quality": (["water quality"], ["water"]),
    "energy": (["energy"], []),
    "solar energy": (["solar energy"], ["energy"]),
    "wind energy": (["wind energy"], []),  # block
    "bicycle": (["bicycle", "bike"], []),  # merge
    "school": (["school"], []),  # separate
    "schools": (["schools"], []),
    "防災": (["防災"], []),
    "避難所": (["避難所"], ["防災"]),  # link
    "Green spaces": (["parks"], []),  # name
    "Culture": ([], []),  # group
    "library": (["library"], ["Culture"]),  # an imported link
    # "misc" is absent by an exclude rule, and "tmp-1" and "tmp-2" by an exclude_pattern rule.
}


@pytest.fixture
def upgraded_site(portal, services, storage, migrate_db_for):
    portal.load_datasets(*read_source(str(RELEASE_DIRECTORY / "datasets.jsonl")))
    execute_sql(f"DROP TABLE taghierarchy_alembic_version, {', '.join(metadata.tables)}")
    dump = gzip.decompress((RELEASE_DIRECTORY / "tables.sql.gz").read_bytes()).decode()
    services.postgres.execute_script(dump, storage.name)
    migrate_db_for("taghierarchy")


def export_concepts(portal):
    concepts = json.loads(portal.call_action("export")["content"])["concepts"]
    return {concept["name"]: (concept["tags"], concept["broader"]) for concept in concepts}


def test_tables_match_migrations():
    def is_plugin_object(name, kind, parents):
        return kind != "table" or name.startswith("taghierarchy_")

    options = {
        "include_name": is_plugin_object,
        "version_table": "taghierarchy_alembic_version",
        "compare_type": True,
        "compare_server_default": True,
    }
    with begin_transaction() as db:
        assert compare_metadata(MigrationContext.configure(db, opts=options), metadata) == []


def test_upgrade_serves_stored_hierarchy_and_rules_before_first_build(portal, admin, upgraded_site):
    assert export_concepts(portal) == EXPECTED_CONCEPTS
    assert [portal.count_results(name) for name in ("防災", "bike", "Culture")] == [5, 5, 2]
    listing = portal.call_as_admin("rule_list")
    assert (listing["count"], [batch["count"] for batch in listing["batches"]]) == (8, [1])
    for path in ("/dataset/", "/dataset/new", "/tag-hierarchy", "/ckan-admin/tag-hierarchy"):
        portal.get(path, admin)
    portal.create_rule("link", "Culture", "school")
    assert portal.count_results("Culture") == 5


def test_first_build_after_upgrade_replaces_suggester_without_error(portal, upgraded_site):
    portal.call_as_admin("suggest", title="Solar energy output")
    status = portal.call_as_admin("status")
    assert snapshot.get_snapshot().stored.suggester is None
    assert (status["state"], status["error"], get_problems(portal)) == ("queued", None, {})

    assert build.build_if_due()
    stored = snapshot.get_snapshot().stored
    assert (stored.row.format, stored.suggester is not None) == (BUILD_FORMAT, True)
    assert "solar energy" in str(portal.call_as_admin("suggest", title="Solar energy output"))
    assert portal.call_as_admin("status")["error"] is None
    concepts = export_concepts(portal)
    for name in ("wind energy", "bicycle", "schools", "避難所", "Green spaces", "library"):
        assert concepts[name] == EXPECTED_CONCEPTS[name]
    assert concepts.keys().isdisjoint(["misc", "tmp-1", "tmp-2"])
