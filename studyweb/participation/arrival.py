"""The study's own link. Only agreeing creates a participant, so a bot that fetches the link creates none."""

from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from studyweb.participation.pages import consent_page, notice, page, public
from studyweb.studies import prolific
from studyweb.studies.enrolment import Refused, check_admission, enrol, identified, new_token
from studyweb.studies.links import preview_key
from studyweb.studies.models import Participant, Study

COOKIE = "participant"
COOKIE_SECONDS = 90 * 24 * 3600
Source = Participant.Source


@public("GET", "HEAD", "POST")
def welcome(request: HttpRequest, slug: str) -> HttpResponse:
    study = get_object_or_404(Study.objects.defer("settings", "source"), slug=slug)
    try:
        return _welcome(request, study)
    except Refused as refusal:
        return notice(request, study, refusal.reason)


def go_on(request: HttpRequest, participant: Participant) -> HttpResponse:
    """Send them to their own page, and let the study's link know them in this browser."""
    response = redirect("stage", participant.token)
    if participant.source != Source.PREVIEW:
        path = reverse("welcome", args=[participant.study.slug])
        response.set_cookie(
            COOKIE,
            participant.token,
            COOKIE_SECONDS,
            path=path,
            secure=request.is_secure(),
            httponly=True,
            samesite="Lax",
        )
    return response


def _welcome(request: HttpRequest, study: Study) -> HttpResponse:
    design, now = study.design, timezone.now()
    source = _source(request, study)
    identity = prolific.identity_from(request.GET.dict()) if source == Source.PROLIFIC else None
    if identity and (known := identified(study, identity)):
        return go_on(request, known)
    signer = signing.Signer(salt=f"enrol {study.slug} {source}")
    try:
        token = signer.unsign(request.POST.get("ticket", ""))
    except signing.BadSignature:
        token = ""
    if source == Source.LINK:
        known = study.participants.filter(token=request.COOKIES[COOKIE]).first() if COOKIE in request.COOKIES else None
        if known and known.token != token and not (design.shared_computers and "new" in request.GET):
            return page(request, "returning", study, resume=known.token, shared=design.shared_computers)
        if not design.open_link:
            raise Refused("needs_link")
    if "declined" in request.POST:
        raise Refused("declined")
    if token:
        return go_on(request, enrol(study, token, source, now, identity))
    check_admission(study, source, now)
    ticket = signer.sign(new_token())
    return consent_page(request, study, bool(identity), ticket=ticket, preview=source == Source.PREVIEW)


def _source(request: HttpRequest, study: Study) -> str:
    if "preview" in request.GET:
        if not constant_time_compare(request.GET["preview"], preview_key(study)):
            raise Refused("needs_link")
        return Source.PREVIEW
    if request.GET.get("PROLIFIC_PID") and (study.design.prolific or study.design.open_link):
        return Source.PROLIFIC if prolific.identity_from(request.GET.dict()) else Source.PREVIEW
    return Source.LINK
