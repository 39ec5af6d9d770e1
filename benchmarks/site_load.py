"""Put a site under load for minutes, and report errors, wrong counts, memory and the worker's time.

./dev run python benchmarks/site_load.py mixed SOURCE
./dev run python benchmarks/site_load.py harvest SOURCE
"""

import json
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import click
import networkx as nx
import requests
from served import Client, get_max_rss_megabytes, run_build_job, start_loaded_sites

from ckanext.taghierarchy.core.io.sources import read_source
from devtools.processes import wait_for
from devtools.site import Site

REBUILD_INTERVAL = 60
CHECKED_CONCEPT_COUNT = 200

Task = Callable[[], object]
main = click.Group(help=__doc__)
minutes_option = click.option("--minutes", default=5.0, show_default=True)


def repeat_tasks(tasks: Sequence[Task], minutes: float) -> Counter[str]:
    """Repeat each task in a separate thread. Return the counts of runs and of failures."""
    deadline = time.monotonic() + 60 * minutes

    def repeat_task(task: Task) -> Counter[str]:
        run_counts: Counter[str] = Counter()
        while time.monotonic() < deadline:
            try:
                task()
                run_counts[task.__name__] += 1
            except requests.RequestException as error:
                run_counts[f"FAILED {error}"] += 1
        return run_counts

    with ThreadPoolExecutor(len(tasks)) as pool:
        return sum(pool.map(repeat_task, tasks), Counter())


def make_search_task(site: Site, names: Sequence[str], seed: int) -> Task:
    client, rng = Client(site), random.Random(seed)

    def send_search() -> None:
        name = rng.choice(names)
        requests = [
            client.prepare_page("/dataset/", tag_tree=name),
            client.prepare_page("/dataset/", q=name),
            client.prepare_page("/tag-hierarchy", q=name),
            client.prepare_action(
                "package_search", ext_tag_tree=name, **{"facet.field": ["tag_tree"]}
            ),
            client.prepare_action("taghierarchy_suggest", title=name),
            client.prepare_action("taghierarchy_tag_autocomplete", q=name[:3]),
        ]
        rng.choice(requests)()

    return send_search


def make_edit_task(site: Site, names: Sequence[str]) -> Task:
    client, rng, numbers = Client(site, is_admin=True), random.Random(0), count()
    (organization,) = site.call("organization_list", limit=1)
    valid_tags = [name for name in names if len(name) > 1 and name.isalnum()]

    def edit_dataset() -> None:
        name = f"load-test-{time.time_ns()}-{next(numbers)}"
        tags = [{"name": tag} for tag in rng.sample(valid_tags, 3)]
        client.prepare_action("package_create", name=name, tags=tags, owner_org=organization)()
        change = rng.choice([{"tags": tags[:1]}, {"private": True}, {"state": "deleted"}])
        client.prepare_action("package_patch", id=name, **change)()

    return edit_dataset


def export_concepts(site: Site) -> list[dict]:
    return json.loads(site.call("taghierarchy_export")["content"])["concepts"]


def count_mismatches(site: Site) -> int:
    """Compare the filter, the facet and the concept action with sets made from the database."""
    concepts = export_concepts(site)
    graph = nx.DiGraph((parent, c["name"]) for c in concepts for parent in c["broader"])
    graph.add_nodes_from((c["name"], c) for c in concepts)
    with site.storage.transaction() as cursor:
        cursor.execute(
            """SELECT tag.name, array_agg(package.id)
            FROM package JOIN package_tag ON package_id = package.id JOIN tag ON tag.id = tag_id
            WHERE package.state = 'active' AND package_tag.state = 'active' AND NOT private
            GROUP BY tag.name"""
        )
        datasets_by_tag = dict(cursor.fetchall())

    def get_expected_count(name: str) -> int:
        tags = (t for n in (name, *nx.descendants(graph, name)) for t in graph.nodes[n]["tags"])
        return len({dataset for tag in tags for dataset in datasets_by_tag[tag]})

    facet = site.call("package_search", token="", **{"facet.field": ["tag_tree"]})["facets"]
    counts = list(facet["tag_tree"].items())
    for name in (concept["name"] for concept in concepts[:CHECKED_CONCEPT_COUNT]):
        counts += [
            (name, site.call("package_search", token="", ext_tag_tree=name, rows=0)["count"]),
            (name, site.call("taghierarchy_concept_show", token="", name=name)["count"]),
        ]
    return sum(actual != get_expected_count(name) for name, actual in counts)


def run_mixed_load(site: Site, minutes: float) -> None:
    worker, _ = site.start_worker(), site.start_worker()
    run_build_job(site, worker)
    names = [concept["name"] for concept in export_concepts(site)[:2000]]
    sizes: list[float] = []

    def request_rebuild() -> None:
        site.call("taghierarchy_rebuild")
        time.sleep(REBUILD_INTERVAL)
        sizes.append(get_max_rss_megabytes(site.web))

    search_tasks = [make_search_task(site, names, seed) for seed in range(3)]
    run_counts = repeat_tasks(
        [*search_tasks, make_edit_task(site, names), request_rebuild], minutes
    )
    site.call("taghierarchy_rebuild")
    wait_for(lambda: site.call("taghierarchy_status")["state"] == "current", timeout=900)
    logs = site.web_log.read_text() + site.worker_log.read_text()
    click.echo(
        f"Done: {dict(run_counts)}\n"
        f"Tracebacks in the logs: {logs.count('Traceback')}\n"
        f"Wrong counts after the final build: {count_mismatches(site)}\n"
        f"Largest web process by the minute, in MB: {[round(size) for size in sizes]}"
    )


@main.command("mixed")
@click.argument("source")
@minutes_option
def measure_mixed_load(source: str, minutes: float) -> None:
    """Search, edit and rebuild concurrently, on three web processes and two workers."""
    with start_loaded_sites(read_source(source), processes=3) as (site, _):
        run_mixed_load(site, minutes)


@main.command("harvest")
@click.argument("source")
@minutes_option
def measure_harvest_load(source: str, minutes: float) -> None:
    """Edit continuously, and report the fraction of time that one worker spends on builds."""
    with start_loaded_sites(read_source(source)) as (site, _):
        worker = site.start_worker()
        run_build_job(site, worker)
        is_busy: list[bool] = []

        def sample_worker() -> None:
            # The worker forks for each job, so this counts a job's start-up too.
            is_busy.append(len(worker.get_process_tree()) > idle_process_count)
            time.sleep(0.1)

        time.sleep(2)
        idle_process_count = len(worker.get_process_tree())
        names = [concept["name"] for concept in export_concepts(site)]
        run_counts = repeat_tasks([make_edit_task(site, names), sample_worker], minutes)
        click.echo(
            f"Done: {dict(run_counts)}\nThe worker was busy {sum(is_busy) / len(is_busy):.0%}"
        )


if __name__ == "__main__":
    main()
