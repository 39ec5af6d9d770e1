"""The gettext marker for deferred translation."""


def N_(message: str) -> str:
    """Mark `message` for extraction. The code that displays it calls gettext."""
    return message
