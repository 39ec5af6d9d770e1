"""Documents over HTTP: a catalogue file, or the pages of a CKAN portal's package_search."""

import io
import json
import time
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import urlsplit, urlunsplit

import regex
import requests
from urllib3.exceptions import InvalidHeader, LocationParseError, MaxRetryError
from urllib3.util import Retry

from ...errors import InputError
from ...progress import ProgressCallback
from ..files import get_extension
from .documents import MAX_DOCUMENT_LENGTH, Document, iter_stream_documents, parse_json

#: The page size starts at CKAN's default maximum, and is halved after each server error.
MAX_PAGE_SIZE = 1000
MIN_PAGE_SIZE = 10
TIMEOUT_SECONDS = 120
#: Attempts for one request. The delay doubles after each, for a total of about two minutes.
MAX_ATTEMPTS = 9
INITIAL_DELAY_SECONDS = 0.5
#: The upper bound of a delay, including one that a Retry-After header asks for.
MAX_DELAY_SECONDS = 300
CHUNK_BYTES = 2**20

_FILE_EXTENSIONS = (".json", ".jsonl", ".jsonld", ".ndjson", ".gz")
#: What follows the site's root in the URL of its API or of its search page.
_PAGE_PATH = regex.compile(r"/api(?:/.*)?$|(?:/dataset)?/*$")

Result = TypeVar("Result")


class _TransientError(Exception):
    """A failure that a later attempt may not have."""

    def __init__(self, cause: str, retry_after: float = 0, is_rate_limit: bool = False) -> None:
        super().__init__(cause)
        self.retry_after, self.is_rate_limit = retry_after, is_rate_limit


def iter_url_documents(url: str, progress: ProgressCallback) -> Iterator[Document]:
    """Yield the documents of the JSON file at `url`, or else the pages of the portal at `url`."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"{url} is not a valid URL: {error}") from error
    extension = get_extension(parts.path)
    with requests.Session() as session:
        client = _Client(session, progress)
        if extension in _FILE_EXTENSIONS:
            content = client.call_with_retries(url, lambda: client.download(url))
            stream = io.BufferedReader(io.BytesIO(content))
            yield from iter_stream_documents(stream, url, is_gzipped=extension == ".gz")
        else:
            path = _PAGE_PATH.sub("", parts.path, count=1) + "/api/3/action/package_search"
            endpoint = urlunsplit((parts.scheme, parts.netloc, path, "", ""))
            yield from _SearchPager(client, endpoint).iter_pages()


class _Client:
    """HTTP requests with exponential backoff. urllib3's retries do not cover a truncated body."""

    def __init__(self, session: requests.Session, progress: ProgressCallback) -> None:
        self.session, self.progress = session, progress
        self._has_connected = False

    def call_with_retries(self, url: str, request: Callable[[], Result]) -> Result:
        """Call `request` until it raises no `_TransientError`, at most `MAX_ATTEMPTS` times."""
        attempt = 0
        while True:
            attempt += 1
            try:
                return request()
            except _TransientError as error:
                if attempt == MAX_ATTEMPTS:
                    message = f"Cannot read {url} after {attempt} attempts: {error}"
                    raise InputError(message) from error
                backoff = INITIAL_DELAY_SECONDS * 2 ** (attempt - 1)
                delay = min(max(backoff, error.retry_after), MAX_DELAY_SECONDS)
                self.progress(f"Retrying in {delay:g} s: {error}")
                time.sleep(delay)

    def download(self, url: str, query: dict[str, Any] | None = None) -> bytes:
        """Return the body of one GET request."""
        try:
            with self.session.get(url, params=query, timeout=TIMEOUT_SECONDS, stream=True) as reply:
                self._has_connected = True
                _check_status(reply, url)
                return _read_body(reply, url)
        except (
            requests.ConnectionError,
            requests.Timeout,
            requests.exceptions.ChunkedEncodingError,
            requests.exceptions.ContentDecodingError,
        ) as error:
            # A host that never accepted a connection is probably mistyped.
            if not self._has_connected and isinstance(error.args[0], MaxRetryError):
                raise InputError(f"Cannot connect to {url}: {error.args[0].reason}") from error
            raise _TransientError(f"the reply timed out or was truncated ({error})") from error
        except (requests.RequestException, LocationParseError) as error:
            raise InputError(f"Cannot read {url}: {error}") from error


