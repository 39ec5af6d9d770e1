"""Tags that were probably entered by mistake."""

import regex

from ..messages import N_
from ..text.normalizer import fold_text

#: Each pattern matches a whole folded tag, and has the message that flags it.
_MESSAGE_BY_PATTERN = {
    regex.compile(
        r"(?:please )?(?:enter|add|insert|type) (?:\w+ )?(?:keywords?|tags?)(?: here)?"
        r"|keywords?|tags?|n/a|none|null|undefined|tbd|todo|x{3,}"
        r"|(?:キーワード|タグ)(?:を入力.*)?|なし|未設定"
    ): N_("“{tag}” looks like a placeholder"),
    # Other numbers can be years or the names of services, such as 311.
    regex.compile(r"[0\p{P}\p{S}\s]+"): N_("“{tag}” has only zeros or punctuation"),
    regex.compile(r".+[;|].+|.+(?:[,、].+){3}"): N_("“{tag}” looks like several tags in one"),
}


def get_junk_message(tag: str) -> str:
    """Return an untranslated template that says why `tag` looks like a mistake, or "".

    >>> get_junk_message("roads; bridges")
    '“{tag}” looks like several tags in one'
    """
    folded = fold_text(tag)
    return next((text for p, text in _MESSAGE_BY_PATTERN.items() if p.fullmatch(folded)), "")
