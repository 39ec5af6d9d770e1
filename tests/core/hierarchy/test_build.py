from pathlib import Path

import pytest

from ckanext.taghierarchy.core.arrays.archive import pack_archive
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import READABLE_FORMATS, Build, BuildWarning
from tests.core.builds import TRANSPORT, get_link_names, make_topic_build

STORED_BUILDS = Path(__file__).parents[1] / "stored"


def test_build_survives_serialization():
    build = make_topic_build()
    build.warnings = [BuildWarning("code", "cause")]
    restored = Build.from_bytes(build.to_bytes())
    assert restored.to_bytes() == build.to_bytes()
    assert vars(restored.relations.topics[0]) == vars(TRANSPORT)
    assert restored.warnings == build.warnings
    assert sorted(map(int, restored.dataset_keys)) == list(range(build.dataset_count))


def test_from_bytes_refuses_damaged_data():
    for data in (b"", b"junk", make_topic_build().to_bytes()[:-40], pack_archive({}, {})):
        with pytest.raises(InputError, match="damaged"):
            Build.from_bytes(data)


@pytest.mark.parametrize("version", READABLE_FORMATS)
def test_build_stored_in_each_released_format_opens(version):
    build = Build.from_bytes((STORED_BUILDS / f"format-{version}.hierarchy").read_bytes())
    assert ("発電", "風力発電") in get_link_names(assemble_hierarchy(build))
