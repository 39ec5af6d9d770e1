"""Rules: curators' decisions, which outlive builds."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import networkx as nx
import regex

from ..errors import InputError
from ..messages import N_
from ..text.normalizer import fold_text
from .graphs import get_component_indices
from .patterns import compile_pattern

#: The description of each kind of rule. Only some kinds have an object.
RULE_KINDS = {
    "link": N_("{subject} is broader than {object}"),
    "block": N_("{subject} is not broader than {object}"),
    "merge": N_("{subject} and {object} are one concept"),
    "separate": N_("{subject} and {object} are different concepts"),
    "name": N_("The concept of {subject} is named {object}"),
    "exclude": N_("The tag {subject} is left out"),
    "exclude_pattern": N_("Tags that match {subject} are left out"),
    "group": N_("{subject} is a grouping concept"),
}
MAX_NAME_LENGTH = 500
MAX_RULES = 200_000
#: An error message shows this many edges of a cycle.
MAX_CYCLE_EDGES_SHOWN = 20

#: NUL and surrogates, which PostgreSQL cannot store.
UNSTORABLE_CHARACTER = regex.compile("[\0\ud800-\udfff]")
_OPPOSITE_KINDS = {"block": "link", "separate": "merge"}


class Rule(NamedTuple):
    """`subject` and `object` are stored as typed. They match tags after folding."""

    kind: str
    subject: str
    object: str = ""

    def validate(self) -> None:
        """Raise `InputError` if the rule is malformed, regardless of other rules."""
        if self.kind not in RULE_KINDS:
            message = N_("“{kind}” is not a kind of rule. The kinds are: {kinds}")
            raise InputError(message, kind=self.kind, kinds=", ".join(RULE_KINDS))
        has_object = "{object}" in RULE_KINDS[self.kind]
        if not fold_text(self.subject) or (has_object and not fold_text(self.object)):
            raise InputError(N_("A tag or name is missing"))
        if self.object and not has_object:
            message = N_("This kind of rule takes one name. Leave out the second, “{name}”.")
            raise InputError(message, name=self.object[:MAX_NAME_LENGTH])
        if any(len(text) > MAX_NAME_LENGTH or UNSTORABLE_CHARACTER.search(text) for text in self):
            message = N_("A tag or name is plain text of {limit} characters at most")
            raise InputError(message, limit=MAX_NAME_LENGTH)
        if self.kind != "name" and fold_text(self.subject) == fold_text(self.object):
            message = N_("“{first}” and “{second}” are the same tag")
            raise InputError(message, first=self.subject, second=self.object)
        if self.kind == "exclude_pattern":
            compile_pattern(self.subject)

    @property
    def tags(self) -> tuple[str, ...]:
        """Those of `subject` and `object` that refer to existing tags or concepts."""
        if self.kind in ("exclude_pattern", "group"):
            return ()
        return (self.subject,) if self.kind in ("name", "exclude") else (self.subject, self.object)

    @property
    def conflict_key(self) -> tuple[str, ...]:
        """Of two rules with equal keys, the later overrides the earlier."""
        kind = _OPPOSITE_KINDS.get(self.kind, self.kind)
        if kind == "exclude_pattern":
            return kind, self.subject
        if kind == "name":
            return kind, fold_text(self.subject)
        pair = [fold_text(self.subject), fold_text(self.object)]
        return kind, *(sorted(pair) if kind == "merge" else pair)


def get_effective_rules(rules: Sequence[Rule]) -> list[Rule]:
    """Return those of `rules`, given oldest first, that are not overridden, the latest first."""
    latest: dict[tuple[str, ...], Rule] = {}
    for rule in reversed(rules):
        latest.setdefault(rule.conflict_key, rule)
    return list(latest.values())


def check_acyclic(rules: Sequence[Rule], is_visible: Callable[[str], bool] = bool) -> None:
    """Raise an `InputError` that shows the path, if `rules` put a concept under itself.

    The path has an ellipsis for each name for which `is_visible` is false.
    """
    rules = get_effective_rules(rules)
    graph = nx.DiGraph()
    for rule in rules:
        first, second = fold_text(rule.subject), fold_text(rule.object)
        if rule.kind == "link":
            graph.add_edge(first, second, is_link=True)
        elif rule.kind == "merge":
            graph.add_edges_from([(first, second), (second, first)])
    component: dict[str, int] = get_component_indices(graph)
    for broader, narrower, is_link in graph.edges(data="is_link"):
        if is_link and component[broader] == component[narrower]:
            cycle = [broader, *nx.shortest_path(graph, narrower, broader)]
            message = N_("The rules would form a cycle: {path}")
            raise InputError(message, path=_format_cycle(cycle, graph, rules, is_visible))


def _format_cycle(
    cycle: list[str], graph: nx.DiGraph, rules: Sequence[Rule], is_visible: Callable[[str], bool]
) -> str:
    as_typed = {fold_text(text): text for rule in rules for text in (rule.subject, rule.object)}
    as_typed |= {name: "…" for name in cycle if not is_visible(name)}
    edges = [f"{'→' if graph[a][b] else '='} {as_typed[b]}" for a, b in pairwise(cycle)]
    if len(edges) > MAX_CYCLE_EDGES_SHOWN:
        edges[MAX_CYCLE_EDGES_SHOWN - 1 : -1] = ["→ …"]
    return " ".join([as_typed[cycle[0]], *edges])
