"""Accounts. The first is set up through a link from the terminal, so the site never has a default password."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator as tokens
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_http_methods

from paintjury.errors import PaintjuryError, listing
from studyweb.dashboard.models import Invitation
from studyweb.dashboard.pages import action, form_page
from studyweb.home import site_url
from studyweb.turns import in_turn

FIRST_NAME = "researcher"
INVITED_FOR = timedelta(days=7)
BY_LINK = "came by link"


def login_link(name: str | None = None) -> str:
    """Works once: its token covers the time of the last login. With no name, it is for the first account."""
    accounts = User.objects.order_by("pk")
    if name is None:
        user = accounts.first() or User.objects.create_user(FIRST_NAME)
    elif not (user := accounts.filter(username=name).first()):  # type: ignore[assignment]
        raise PaintjuryError(
            f"{name}: is not an account. There are: {listing([u.username for u in accounts]) or 'none'}."
        )
    return site_url() + reverse("login-link", args=[user.pk, tokens.make_token(user)])


@login_not_required
@require_GET
def by_link(request: HttpRequest, user: int, token: str) -> HttpResponse:
    account = User.objects.filter(pk=user, is_active=True).first()
    if account and tokens.check_token(account, token):
        login(request, account)
        request.session[BY_LINK] = True
        if not account.has_usable_password() and "look" not in request.GET:
            return redirect("account")
    elif not request.user.is_authenticated:
        return render(request, "dashboard/login.html", {"spent": True}, status=403)
    return redirect("overview")


@form_page
def account(request: HttpRequest) -> HttpResponse:
    """Whoever came by a link from the terminal needs no old password."""
    user, form = cast(User, request.user), cast(Any, None)
    first = not user.has_usable_password()
    if first or request.session.get(BY_LINK):
        form = _AccountForm(request.POST or None, instance=User.objects.get(pk=user.pk))
    else:
        form = PasswordChangeForm(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, saved := form.save())
        if saved is not user:
            login(request, saved)
        request.session.pop(BY_LINK, None)
        messages.success(request, "Your account is set up." if first else "Your password is changed.")
        return redirect("overview")
    return render(request, "dashboard/account.html", {"form": form, "first": first})


class _AccountForm(UserCreationForm):
    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if User.objects.filter(username__iexact=name).exclude(pk=self.instance.pk).exists():
            self.add_error("username", "Somebody has that name.")
        return name


@require_GET
def lab(request: HttpRequest) -> HttpResponse:
    context = {
        "accounts": User.objects.order_by("pk"),
        "invitations": Invitation.objects.filter(expires__gt=timezone.now()).order_by("pk"),
        "link": request.session.pop("invitation", ""),
    }
    return render(request, "dashboard/lab.html", context)


@action("lab")
def invite(request: HttpRequest) -> None:
    secret, note = secrets.token_hex(16), " ".join(request.POST.get("note", "").replace("\0", "").split())[:100]
    expires, by = timezone.now() + INVITED_FOR, request.user.get_username()
    Invitation.objects.create(digest=_digest(secret), note=note or "Somebody", by=by, expires=expires)
    request.session["invitation"] = site_url() + reverse("join", args=[secret])


@action("lab")
def revoke(request: HttpRequest, pk: int) -> str:
    Invitation.objects.filter(pk=pk).delete()
    return "That link no longer works."


@action("lab")
def remove(request: HttpRequest, pk: int) -> str:
    user = get_object_or_404(User, pk=pk)
    if user in (request.user, User.objects.order_by("pk").first()):
        raise PaintjuryError("You can't remove yourself, or the first account.")
    Invitation.objects.filter(by=user.username).delete()
    user.delete()
    return f"{user.username} can no longer log in. What they made stays."


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.objects.filter(digest=_digest(secret), expires__gt=timezone.now())
    form = _AccountForm(request.POST or None)
    if invitation.exists() and form.is_valid():
        user = form.save(commit=False)  # hashing is slow, and so comes before the turn
        with in_turn():
            if invitation.delete()[0]:
                user.save()
        if user.pk:
            login(request, user)
            return redirect("overview")
    if not invitation.exists():
        return render(request, "dashboard/login.html", {"spent": True}, status=403)
    return render(request, "dashboard/account.html", {"form": form, "invited": True})


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
