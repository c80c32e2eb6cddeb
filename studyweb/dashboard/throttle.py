"""Logging in by password, with few guesses. No address is kept, so guesses are counted by the name tried."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.utils import timezone
from django.utils.crypto import salted_hmac

from studyweb.dashboard.models import Guess
from studyweb.turns import in_turn

MOST_FOR_A_NAME, REMEMBERED = 5, timedelta(minutes=15)
# For all names together. Checking a password takes a core a third of a second, which participants need.
MOST_A_MINUTE = 30


class ThrottledLogin(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        """A guess is counted before it is checked, so that many at once gain nothing."""
        name, now = self.cleaned_data.get("username", ""), timezone.now()
        mark = salted_hmac("login", name.casefold(), algorithm="sha256").hexdigest()
        _refuse_past_limits(mark)
        with in_turn():
            Guess.objects.filter(made__lt=now - REMEMBERED).delete()
            Guess.objects.create(mark=mark, made=now)
        _refuse_past_limits(mark, own=1)
        cleaned = super().clean()
        if self.get_user():
            Guess.objects.filter(mark=mark).delete()
        return cleaned


def _refuse_past_limits(mark: str, own: int = 0) -> None:
    now = timezone.now()
    if (
        Guess.objects.filter(mark=mark, made__gte=now - REMEMBERED).count() - own >= MOST_FOR_A_NAME
        or Guess.objects.filter(made__gte=now - timedelta(minutes=1)).count() - own >= MOST_A_MINUTE
    ):
        raise forms.ValidationError(
            "Too many wrong passwords. Wait 15 minutes, or use `paintjury login` on the server."
        )
