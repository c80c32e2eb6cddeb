"""What every request and response goes through."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse

MOST_BODY_BYTES = 4 * 2**20
# The hash is of the empty string: plotly adds an empty style element, and fills it through the DOM.
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; object-src 'none'; base-uri 'none'; "
    "style-src 'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='; form-action 'self'; frame-ancestors 'none'"
)


def takes_bytes(most: int) -> Callable[[Any], Any]:
    """Lets a logged-in researcher send this view a larger body than any other takes."""

    def decorate(view: Any) -> Any:
        view.most_bytes = most
        return view

    return decorate


class Guards:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponse]) -> None:
        self.respond = respond

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.respond(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        """Before anything reads the body, and so before a file in it could fill the disk."""
        length = request.META.get("CONTENT_LENGTH") or "0"
        most = view.most_bytes if hasattr(view, "most_bytes") and request.user.is_authenticated else MOST_BODY_BYTES
        if str(length).isdecimal() and int(length) <= most:
            return None
        limit = f"{most // 2**30} GB" if most >= 2**30 else f"{most // 2**20} MB"
        return HttpResponse(f"That is more than the limit of {limit}.", status=413, content_type="text/plain")
