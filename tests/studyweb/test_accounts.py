import re

from django.contrib.auth.models import User
from django.test import Client

from studyweb.dashboard.accounts import login_link

PASSWORD = "a long enough phrase"


def account(name, password=PASSWORD):
    return {"username": name, "password1": password, "password2": password}


def logged_in(client):
    return client.get("/dashboard/").status_code == 200


def invitation(researcher):
    return re.search(r"(/join/\w+/)", researcher.do("/dashboard/lab/invite/", note="a mate"))[1]


def test_the_first_account_has_no_password_until_its_link_sets_one(db, client):
    link = login_link()
    assert Client().get(link[:-3] + "xx/").status_code == 403
    assert "Set up your account" in client.get(link, follow=True).text
    assert Client().get(link).status_code == 403 and not User.objects.get().has_usable_password()
    assert "too common" in client.post("/dashboard/account/", account("first", "password123")).text
    client.post("/dashboard/account/", account("first"))
    assert logged_in(client) and Client().login(username="first", password=PASSWORD)
    assert "Old password" in client.get("/dashboard/account/").text


def test_a_link_from_the_terminal_replaces_a_lost_password(db, client):
    User.objects.create_user("first", password="forgotten")
    client.get(login_link("first"))
    client.post("/dashboard/account/", account("first"))
    assert Client().login(username="first", password=PASSWORD)


def test_an_invitation_makes_one_account_which_can_be_removed(researcher):
    link, mate = invitation(researcher), Client()
    assert "/join/" not in researcher.read("/dashboard/lab/")
    assert "has that name" in mate.post(link, account("Researcher")).text
    mate.post(link, account("mate"))
    assert logged_in(mate) and Client().post(link, account("third")).status_code == 403
    first, second = User.objects.order_by("pk")
    mate.post(f"/dashboard/lab/accounts/{first.pk}/remove/")
    researcher.do(f"/dashboard/lab/accounts/{second.pk}/remove/")
    assert logged_in(researcher) and not logged_in(mate)


def test_a_revoked_or_old_invitation_makes_none(researcher, clock):
    revoked, old = invitation(researcher), invitation(researcher)
    researcher.do(re.search(r'action="([^"]+revoke/)"', researcher.read("/dashboard/lab/"))[1])
    assert Client().get(revoked).status_code == 403 and Client().get(old).status_code == 200
    clock.advance(8 * 24 * 3600)
    assert Client().post(old, account("late")).status_code == 403 and User.objects.count() == 1
