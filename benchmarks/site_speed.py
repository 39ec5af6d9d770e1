"""Time every page, action and command, with the plugin and on stock CKAN.

    ./dev run python benchmarks/site_speed.py SOURCE [--rows REGEX] [--warm-ups N]

Both sites serve the same data, and their requests alternate. A figure is a warm median over
inputs drawn from the catalogue with a fixed seed.
"""

import re
import time
from statistics import median

import click
from served import Client, Request, get_max_rss_megabytes, run_build_job, start_loaded_sites
from site_cases import Case, CaseFactory

from ckanext.taghierarchy.core.io.sources import read_source
from devtools.site import Site

SOLR_WARM_UP_COUNT = 1000


def warm_up_solr(site: Site, stock: Site, request_count: int) -> None:
    """Send `request_count` facet searches to each site, so that the JVM compiles that code."""
    requests = [
        Client(site).prepare_action("package_search", **{"facet.field": ["tags", "tag_tree"]}),
        Client(stock).prepare_action("package_search", **{"facet.field": ["tags"]}),
    ]
    for request in requests * request_count:
        request()


def measure_milliseconds(request: Request) -> float:
    start_time = time.perf_counter()
    request()
    return 1000 * (time.perf_counter() - start_time)


def measure_case(case: Case) -> str:
    """Return a table row. The first round is a warm-up, reported as its slowest request."""
    sides = [side for side in (case.plugin, case.stock) if side]
    times: list[list[float]] = [[] for _ in sides]
    for round_number in range(case.round_count + 1):
        for pair in zip(*sides, strict=False):
            # Alternate the order, because the second request finds Solr's caches warm.
            for side in sorted(range(len(pair)), reverse=round_number % 2 == 0):
                times[side].append(measure_milliseconds(pair[side]))
    cold_count = len(times[0]) // (case.round_count + 1)
    plugin, *stock = (median(side[cold_count:]) for side in times)
    comparison = f"{stock[0]:,.1f} | {plugin / stock[0]:.2f}" if stock else " | "
    return f"| {case.name} | {max(times[0][:cold_count]):,.0f} | {plugin:,.1f} | {comparison} |"


@click.command(help=__doc__)
@click.argument("source")
@click.option("--rows", default="", metavar="REGEX", help="Time only the rows that match.")
@click.option("--warm-ups", default=SOLR_WARM_UP_COUNT, show_default=True, help="Solr searches.")
def main(source: str, rows: str, warm_ups: int) -> None:
    datasets = read_source(source)
    with start_loaded_sites(datasets) as (site, stock):
        worker = site.start_worker()
        seconds, peak = run_build_job(site, worker)
        worker.stop()
        warm_up_solr(site, stock, warm_ups)
        click.echo(f"{len(datasets):,} datasets. Job: {seconds:.1f} s, peak {peak:,.0f} MB.\n")
        click.echo("| Milliseconds | Cold | Warm | Stock | Ratio | MB above stock so far |")
        click.echo("|---" * 6 + "|")
        for case in CaseFactory(site, stock, datasets).iter_cases():
            if not re.search(rows, case.name, re.IGNORECASE):
                continue
            row = measure_case(case)
            extra_megabytes = get_max_rss_megabytes(site.web) - get_max_rss_megabytes(stock.web)
            click.echo(f"{row} {extra_megabytes:,.0f} |")


if __name__ == "__main__":
    main()
