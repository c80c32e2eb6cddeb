"""The pages for a wrong link and for a fault of ours. No study is known, so they are in the browser's language."""

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext_noop as _


def not_found(request: HttpRequest, exception: Exception | None = None) -> HttpResponse:
    advice = _("Check that the whole link was copied. A link stops working when its data is deleted.")
    return _error(request, 404, _("There is no such page"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    advice = _("Answers that you have already given are saved. Reload this page in a moment to go on.")
    return _error(request, 500, _("Something went wrong"), advice)


def unavailable(request: HttpRequest, full: bool) -> HttpResponse:
    advice = _("Answers that you have already given are saved. Reload this page in a moment to go on.")
    if full:
        return _error(request, 507, _("The server's disk is full, so nothing new can be saved"), advice)
    return _error(request, 503, _("The server can't save or load anything just now"), advice)


def _error(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    with translation.override(translation.get_language_from_request(request)):
        context = {"title": translation.gettext(title), "message": translation.gettext(message)}
        language = translation.get_language() if context["title"] != title else "en"
    return HttpResponse(render_to_string("participation/notice.html", context | {"language": language}), status=status)
