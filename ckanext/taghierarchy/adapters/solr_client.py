"""The HTTP client for Solr's select handler."""

import json
import os
from collections.abc import Mapping
from functools import cache, partial
from typing import Any
from urllib.parse import urljoin

import requests
from ckan.lib.search import SearchError
from ckan.lib.search.common import make_connection
from ckan.plugins import toolkit as tk

from .background import CircuitBreaker, CircuitOpenError

#: In seconds. The plugin's output is optional, so it waits less than CKAN's `solr_timeout`.
REQUEST_TIMEOUT = 5
MAX_REDIRECTS = 5
#: A web request stops waiting at this fraction of the timeout, which opens the circuit breaker.
BREAKER_TIMEOUT_FRACTION = 0.8

# Echoing, logging and macro expansion each take time in proportion to the size of the request.
_DEFAULT_PARAMS = {"q": "*:*", "rows": 0, "echoParams": "none"}
_URL_QUERY = "wt=json&logParamsList=&expandMacros=false"


def run_select(
    params: Mapping[str, Any], facets: Mapping[str, Any] | None = None, is_bulk: bool = False
) -> dict[str, Any]:
    """Return Solr's reply to `params` and the JSON `facets`, or raise `SearchError`.

    A request that `is_bulk` has CKAN's `solr_timeout` instead of `REQUEST_TIMEOUT`.
    """
    body = json.dumps({"params": {**_DEFAULT_PARAMS, **params}, "facet": facets or {}})
    timeout = tk.config["solr_timeout"]
    timeout = timeout if is_bulk else min(timeout, REQUEST_TIMEOUT)
    # The messages omit the cause's text: it may hold Solr's password, or tags that are not public.
    try:
        post = partial(_get_client(os.getpid(), tk.config["solr_url"]).post_json, body, timeout)
        response = _get_breaker(timeout).call(post)
        content = response.content
    except CircuitOpenError as error:
        raise SearchError("Solr is not responding") from error
    except requests.Timeout as error:
        raise SearchError(f"Solr did not respond within {timeout} seconds") from error
    except requests.RequestException as error:
        raise SearchError("The connection to Solr failed") from error
    if response.status_code != requests.codes.ok:
        cause = requests.HTTPError(response.text[:1000])
        raise SearchError(f"Solr returned HTTP {response.status_code}") from cause
    return json.loads(content)


class _Client:
    """Posts through a connection pool, with proxies and credentials resolved once.

    `Session.post` resolves them for each request, which takes longer than Solr's response.
    """

    def __init__(self, url: str) -> None:
        self._session = requests.Session()
        request = requests.Request("POST", url, {"Content-Type": "application/json"})
        self._template = self._session.prepare_request(request)
        self._settings: Mapping[str, Any] = self._session.merge_environment_settings(
            url, {}, None, None, None
        )
        self._adapter = self._session.get_adapter(url)

    def post_json(self, body: str, timeout: float) -> requests.Response:
        """Post `body`, and again to each redirect target: `requests` drops it on a 301 or 302."""
        request = self._template.copy()
        request.prepare_body(body, None)
        for _ in range(MAX_REDIRECTS + 1):
            response = self._adapter.send(request, timeout=timeout, **self._settings)
            if not response.is_redirect:
                break
            response.close()
            request = request.copy()
            request.prepare_url(urljoin(response.url, response.headers["Location"]), None)
            self._session.rebuild_auth(request, response)
        return response


@cache
def _get_breaker(timeout: float) -> CircuitBreaker:
    return CircuitBreaker("Querying Solr", BREAKER_TIMEOUT_FRACTION * timeout)


@cache
def _get_client(process_id: int, solr_url: str) -> _Client:
    """Return one client per `process_id`, since a forked child must not share sockets."""
    return _Client(f"{make_connection().url.rstrip('/')}/select?{_URL_QUERY}")
