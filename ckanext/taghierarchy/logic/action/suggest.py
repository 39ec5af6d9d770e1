"""Actions that suggest and complete tags for a dataset that is being edited."""

from ckan import model
from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ...core.corpus.dataset import Dataset
from ...core.suggest import MAX_TAGS, MAX_TEXT_LENGTH, check_draft
from ...query.completions import find_completions
from ...query.form_types import CompletionDict, SuggestionsDict
from ...query.spellings import SpellingSelector
from ...query.suggestions import SuggestionBuilder
from ...query.tag_validation import get_tag_validator
from ...query.visibility import HierarchyView
from ...snapshot import get_snapshot
from .. import schema
from .base import define_action

DRAFT_PARAMETERS = ("title", "notes", "tags", "owner_org")


@tk.side_effect_free
@define_action(schema.make_suggest_schema)
def taghierarchy_suggest(context: Context, data: DataDict) -> SuggestionsDict:
    """Suggest tags for a draft, or for a saved dataset.

    :param tags: the tags entered so far, as a list or a comma-separated string
    :param title: the draft's title
    :param notes: its description
    :param owner_org: its organization's id or name
    :param id: the id or name of the dataset being edited, which is then not its own evidence.
        Without the four parameters above, their values are read from that dataset
    :param type: its dataset type, whose validators apply
    :param focus: a concept to list the broader and narrower tags of, instead of the entered tags
    :param limit: the length of each list; 8 by default, 50 at most
    :param offset: the number of narrower tags to skip
    :returns: ``ranked``; the groups ``text``, ``related``, ``broader`` and ``narrower``;
        ``topics`` without a tag to add; ``next_offset``; and ``focus``
    """
    if data["id"] and data.keys().isdisjoint(DRAFT_PARAMETERS):
        draft, dataset_type = _read_saved_draft(context, data["id"])
    else:
        draft, dataset_type = _make_draft(data), ""
    selector = _make_selector(context, data["type"] or dataset_type)
    builder = SuggestionBuilder(selector, draft, data["limit"])
    return builder.build_reply(data["focus"], data["offset"])


@tk.side_effect_free
@define_action(schema.make_tag_autocomplete_schema)
def taghierarchy_tag_autocomplete(context: Context, data: DataDict) -> list[CompletionDict]:
    """Complete a tag by spelling, then by typo correction, then by meaning.

    :param q: the typed text; width, case, accents and kana type are ignored
    :param type: the dataset type, whose validators apply
    :param limit: 10 by default, 50 at most
    :returns: public tags in the site's usual spelling, each with ``name``, ``count``, ``match``,
        ``matched_name`` and ``reason``
    """
    return find_completions(_make_selector(context, data["type"]), data["q"], data["limit"])


def _make_selector(context: Context, dataset_type: str) -> SpellingSelector:
    snapshot = get_snapshot()
    view = HierarchyView.for_public(snapshot, with_counts=False)
    return SpellingSelector(view, get_tag_validator(snapshot, context, dataset_type))


def _make_draft(data: DataDict) -> Dataset:
    organization = model.Group.get(data["owner_org"]) if data.get("owner_org") else None
    package = model.Package.get(data["id"]) if data["id"] else None
    draft = Dataset(
        key=package.id if package else "",
        title=data.get("title", ""),
        notes=data.get("notes", ""),
        tags=tuple(data.get("tags", ())),
        organization=organization.id if organization else "",
    )
    check_draft(draft)
    return draft


def _read_saved_draft(context: Context, dataset_id: str) -> tuple[Dataset, str]:
    """Return a dataset that the caller may read, truncated to a draft's limits, and its type."""
    package = tk.get_action("package_show")({**context}, {"id": dataset_id})
    tags = (tag["name"] for tag in package.get("tags", ()) if not tag.get("vocabulary_id"))
    draft = Dataset(
        key=package["id"],
        title=(package["title"] or "")[:MAX_TEXT_LENGTH],
        notes=(package.get("notes") or "")[:MAX_TEXT_LENGTH],
        tags=tuple(tags)[:MAX_TAGS],
        organization=package["owner_org"] or "",
    )
    return draft, package["type"]
