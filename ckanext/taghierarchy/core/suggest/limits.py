"""Size limits for a draft."""

from ..corpus.dataset import Dataset
from ..errors import InputError
from ..messages import N_

MAX_TAGS = 1_000
#: In characters: for the title and the description together, and again for all the tags.
MAX_TEXT_LENGTH = 100_000


def check_draft(draft: Dataset) -> None:
    """Raise `InputError` if `draft` exceeds `MAX_TAGS` or `MAX_TEXT_LENGTH`."""
    if len(draft.tags) > MAX_TAGS:
        message = N_("Suggestions take at most {limit} tags, and there are {count}")
        raise InputError(message, limit=MAX_TAGS, count=len(draft.tags))
    if (length := len(draft.title) + len(draft.notes)) > MAX_TEXT_LENGTH:
        message = N_(
            "Suggestions take at most {limit} characters of title and description,"
            " and there are {count}"
        )
        raise InputError(message, limit=MAX_TEXT_LENGTH, count=length)
    if (length := sum(map(len, draft.tags))) > MAX_TEXT_LENGTH:
        message = N_("Suggestions take at most {limit} characters of tags, and there are {count}")
        raise InputError(message, limit=MAX_TEXT_LENGTH, count=length)
