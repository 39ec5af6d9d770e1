"""Error handling that keeps the plugin's failures out of CKAN's requests."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from .core.errors import InputError

log = logging.getLogger(__name__)

#: Characters of an unexpected exception's text that the status shows.
MAX_ERROR_LENGTH = 500


@contextmanager
def log_exceptions(operation: str) -> Iterator[None]:
    """Log and suppress any exception in the block. `operation` is a verb phrase for the log."""
    try:
        yield
    except Exception:
        log.exception("The tag hierarchy could not %s", operation)


def convert_to_input_error(error: Exception) -> InputError:
    """Return a new, displayable `InputError` for `error`, without its traceback."""
    if isinstance(error, InputError):
        return InputError(error.message, **error.fields)
    text = str(error)[:MAX_ERROR_LENGTH]
    return InputError("{name}: {text}", name=type(error).__name__, text=text)
