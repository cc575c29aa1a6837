"""Django's WSGI handler, without its upkeep around each request.

Django would set a script prefix and a URL table for the thread, tidy up databases and caches,
and look for a transaction to open. No request here uses any of them.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from django.core.handlers.exception import response_for_exception
from django.core.handlers.wsgi import WSGIRequest
from django.urls import resolve
from django.utils.log import log_response

_resolve = lru_cache(1_024)(resolve)


def application(environ: dict[str, Any], start_response: Callable[..., object]) -> list[bytes]:
    request = WSGIRequest(environ)
    try:
        match = _resolve(request.path_info)
        response = match.func(request, **match.kwargs)
        if hasattr(response, "render"):
            response.render()
    except Exception as error:  # noqa: BLE001  (Django answers each kind, and logs it)
        response = response_for_exception(request, error)
    request.close()
    if response.status_code >= 500:
        log_response("%s: %s", response.reason_phrase, request.path, response=response)
    start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
    return [response.content]
