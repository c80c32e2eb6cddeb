"""A participant who speaks HTTP, as the pages' scripts do, on a clock that the test moves."""

import json
import re
import time
from urllib.parse import urlencode
from urllib.request import urlopen

from django.test import Client

PID, SUBMISSION = "5e9088a8a4b6ed018b45ba7b", "671b8e95b17f88050648883e"


def prolific_query(pid=PID, submission=SUBMISSION):
    return f"?PROLIFIC_PID={pid}&STUDY_ID={'c' * 24}&SESSION_ID={submission}"


class Person:
    def __init__(self, study, clock, query="", link=None):
        self.study, self.clock, self.client, self.link = study, clock, Client(), link
        self.door = f"/s/{study.slug}/{query}"

    def page(self):
        return self.client.get(self.link or self.door, follow=True).text

    def ticket(self):
        return {"ticket": re.search(r'name="ticket" value="([^"]+)"', self.client.get(self.door).text)[1]}

    def agree(self):
        if self.link:
            self.send("consent")
        else:
            self.link = self.client.post(self.door, self.ticket()).url
        return self

    def send(self, stage, **fields):
        return self.client.post(self.link, {"stage": stage, **fields})

    def start(self):
        self.agree()
        self.send("background")
        self.send("instructions")
        return self

    def trial(self):
        return self.client.get(f"{self.link}trial").json()["trial"]

    def post(self, position, **fields):
        return self.client.post(f"{self.link}{position}/", fields)

    def answer(self, choice=None, attentive=True):
        design, trial = self.study.design, self.trial()
        answers = [choice or design.options[0]] * len(design.asked)
        if trial["check"]:
            told = re.search("“(.+)”", trial["check"])[1].lower()
            answers.append(told if attentive else next(each for each in design.options if each != told))
        self.clock.advance(design.seconds + 2)
        reply = self.post(trial["position"], answer=answers).json()
        assert reply["saved"]
        return reply["trial"]

    def finish(self, choice=None, attentive=True):
        while self.answer(choice, attentive):
            pass
        self.send("comment")
        return self

    def media(self, position, name="left.mp4", **headers):
        return self.client.get(f"{self.link}{position}/{name}", headers=headers)


def join(link, **options):
    """A participant of a real server. Gives their own link."""
    ticket = re.search(r'name="ticket" value="([^"]+)"', urlopen(link, **options).read().decode())[1]
    own = urlopen(link, urlencode({"ticket": ticket}).encode(), **options).url
    for stage in ("background", "instructions"):
        urlopen(own, f"stage={stage}".encode(), **options)
    return own


def vote(own, position, choice="left", **options):
    time.sleep(1)
    return json.load(urlopen(f"{own}{position}/", f"answer={choice}".encode(), **options))
