"""A served site with the default options: a real worker, and the real embedding model."""

import subprocess
import sys

import psutil
import pytest

from tests.served import get_as_sysadmin, get_status, start_built_site

#: Packages with extension modules, which a process maps when it imports them. The embedding model
#: needs the last two.
BUILD_LIBRARIES = {"gensim", "scipy", "tokenizers"}
PAGES = ("/", "/dataset/?q=発電", "/dataset/new", "/tag-hierarchy", "/ckan-admin/tag-hierarchy")


@pytest.fixture(scope="module")
def site(services):
    with start_built_site(services) as site:
        yield site


def find_mapped_build_libraries(processes):
    paths = [mapping.path for process in processes for mapping in process.memory_maps()]
    return {name for name in BUILD_LIBRARIES if any(f"/{name}/" in path for path in paths)}


def test_worker_builds_topics_and_logs_build(site):
    status = get_status(site)
    build = status["build"]
    assert (status["error"], status["problems"]) == (None, [])
    assert len(build["topics"]) >= 3
    assert build["datasets_in_topics"] > build["datasets"] / 2
    assert f"Finished build {build['id']}" in site.worker_log.read_text()


def test_web_process_does_not_import_build_libraries(site):
    site.call("taghierarchy_suggest", title="風力発電", tags="発電")
    site.call("taghierarchy_tag_autocomplete", q="発")
    site.call("taghierarchy_export", format="skos")
    site.call("taghierarchy_rule_import", content="broader,narrower\na,b\n", filename="rules.csv")
    assert [get_as_sysadmin(site, path).status_code for path in PAGES] == [200] * len(PAGES)
    assert find_mapped_build_libraries(site.web.get_process_tree()) == set()


def test_find_mapped_build_libraries_detects_imports():
    """This is the positive control of the previous test."""
    script = f"import {', '.join(BUILD_LIBRARIES)}; print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        child.stdout.readline()
        libraries = find_mapped_build_libraries([psutil.Process(child.pid)])
        child.communicate(b"\n")
    assert libraries == BUILD_LIBRARIES
