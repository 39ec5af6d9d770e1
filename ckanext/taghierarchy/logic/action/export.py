"""The public export of the whole hierarchy."""

import zlib

from ckan.plugins import toolkit as tk
from ckan.types import Context, DataDict

from ... import config
from ...adapters import public_datasets
from ...adapters.solr import fetch_index_version
from ...core.hierarchy.assemble import assemble_hierarchy
from ...core.io import writers
from ...query.redaction import Redaction, get_hidden_tags, get_redaction
from ...snapshot import CacheRegion, Snapshot, get_snapshot
from .. import schema
from ..types.browse import FileReply
from .base import define_action

#: Compressed exports, by format, locale and the hash of what is left out. The size is in bytes.
_EXPORTS: CacheRegion[tuple[str, str, int], bytes] = CacheRegion(32 * 2**20, len)


@tk.side_effect_free
@define_action(schema.make_export_schema)
def taghierarchy_export(context: Context, data: DataDict) -> FileReply:
    """Export the whole hierarchy.

    :param format: ``json`` (the default), ``skos``, ``csv`` or ``html``
    :returns: the file's ``content``, ``media_type`` and ``filename``
    """
    snapshot, version = get_snapshot(), fetch_index_version()
    redaction, hidden_tags = get_redaction(snapshot, version), get_hidden_tags(snapshot, version)
    format_name, locale = data["format"], public_datasets.get_locale()

    def compress_export() -> bytes:
        text = _render_export(snapshot, redaction, hidden_tags, format_name, locale)
        return zlib.compress(text.encode(), level=1)

    key = format_name, locale, hash((redaction, hidden_tags))
    compressed = snapshot.cache.get_or_compute(_EXPORTS, key, compress_export)
    file_format = writers.FORMATS[format_name]
    return {
        "content": zlib.decompress(compressed).decode(),
        "media_type": file_format.media_type,
        "filename": f"tag-hierarchy.{file_format.extension}",
    }


def _render_export(
    snapshot: Snapshot,
    redaction: Redaction,
    hidden_tags: frozenset[str],
    format_name: str,
    locale: str,
) -> str:
    hierarchy = snapshot.hierarchy
    if hidden_tags or redaction.build is not hierarchy.build:
        min_confidence = config.get_min_confidence()
        hierarchy = assemble_hierarchy(redaction.build, snapshot.rules, min_confidence, hidden_tags)
    return writers.export_hierarchy(
        hierarchy, format_name, _get_base_uri(), language=locale, translate=tk._
    )


def _get_base_uri() -> str:
    """Return the prefix of a concept's URI: its page without a locale, the same for all users."""
    protocol, host = tk.h.get_site_protocol_and_host()
    root = (tk.config.get("ckan.root_path") or "").replace("/{{LANG}}", "").rstrip("/")
    return f"{protocol}://{host}{root}/tag-hierarchy/concept?name="
