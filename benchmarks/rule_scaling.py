"""Measure how the CPU time and memory of loading rules grow with their number.

./dev run python benchmarks/rule_scaling.py
"""

import random
import time
import tracemalloc
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from ckanext.taghierarchy.core.corpus.corpus import Corpus
from ckanext.taghierarchy.core.corpus.dataset import Dataset
from ckanext.taghierarchy.core.errors import InputError
from ckanext.taghierarchy.core.hierarchy.assemble import assemble_hierarchy
from ckanext.taghierarchy.core.hierarchy.build import Build, LearnedRelations
from ckanext.taghierarchy.core.hierarchy.rules import Rule, check_acyclic
from ckanext.taghierarchy.core.pipeline import make_build

SIZES = 5_000, 50_000


def make_hub(size: int) -> list[Rule]:
    edges = (edge for i in range(size // 2) for edge in ((f"p{i}", "hub"), ("hub", f"c{i}")))
    return [Rule("link", *edge) for edge in edges]


def make_separated_merges(size: int) -> list[Rule]:
    merges = [Rule("merge", f"t{i}", f"m{i}") for i in range(size)]
    return merges + [Rule("separate", f"t{i}", f"t{i + 1}") for i in range(size // 250)]


def make_cycle(size: int) -> list[Rule]:
    rules = [Rule("link", f"t{a}", f"t{b}") for a, b in pairwise([*range(size), 0])]
    return random.Random(0).sample(rules, len(rules))


def load_rules(build: Build, rules: list[Rule]) -> None:
    with suppress(InputError):
        check_acyclic(rules)
    assemble_hierarchy(build, rules)


def measure_case(make_rules: Callable[[int], list[Rule]], size: int) -> str:
    corpus = Corpus(Dataset(str(i), tags=(f"t{i}",)) for i in range(size))
    build, rules = make_build(corpus, "auto", LearnedRelations()), make_rules(size)
    start = time.process_time()
    load_rules(build, rules)
    seconds = time.process_time() - start
    tracemalloc.start()
    load_rules(build, rules)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{seconds:.2f} s, {peak_bytes / 1e6:.0f} MB"


CASES = {
    "A hub of links between absent tags": make_hub,
    "Merges, with a separate rule for every 250": make_separated_merges,
    "One cycle of links": make_cycle,
}

if __name__ == "__main__":
    print("| Rules, on as many tags |", " | ".join(f"{size:,}" for size in SIZES), "|")
    for name, make_rules in CASES.items():
        print("|", name, "|", " | ".join(measure_case(make_rules, size) for size in SIZES), "|")
