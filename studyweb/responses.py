"""Sending a stored file."""

import io

from django.http import HttpRequest, HttpResponse
from werkzeug.exceptions import RequestedRangeNotSatisfiable
from werkzeug.utils import send_file

from studyweb.storage import local_copy


def stored_response(request: HttpRequest, name: str, content_type: str) -> HttpResponse:
    """With byte ranges, which Safari needs, and with no name, date or tag that could tell clips apart."""
    try:
        sent = send_file(io.BytesIO(local_copy(name).read_bytes()), _without_file_wrapper(request), content_type)
    except RequestedRangeNotSatisfiable as error:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{error.length}"})
    headers = {key: value for key, value in sent.headers if key in ("Content-Type", "Content-Range")}
    headers |= {"Accept-Ranges": "bytes"}
    return HttpResponse(sent.iter_encoded(), status=sent.status_code, headers=headers)


def _without_file_wrapper(request: HttpRequest) -> dict[str, object]:
    """The server's wrapper expects a file descriptor."""
    return {key: value for key, value in request.META.items() if key != "wsgi.file_wrapper"}
