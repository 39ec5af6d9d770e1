"""Each kind of distribution installs outside the checkout, with all its files and dependencies."""

import json
import re
import shutil
import sys
from importlib.metadata import version

import pytest

from devtools import DEV_DIRECTORY, ROOT
from devtools.processes import get_isolated_environment, run_process
from devtools.site import Site
from tests.served import count_datasets, get_as_sysadmin, start_built_site

IGNORED_FILES = shutil.ignore_patterns(".*", "*.egg-info", "__pycache__", "build", "dist")


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    source, output_directory = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("dist")
    shutil.copytree(ROOT, source, ignore=IGNORED_FILES, dirs_exist_ok=True)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Test"]:
        run_process([*git, *arguments], cwd=source)
    run_process(
        [
            DEV_DIRECTORY / "installers/bin/uv",
            "build",
            f"--python={sys.executable}",
            "-o",
            output_directory,
            source,
        ]
    )
    (wheel,), (sdist,) = output_directory.glob("*.whl"), output_directory.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{source.as_uri()}"}


@pytest.fixture
def run_pip(tmp_path):
    """Yield a function that runs `uv pip` on a new, empty virtualenv in `tmp_path`."""
    uv = DEV_DIRECTORY / "installers/bin/uv"
    run_process([uv, "venv", f"--python={sys.executable}", tmp_path])
    yield lambda *arguments: run_process(
        [uv, "pip", *arguments, f"--python={tmp_path}"], cwd=tmp_path
    )
    # The Japanese dictionary alone is 250 MB.
    shutil.rmtree(tmp_path / "lib")


@pytest.mark.parametrize("kind", ["sdist", "git"])
def test_source_distribution_installs_same_files_as_wheel(kind, distributions, run_pip, tmp_path):
    def install_and_read_files(distribution):
        run_pip("install", "--no-deps", "--reinstall", distribution)
        [package] = tmp_path.glob("lib/*/site-packages/ckanext")
        return {path: path.read_bytes() for path in package.rglob("*") if path.is_file()}

    expected = install_and_read_files(distributions["wheel"])
    assert any(path.suffix == ".mo" for path in expected)
    assert install_and_read_files(distributions[kind]) == expected


def test_command_runs_without_ckan(distributions, run_pip, tmp_path):
    run_pip("install", distributions["wheel"])
    assert "ckan==" not in run_pip("freeze")

    def run_taghierarchy(*arguments):
        command = [tmp_path / "bin/taghierarchy", *arguments]
        return run_process(command, cwd=tmp_path, env=get_isolated_environment())

    sample = ROOT / "devtools/sample.jsonl"
    concepts = json.loads(run_taghierarchy("build", sample))["concepts"]
    assert "発電" in next(c["broader"] for c in concepts if c["name"] == "風力発電")
    assert "風力発電" in run_taghierarchy("build", sample, "--format=html")


def test_plugin_installs_and_uninstalls_on_stock_ckan(distributions, run_pip, tmp_path, services):
    overrides = f"--overrides={ROOT / 'devtools/overrides.txt'}"
    stock = f"ckan[requirements]=={version('ckan')}", "psycopg2-binary", "gunicorn"
    run_pip("install", "--compile-bytecode", overrides, *stock)
    before = set(run_pip("freeze").splitlines())
    run_pip("install", distributions["wheel"])
    assert before < set(run_pip("freeze").splitlines())

    with start_built_site(services, bin_directory=tmp_path / "bin") as site:
        assert count_datasets(site, "発電") > count_datasets(site, "風力発電") > 0
        suggestions = site.call("taghierarchy_suggest", title="風力発電")["ranked"]
        assert "風力発電" in [suggestion["tag"] for suggestion in suggestions]
        page = get_as_sysadmin(site, "/ja/dataset/").text
        assert "トピック" in page
        assert "防災・消防" in page
        assets = re.findall(r'"(/[^"]*webassets/taghierarchy/[^"]+)"', page)
        assert len(assets) == 2
        assert all("taghierarchy-" in get_as_sysadmin(site, path).text for path in assets)

        datasets = site.call("package_search", rows=1000, sort="name asc")["results"]
        site.worker.stop()
        site.ckan("db", "downgrade", "-p", "taghierarchy")
        run_pip("uninstall", "ckanext-taghierarchy")
        with Site(services, plugins=[], shares=site, bin_directory=tmp_path / "bin") as stock_site:
            assert (
                stock_site.call("package_search", rows=1000, sort="name asc")["results"] == datasets
            )
            assert get_as_sysadmin(stock_site, "/dataset/").status_code == 200
