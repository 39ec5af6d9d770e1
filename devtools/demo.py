"""Serve a catalogue on a real CKAN with the plugin and a worker, until interrupted."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import suppress

from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.io.sources import read_source
from devtools import ROOT
from devtools.processes import Process, find_free_port
from devtools.services import Services
from devtools.site import PLUGIN, Site

SAMPLE = ROOT / "devtools/sample.jsonl"
NO_TIMEOUT = float("inf")


def print_progress(message: str) -> None:
    print(message, file=sys.stderr)


def build_hierarchy(site: Site, worker: Process) -> None:
    def get_final_status() -> dict[str, object] | None:
        status = site.call(f"{PLUGIN}_status")
        return status if status["build"] or status["error"] else None

    site.ckan(PLUGIN, "rebuild")
    if error := worker.wait_until(get_final_status, NO_TIMEOUT)["error"]:
        print_progress(f"The build failed: {error}")


def serve_demo(datasets: Sequence[Dataset], port: int) -> None:
    print_progress("Starting PostgreSQL, Solr, Redis and CKAN")
    config = {
        "ckan.site_title": "Tag hierarchy demo",
        "ckanext.taghierarchy.home_page": "true",
        "ckanext.taghierarchy.menu_entry": "true",
    }
    with Services() as services, Site(services, config=config, port=port) as site:
        print_progress(f"Loading {len(datasets):,} datasets")
        site.load(datasets)
        print_progress("Building the hierarchy")
        build_hierarchy(site, site.start_worker())
        print(
            f"Site:     {site.url}/dataset/\n"
            f"Japanese: {site.url}/ja/dataset/\n"
            f"Login:    {site.sysadmin.name} / {site.sysadmin.password}\n"
            f"Logs:     {site.directory}",
            flush=True,
        )
        print_progress("Ctrl-C stops the site and erases its data")
        # Returns only by raising: at Ctrl-C, or with the log if the web server exits.
        site.web.wait_until(lambda: False, NO_TIMEOUT)


def main() -> None:
    parser = argparse.ArgumentParser("./dev demo", description=__doc__)
    parser.add_argument(
        "--catalog",
        default=str(SAMPLE),
        metavar="SOURCE",
        help="a dump file or a CKAN portal's URL (default: an invented city's datasets)",
    )
    parser.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    options = parser.parse_args()
    try:
        port = find_free_port(options.port)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot use port {options.port}: {error}")
    try:
        datasets = read_source(options.catalog)
    except InputError as error:
        parser.error(str(error))
    serve_demo(datasets, port)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
