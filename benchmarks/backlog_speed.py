"""Time the "Needs tags" page and a batch, against stock CKAN on the same data.

./dev run python benchmarks/backlog_speed.py SOURCE
"""

import time
from statistics import median

import click
from served import Client, Request, run_build_job, start_loaded_sites

from ckanext.taghierarchy.core.io.sources import read_source
from devtools.processes import Process
from devtools.site import Site

PAGE = "/ckan-admin/tag-hierarchy/needs-tags"
ROUND_COUNT = 25
BATCH_SIZE = 200
POLL_INTERVAL = 1


def time_request(request: Request) -> float:
    start_time = time.perf_counter()
    request()
    return time.perf_counter() - start_time


def report_pages(site: Site, stock_site: Site) -> None:
    """Alternate each page with the stock search page, as the same sysadmin and anonymously."""
    backlog, admin = site.call("taghierarchy_backlog_list"), Client(site, True)
    requests = {
        "Stock search page, anonymous": Client(stock_site).prepare_page("/dataset/"),
        "Stock search page": Client(stock_site, True).prepare_page("/dataset/"),
        "Needs tags": admin.prepare_page(PAGE),
        "By tag": admin.prepare_page(PAGE, tag=backlog["tags"][0]["name"]),
        "Last page": admin.prepare_page(PAGE, offset=backlog["count"] - 1),
        "An organization's": admin.prepare_page(
            f"/organization/needs-tags/{backlog['organizations'][0]['name']}"
        ),
        "Coverage": admin.prepare_page(f"{PAGE}/coverage"),
    }
    rounds = [list(map(time_request, requests.values())) for _ in range(ROUND_COUNT)]
    for name, seconds in zip(requests, zip(*rounds, strict=True), strict=True):
        click.echo(f"{name}: {1000 * median(seconds):.0f} ms")


def report_batch(site: Site, stock_site: Site, worker: Process) -> None:
    """Time a batch between two loops of `package_patch`, each on other datasets."""
    pages = (
        site.call("taghierarchy_backlog_list", limit=BATCH_SIZE, offset=index * BATCH_SIZE)
        for index in range(2)
    )
    batch_ids, loop_ids = ([dataset["id"] for dataset in page["datasets"]] for page in pages)
    stock = Client(stock_site, True)
    patches = [stock.prepare_action("package_patch", id=i, tags=[{"name": "aa"}]) for i in loop_ids]
    loop_seconds = sum(map(time_request, patches[::2]))
    start_time = time.perf_counter()
    batch = site.call("taghierarchy_backlog_apply", datasets={i: ["bb"] for i in batch_ids})[
        "batch"
    ]
    while batch["state"] == "running":
        time.sleep(POLL_INTERVAL)
        batch = site.call("taghierarchy_batch_show", id=batch["id"], limit=0)
    click.echo(f"Batch: {time.perf_counter() - start_time:.1f} s for {batch['counts']}")
    # The build that follows the batch would slow the loop.
    worker.kill()
    loop_seconds += sum(map(time_request, patches[1::2]))
    click.echo(f"Loop of package_patch: {loop_seconds:.1f} s for {len(patches)}")


@click.command(help=__doc__)
@click.argument("source")
def main(source: str) -> None:
    with start_loaded_sites(read_source(source)) as (site, stock_site):
        worker = site.start_worker()
        run_build_job(site, worker)
        start_time = time.perf_counter()
        while (reply := site.call("taghierarchy_backlog_list"))["scan"]["state"] == "updating":
            time.sleep(POLL_INTERVAL)
        click.echo(f"Scan: {time.perf_counter() - start_time:.0f} s for {reply['count']} datasets")
        report_pages(site, stock_site)
        report_batch(site, stock_site, worker)


if __name__ == "__main__":
    main()
