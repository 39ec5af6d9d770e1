"""Why a tag is suggested or proposed, by the code in its `why`."""

from ckan.plugins import toolkit as tk

from ..core.messages import N_

REASON_TEMPLATES = {
    "named": N_("Named in the title or description"),
    "similar": N_("Used on datasets with a similar title or description"),
    "organization": N_("Used by this organization"),
    "together": N_("Used together with {tag}"),
    "hierarchy": N_("Near {tag} in the hierarchy"),
    "popular": N_("Used on this site"),
    "broader": N_("Broader than {tag}"),
    "narrower": N_("Narrower than {tag}"),
    "title": N_("Approved term in the title"),
    "description": N_("Approved term in the description"),
    "group": N_("Approved term that names one of its groups"),
}


def describe_reason(why: str, because: str = "") -> str:
    """Return the translated reason `why`, which may refer to the tag `because`."""
    return tk._(REASON_TEMPLATES[why]).format(tag=because.strip())
