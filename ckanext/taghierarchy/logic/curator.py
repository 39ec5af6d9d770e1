"""The hierarchy and the rules as one curator may see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ckan import authz
from ckan.plugins import toolkit as tk
from ckan.types import Context

from .. import config, snapshot
from ..adapters.public_datasets import get_locale
from ..adapters.solr import fetch_index_version
from ..core.hierarchy.assemble import assemble_hierarchy
from ..core.hierarchy.concepts import Hierarchy
from ..core.hierarchy.diff import MAX_EXAMPLES, ItemSummary, diff_hierarchies
from ..core.hierarchy.rules import RULE_KINDS, Rule
from ..core.io.backup import RuleRecord
from ..core.text.normalizer import fold_text
from ..query.redaction import Redaction, get_hidden_tags, get_redaction

_PUBLIC_HIERARCHIES = snapshot.CacheRegion[tuple[Redaction, frozenset[str]], Hierarchy](1)


@dataclass(frozen=True)
class CuratorView:
    """One snapshot. Unless the user is a sysadmin, it lacks all that is no longer public."""

    user: str
    is_sysadmin: bool
    current: snapshot.Snapshot

    @classmethod
    def from_context(cls, context: Context) -> "CuratorView":
        user = context.get("user") or ""
        is_sysadmin = bool(context.get("ignore_auth")) or authz.is_sysadmin(user)
        return cls(user, is_sysadmin, snapshot.get_snapshot())

    @cached_property
    def hierarchy(self) -> Hierarchy:
        redaction, hidden_tags = self._withdrawn
        if not hidden_tags and redaction.build is redaction.source:
            return self.current.hierarchy
        return self.current.cache.get_or_compute(
            _PUBLIC_HIERARCHIES, self._withdrawn, lambda: self._assemble(self.current.rules)
        )

    def has_name(self, name: str) -> bool:
        """Return whether `name` is a concept, or an excluded tag that the user may see."""
        spellings = self.hierarchy.build.spellings.get(fold_text(name), ())
        is_public = not self._withdrawn[1].issuperset(spellings)
        return is_public or self.hierarchy.find_concept(name) is not None

    def can_see_name(self, name: str) -> bool:
        return self.is_sysadmin or self.has_name(name)

    def can_see_rule(self, record: RuleRecord) -> bool:
        """Return whether the rule is the user's own, or cannot contain a private tag."""
        if self.is_sysadmin or record.author == self.user:
            return True
        return record.rule.kind != "exclude_pattern" and all(map(self.has_name, record.rule.tags))

    def preview_changes(self, new_rules: Sequence[Rule]) -> dict[str, ItemSummary]:
        """Return every change that appending `new_rules` would make."""
        after = self._assemble([*self.current.rules, *new_rules])
        return diff_hierarchies(self.hierarchy, after, None)

    def load_changes(self) -> dict[str, ItemSummary]:
        """Load the latest snapshot, and return the changes since this view's."""
        latest = CuratorView(self.user, self.is_sysadmin, snapshot.get_snapshot())
        return diff_hierarchies(self.hierarchy, latest.hierarchy, MAX_EXAMPLES)

    @cached_property
    def _withdrawn(self) -> tuple[Redaction, frozenset[str]]:
        """The datasets and the tags of the build that the user may not see."""
        if self.is_sysadmin:
            return Redaction(self.current.hierarchy.build), frozenset()
        version = fetch_index_version()
        return get_redaction(self.current, version), get_hidden_tags(self.current, version)

    def _assemble(self, rules: Sequence[Rule]) -> Hierarchy:
        redaction, hidden_tags = self._withdrawn
        return assemble_hierarchy(redaction.build, rules, config.get_min_confidence(), hidden_tags)


def format_rule(rule: Rule, hierarchy: Hierarchy) -> str:
    """Return `rule` as a translated sentence, with display names in place of references."""
    names = {"subject": rule.subject, "object": rule.object}
    for field, name in zip(names, rule.tags, strict=False):
        concept = hierarchy.find_concept(name)
        if not concept or name != concept.reference:
            continue
        if concept.is_named_by_rule and rule.kind in ("link", "block"):
            names[field] = concept.name
        elif concept.topic:
            names[field] = concept.topic.get_name(get_locale())
    return tk._(RULE_KINDS[rule.kind]).format(**names)


def format_changes(changes: dict[str, ItemSummary]) -> str:
    """Return a translated line with the size of each kind of change, and its first items."""
    headings = {
        "links_added": tk._("New links"),
        "links_removed": tk._("Links gone"),
        "merges": tk._("Merged concepts"),
        "separations": tk._("Separated concepts"),
        "renames": tk._("Renamed concepts"),
        "exclusions": tk._("Excluded tags"),
        "groupings": tk._("New groupings"),
        "groupings_removed": tk._("Topics and groupings gone"),
        "inclusions": tk._("Tags included again"),
    }
    parts = [_format_summary(text, changes[kind]) for kind, text in headings.items()]
    return " ".join(filter(None, parts))


def _format_summary(heading: str, summary: ItemSummary, example_count: int = 3) -> str:
    examples = summary["examples"][:example_count] + ["…"] * (summary["count"] > example_count)
    return f"{heading}: {summary['count']:,} ({', '.join(examples)})." if examples else ""
