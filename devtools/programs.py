"""Install the programs that CKAN needs from conda-forge, without root.

With a Python version as the argument, install that Python instead.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler

from devtools import DEV_DIRECTORY

PROGRAMS_PREFIX = DEV_DIRECTORY / "programs"
POSTGRESQL_PREFIX = DEV_DIRECTORY / "postgresql"

PACKAGES = {
    PROGRAMS_PREFIX: ["apache-solr 9.*", "openjdk >=21", "redis-server"],
    # A separate prefix, so that it is small enough to clone.
    POSTGRESQL_PREFIX: ["postgresql"],
}
LAST_PYTHON_WITH_GENSIM_WHEEL = rattler.Version("3.13")


def clone_environment(source: Path, target: Path) -> None:
    """Install the packages of `source` in `target`. A copy would keep the paths of `source`."""
    records: list[rattler.RepoDataRecord] = [
        rattler.PrefixRecord.from_path(path) for path in source.glob("conda-meta/*.json")
    ]
    asyncio.run(rattler.install(records, target, show_progress=False))


def get_python_packages(version: str) -> dict[Path, list[str]]:
    """Return the prefix of Python `version`, with the conda packages to install in it."""
    # CKAN loads libmagic from the prefix of its Python.
    packages = [f"python {version}.*", "libmagic"]
    if rattler.Version(version) > LAST_PYTHON_WITH_GENSIM_WHEEL:
        packages.append("gensim 4.4.*")
    return {DEV_DIRECTORY / f"python-{version}": packages}


async def install_packages(packages_by_prefix: dict[Path, list[str]]) -> None:
    virtual_packages = rattler.VirtualPackage.detect()
    for target, packages in packages_by_prefix.items():
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=virtual_packages)
        await rattler.install(records, target)


if __name__ == "__main__":
    asyncio.run(install_packages(get_python_packages(sys.argv[1]) if sys.argv[1:] else PACKAGES))
    # rattler's threads occasionally abort the interpreter during its shutdown.
    os._exit(0)
