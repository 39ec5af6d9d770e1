"""Compile an edit to the rules that carry it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..errors import InputError
from ..hierarchy.concepts import Concept, Hierarchy
from ..hierarchy.rules import Rule, get_effective_rules
from ..messages import N_
from ..text.normalizer import fold_text
from .checks import block_links_between, check_name_is_available
from .followers import find_followers

#: The label of each operation.
OPERATIONS = {
    "move": N_("Move"),
    "add_parent": N_("Add a parent"),
    "detach": N_("Unplace"),
    "merge": N_("Merge"),
    "split": N_("Split"),
    "rename": N_("Rename"),
    "exclude": N_("Exclude"),
    "group": N_("New grouping"),
}


class Edit(NamedTuple):
    #: A key of `OPERATIONS`.
    operation: str
    #: The names of the selected concepts.
    concepts: Sequence[str] = ()
    #: A parent, the concept to merge into, the tag to split off, or a new name.
    target: str = ""
    #: Whether a move to another topic includes the concepts of `find_followers`.
    include_related: bool = False


@dataclass(frozen=True)
class EditPlanner:
    """Plans edits of `hierarchy`, which was assembled with `rules`."""

    hierarchy: Hierarchy
    rules: Sequence[Rule]

    def plan_edit(self, edit: Edit) -> list[Rule]:
        """Return the rules to append, the main ones first. Raise `InputError` if there are none."""
        concepts = list(dict.fromkeys(map(self._require_concept, edit.concepts)))
        if not concepts and edit.operation != "group":
            raise InputError(N_("Select a concept first"))
        if len(concepts) > 1 and edit.operation in ("split", "rename"):
            raise InputError(N_("Select only one concept"))
        plan = getattr(self, f"_plan_{edit.operation}")
        new_rules = list(dict.fromkeys(plan(concepts, edit)))
        if not new_rules:
            raise InputError(N_("Nothing was changed, since the hierarchy is already that way"))
        for rule in new_rules:
            rule.validate()
            check_name_is_available(rule, self.hierarchy)
        return new_rules

    def _plan_move(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        parent = self._require_parent(edit.target, concepts)
        moved = [c for c in concepts if list(self.hierarchy.get_parents(c)) != [parent]]
        if edit.include_related:
            pinned = {self.hierarchy.find_concept(r.object) for r in self._get_rules("link")}
            moved += find_followers(self.hierarchy, moved, parent, set(filter(None, pinned)))
        yield from (Rule("link", parent.reference, concept.reference) for concept in moved)
        yield from self._block_former_links(moved, parent)

    def _plan_add_parent(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        parent = self._require_parent(edit.target, concepts)
        for concept in concepts:
            if not self.hierarchy.is_in_branch(concept, parent):
                yield Rule("link", parent.reference, concept.reference)

    def _plan_detach(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        return self._block_former_links([c for c in concepts if c in self.hierarchy.parents])

    def _plan_merge(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        target = self._require_concept(edit.target)
        if others := [concept.reference for concept in concepts if concept is not target]:
            yield from (Rule("merge", target.reference, other) for other in others)
            if not target.topic:
                # Without this rule, the most used tag would name the result.
                yield Rule("name", target.reference, target.name)
            yield from block_links_between(self.hierarchy, self.rules, [target.reference, *others])

    def _plan_split(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        members = self._get_members(concepts[0])
        tag = members.pop(fold_text(edit.target), None)
        if not tag or not members:
            message = N_("To split “{name}”, give one of its tags that is spelled unlike the rest")
            raise InputError(message, name=concepts[0].name)
        return (Rule("separate", member, tag) for member in members.values())

    def _plan_rename(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        if edit.target.strip() != concepts[0].name:
            yield Rule("name", concepts[0].reference, edit.target.strip())

    def _plan_exclude(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        return (Rule("exclude", name) for c in concepts for name in self._get_members(c).values())

    def _plan_group(self, concepts: list[Concept], edit: Edit) -> Iterator[Rule]:
        name = edit.target.strip()
        yield Rule("group", name)
        yield from (Rule("link", name, concept.reference) for concept in concepts)

    def _block_former_links(
        self, concepts: Sequence[Concept], new_parent: Concept | None = None
    ) -> Iterator[Rule]:
        """Block the links into `concepts`, and those that their present position makes redundant.

        A redundant link is not shown, but would keep a descendant under a former ancestor.
        """
        hierarchy = self.hierarchy
        for concept in concepts:
            parents = (p for p in hierarchy.get_parents(concept) if p is not new_parent)
            yield from (Rule("block", parent.reference, concept.reference) for parent in parents)
            ancestors = set(hierarchy.get_ancestors(concept)) - {new_parent, *concepts}
            for member in (concept, *hierarchy.get_descendants(concept)):
                visible_parents = () if member is concept else hierarchy.get_parents(member)
                for parent, block in self._blocks_by_child.get(member, ()):
                    if parent in ancestors and parent not in visible_parents:
                        yield block

    @cached_property
    def _blocks_by_child(self) -> dict[Concept, list[tuple[Concept, Rule]]]:
        """The broader concept of each learned or rule link, and the rule that blocks the link."""
        find = self.hierarchy.find_concept
        blocks: dict[Concept, list[tuple[Concept, Rule]]] = {}
        for link in self.hierarchy.build.relations.links:
            if (parent := find(link.broader)) and (child := find(link.narrower)):
                block = Rule("block", parent.reference, child.reference)
                blocks.setdefault(child, []).append((parent, block))
        for rule in self._get_rules("link"):
            if (parent := find(rule.subject)) and (child := find(rule.object)):
                blocks.setdefault(child, []).append((parent, rule._replace(kind="block")))
        return blocks

    def _get_rules(self, kind: str) -> list[Rule]:
        return [rule for rule in get_effective_rules(self.rules) if rule.kind == kind]

    def _get_members(self, concept: Concept) -> dict[str, str]:
        """Return the topic, groupings and tags that make up `concept`, by folded name."""
        names = [rule.subject for rule in self._get_rules("group")]
        groupings = [name for name in names if self.hierarchy.find_concept(name) is concept]
        return {fold_text(name): name for name in (concept.reference, *groupings, *concept.tags)}

    def _require_concept(self, name: str) -> Concept:
        if not fold_text(name):
            raise InputError(N_("A tag or name is missing"))
        if not (concept := self.hierarchy.find_concept(name)):
            raise InputError(N_("No concept is named “{name}”"), name=name)
        return concept

    def _require_parent(self, name: str, concepts: Sequence[Concept]) -> Concept:
        parent = self._require_concept(name)
        for concept in concepts:
            if self.hierarchy.is_in_branch(parent, concept):
                message = N_("“{name}” cannot go under “{parent}”, which is in its own branch")
                raise InputError(message, name=concept.name, parent=parent.name)
        return parent
