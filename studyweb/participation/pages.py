"""What all of the participant's responses have in common."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from studyweb.participation.errors import not_found
from studyweb.studies.models import Participant, Study
from studyweb.studies.prolific import completion_link
from studyweb.studies.statements import participant_with
from studyweb.studies.texts import filled

View = Callable[..., HttpResponse]
PASSING = ("preparing", "paused", "busy")


def public(*methods: str) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @login_not_required
        @csrf_exempt
        @require_http_methods(list(methods))
        @wraps(view)
        def respond(request: HttpRequest, **arguments: Any) -> HttpResponse:
            try:
                response = view(request, **arguments)
            except Http404:
                response = not_found(request)
            response["X-Study"] = "1"  # tells the page that this is not a hotel's login screen
            return response

        return respond

    return decorate


def find_participant(token: str) -> Participant:
    if participant := participant_with(token):
        return participant
    raise Http404


def page(
    request: HttpRequest, name: str, study: Study, participant: Participant | None = None, **context: Any
) -> HttpResponse:
    design = study.design
    common = {
        "title": design.title,
        "text": design.text,
        "language": design.language,
        "rtl": design.language.partition("-")[0] in settings.LANGUAGES_BIDI,
        "token": participant and participant.token,
        "can_withdraw": participant and participant.consented,
        "preview": participant and participant.source == Participant.Source.PREVIEW,
    }
    return render(request, f"participation/{name}.html", common | context)


def notice(request: HttpRequest, study: Study, reason: str, participant: Participant | None = None) -> HttpResponse:
    """A page that says why there is nothing to do."""
    prolific = study.design.prolific
    code = prolific and {"declined": prolific.no_consent_code, "failed": prolific.failed_code}.get(reason)
    from_prolific = "PROLIFIC_PID" in request.GET or (participant and participant.source == "prolific")
    return page(
        request,
        "notice",
        study,
        participant,
        message=study.design.text[reason],
        passing=reason in PASSING,
        preparing=reason == "preparing",
        prolific_link=from_prolific and code and completion_link(code),
        return_submission=from_prolific and not code and reason in ("declined", "full", "duplicate"),
    )


def consent_page(
    request: HttpRequest, study: Study, named: bool, participant: Participant | None = None, **context: Any
) -> HttpResponse:
    design = study.design
    length = filled(design.text["length"], trials=design.trials, minutes=design.minutes)
    return page(request, "consent", study, participant, length=length, named=named, **context)
