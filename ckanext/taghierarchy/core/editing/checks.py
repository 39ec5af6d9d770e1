"""Checks of new rules against the concepts that their names refer to."""

from collections.abc import Callable, Sequence

from ..errors import InputError
from ..hierarchy.concepts import Hierarchy
from ..hierarchy.rules import Rule, check_acyclic, get_effective_rules
from ..messages import N_


def check_name_is_available(rule: Rule, hierarchy: Hierarchy) -> None:
    """Raise `InputError` if `rule` gives a concept or a new grouping the name of another."""
    if rule.kind == "group" and (owner := hierarchy.find_concept(rule.subject)):
        message = N_("“{name}” already names the concept “{concept}”. Put concepts under that one.")
        raise InputError(message, name=rule.subject, concept=owner.name)
    owner = hierarchy.find_concept(rule.object) if rule.kind == "name" else None
    if owner and owner is not hierarchy.find_concept(rule.subject):
        message = N_("“{name}” is another concept. Merge the two instead.")
        raise InputError(message, name=rule.object)


def check_concepts_acyclic(
    hierarchy: Hierarchy,
    rules: Sequence[Rule],
    new_rules: Sequence[Rule],
    is_visible: Callable[[str], bool] = bool,
) -> None:
    """Raise `InputError` if `new_rules` close a cycle with `rules`, in any spelling of a concept.

    The message shows only the names for which `is_visible` is true.
    """

    def resolve_name(name: str) -> str:
        concept = hierarchy.find_concept(name)
        return concept.name if concept else name

    resolved = [
        Rule(rule.kind, resolve_name(rule.subject), resolve_name(rule.object))
        for rule in reversed(get_effective_rules([*rules, *new_rules]))
        if rule.kind in ("link", "block", "merge", "separate")
    ]
    check_acyclic([rule for rule in resolved if rule.subject != rule.object], is_visible)


def block_links_between(
    hierarchy: Hierarchy, rules: Sequence[Rule], names: Sequence[str]
) -> list[Rule]:
    """Return a block for each link rule among the concepts of `names`, so that they can merge."""
    concepts = set(filter(None, map(hierarchy.find_concept, names)))
    return [
        rule._replace(kind="block")
        for rule in get_effective_rules(rules)
        if rule.kind == "link" and concepts.issuperset(map(hierarchy.find_concept, rule.tags))
    ]
