"""What every request and response goes through."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

from studyweb.outages import FULL, explain, outage
from studyweb.participation.errors import unavailable

MOST_BODY_BYTES = 4 * 2**20
SECONDS_BETWEEN_LOGS = 10
# The hash is of the empty string: plotly adds an empty style element, and fills it through the DOM.
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; object-src 'none'; base-uri 'none'; "
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; form-action 'self'; frame-ancestors 'none'"
)

logger = logging.getLogger(__name__)


def takes_bytes(most: int) -> Callable[[Any], Any]:
    """Lets a logged-in researcher send this view a larger body than any other takes."""

    def decorate(view: Any) -> Any:
        view.most_bytes = most
        return view

    return decorate


class Guards:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond, self.logged = respond, -math.inf

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.respond(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        """Before anything reads the body, and so before a file in it could fill the disk."""
        length = request.META.get("CONTENT_LENGTH") or "0"
        upload = hasattr(view, "most_bytes") and request.content_type == "multipart/form-data"
        most = view.most_bytes if upload and request.user.is_authenticated else MOST_BODY_BYTES
        if not str(length).isdecimal() or int(length) > most:
            limit = f"{most // 2**30} GB" if most >= 2**30 else f"{most // 2**20} MB"
            return HttpResponse(f"That is more than the limit of {limit}.", status=413, content_type="text/plain")
        if b"%00" in request.get_full_path().encode() + _form(request):  # PostgreSQL can't hold it
            return HttpResponse("Text can't hold a NUL character.", status=400, content_type="text/plain")
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """Neither reply is an acknowledgement, so a participant's page keeps the answer and sends it again."""
        if not (kind := outage(error)):
            return None
        if time.monotonic() - self.logged > SECONDS_BETWEEN_LOGS:
            self.logged = time.monotonic()
            logger.error(explain(error))
        response = unavailable(request, full=kind == FULL)
        response._has_been_logged = True  # type: ignore[attr-defined]
        return response


def _form(request: HttpRequest) -> bytes:
    return request.body if request.content_type == "application/x-www-form-urlencoded" else b""
