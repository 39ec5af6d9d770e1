"""The files of an embedding model: in a directory, in the Hugging Face cache, or on the hub."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..messages import N_
from ..progress import ProgressCallback, ignore_progress

DEFAULT_MODEL = "minishlab/potion-multilingual-128M"
#: The commit to load for each model id. Any other model is loaded from its main branch.
PINNED_REVISIONS = {DEFAULT_MODEL: "73908c3438cf03b6a01bcb9611d62b23d0726f08"}
TOKENIZER_FILE = "tokenizer.json"
WEIGHTS_FILE = "model.safetensors"
MODEL_FILES = (TOKENIZER_FILE, WEIGHTS_FILE)
#: Seconds to wait for the first response. That request is not retried.
PROBE_TIMEOUT = 10
#: The upper bound in seconds on each later wait for the hub, whatever ``HF_HUB_*`` variables say.
MAX_REQUEST_TIMEOUT = 60


def locate_model(model: str, progress: ProgressCallback = ignore_progress) -> Path:
    """Return the directory that has the files of `model`, a directory or a Hugging Face id.

    A model that is in the local cache causes no network request. Any other is downloaded.
    """
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import try_to_load_from_cache

    _validate_model_id(model)
    revision = PINNED_REVISIONS.get(model)
    paths = [try_to_load_from_cache(model, name, revision=revision) for name in MODEL_FILES]
    if all(isinstance(path, str) for path in paths):
        return Path(str(paths[0])).parent
    return _download_model(model, progress)


def _validate_model_id(model: str) -> None:
    from huggingface_hub.errors import HFValidationError
    from huggingface_hub.utils import validate_repo_id

    try:
        validate_repo_id(model)
    except HFValidationError as error:
        message = N_("The embedding model {model} is neither a directory nor a Hugging Face id")
        raise InputError(message, model=model) from error


def _download_model(model: str, progress: ProgressCallback) -> Path:
    """Download the files of `model` to the Hugging Face cache, and return their directory."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HTTPError

    revision = PINNED_REVISIONS.get(model)
    progress(N_("Downloading the embedding model"))
    try:
        with _limit_request_timeouts():
            # `hf_hub_download` retries for minutes, so an unreachable hub is detected first.
            url = hf_hub_url(model, TOKENIZER_FILE, revision=revision)
            get_hf_file_metadata(url, timeout=PROBE_TIMEOUT)
            bar_class = _make_progress_bar_class(progress)
            for name in MODEL_FILES:
                path = hf_hub_download(model, name, revision=revision, tqdm_class=bar_class)
    except (OSError, HTTPError) as error:
        message = N_(
            "Cannot download the embedding model {model}: {cause}. Run “taghierarchy"
            " download-model DIRECTORY” on a host that can reach Hugging Face, copy the directory"
            " here and set embedding_model to it; or set embedding_model to none."
        )
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(message, model=model, cause=cause) from error
    return Path(path).parent


@contextmanager
def _limit_request_timeouts() -> Iterator[None]:
    """Cap the timeouts of the hub client's requests at `MAX_REQUEST_TIMEOUT`."""
    from huggingface_hub import get_session

    def limit_timeouts(request: Any) -> None:
        request.extensions["timeout"] = {
            phase: min(seconds or MAX_REQUEST_TIMEOUT, MAX_REQUEST_TIMEOUT)
            for phase, seconds in request.extensions["timeout"].items()
        }

    hooks = get_session().event_hooks["request"]
    hooks.append(limit_timeouts)
    try:
        yield
    finally:
        hooks.remove(limit_timeouts)


def _make_progress_bar_class(progress: ProgressCallback) -> Any:
    """Return a tqdm class that prints nothing and reports megabytes to `progress`."""
    from tqdm import tqdm

    class ProgressAdapter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            total = self.total or 0
            progress(N_("Downloading the embedding model"), self.n // 10**6, total // 10**6)

    return ProgressAdapter