def _check_status(reply: requests.Response, url: str) -> None:
    cause = f"the server returned HTTP {reply.status_code}"
    is_rate_limit = reply.status_code == HTTPStatus.TOO_MANY_REQUESTS
    if is_rate_limit or reply.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        raise _TransientError(cause, _get_retry_after(reply), is_rate_limit)
    if not reply.ok:
        raise InputError(f"Cannot read {url}: {cause}")


def _get_retry_after(reply: requests.Response) -> float:
    try:
        return Retry().get_retry_after(reply.raw) or 0
    except InvalidHeader:
        return 0


def _read_body(reply: requests.Response, url: str) -> bytes:
    body = io.BytesIO()
    for chunk in reply.iter_content(CHUNK_BYTES):
        if body.tell() + len(chunk) > MAX_DOCUMENT_LENGTH:
            raise InputError(f"The reply of {url} is larger than {MAX_DOCUMENT_LENGTH:,} bytes")
        body.write(chunk)
    return body.getvalue()


class _SearchPager:
    """Reads package_search in id order, whatever page size the portal allows."""

    def __init__(self, client: _Client, endpoint: str) -> None:
        self.client, self.endpoint = client, endpoint
        self.offset, self.page_size = 0, MAX_PAGE_SIZE

    def iter_pages(self) -> Iterator[Document]:
        """Yield a list of records for each page. Consecutive pages may overlap.

        CKAN counts an index entry that it cannot convert to a record, but omits it from the page.
        A short page may also mean a lower page size limit, so the offset advances only by the
        number of records received.
        """
        seen_ids: set[str] = set()
        first_page_ids: list[str] = []
        while True:
            records, total = self.client.call_with_retries(self.endpoint, self._fetch_page)
            ids = [record["id"] for record in records]
            first_page_ids = first_page_ids or ids
            is_offset_ignored = self.offset > 1 and ids == first_page_ids
            is_cut_off = not ids and total - self.offset > len(first_page_ids)
            if is_offset_ignored or is_cut_off:
                raise InputError(
                    f"{self.endpoint} stopped after {len(seen_ids):,} of {total:,} datasets"
                )
            yield Document(f"{self.endpoint}?start={self.offset}", records)
            seen_ids.update(ids)
            self.offset += len(ids)
            self.client.progress("Reading datasets", min(self.offset, total), total)
            if not ids or self.offset >= total:
                break
        if len(seen_ids) < total:
            self.client.progress(f"The portal counts {total:,} datasets but sent {len(seen_ids):,}")

    def _fetch_page(self) -> tuple[list[dict[str, Any]], int]:
        query = {"rows": self.page_size, "start": self.offset, "sort": "id asc"}
        try:
            return self._parse_page(self.client.download(self.endpoint, query))
        except _TransientError as error:
            if not error.is_rate_limit:
                self.page_size = max(self.page_size // 2, MIN_PAGE_SIZE)
            raise

    def _parse_page(self, body: bytes) -> tuple[list[dict[str, Any]], int]:
        try:
            reply = parse_json(body.decode(json.detect_encoding(body)))
        except (ValueError, RecursionError) as error:
            # After the first page, even HTML is a temporary error page and not another product.
            if self.offset or body.lstrip()[:1] in (b"", b"{"):
                raise _TransientError("the reply is not complete JSON") from error
            reply = None
        match reply:
            case {"result": {"count": int(total), "results": list(records)}} if all(
                isinstance(record, dict) and isinstance(record.get("id"), str) for record in records
            ):
                return records, total
        raise InputError(f"{self.endpoint} did not return a CKAN package_search reply")
