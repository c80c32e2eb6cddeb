"""How a study is going: who got how far, what has been seen, and how long a trial takes."""

from itertools import combinations, pairwise
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Count, Q
from django.utils import timezone

from studyweb.studies.design import Design
from studyweb.studies.enrolment import ACTIVE, AT_WORK
from studyweb.studies.models import Participant, Study

THINNEST_SHOWN = 10
# Seconds beyond the length of a viewing.
TIME_BINS = (1, 3, 6, 10, 20, 60)
Stage = Participant.Stage


def funnel(study: Study) -> dict[str, int]:
    kept = Q(left_out="", consented__isnull=False)
    steps = {
        "invited": Q(source=Participant.Source.INVITED),
        "agreed": kept,
        "began": kept & ~Q(stage__in=[Stage.BACKGROUND, Stage.INSTRUCTIONS]),
        "responded": kept & Q(answered__gt=0),
        "through": kept & Q(finished__isnull=False),
        "under_way": kept & Q(stage__in=AT_WORK, moved__gte=timezone.now() - ACTIVE),
        "stopped": kept & Q(stage=Stage.FAILED),
        "by_hand": kept & ~Q(excluded=""),
        "by_prolific": ~Q(left_out__in=["", Participant.Source.PREVIEW]),
    }
    counts: dict[str, int] = study.participants.aggregate(**{name: Count("pk", filter=q) for name, q in steps.items()})
    return counts | {"withdrew": study.withdrawals.count()}


def coverage(design: Design, trials: pd.DataFrame) -> dict[str, Any]:
    """`trials` has a row for each trial that counts. A cell is a pair, or in a Likert study a method, on a painting."""
    place = {name: number for number, name in enumerate(design.methods)}
    rows = pd.Index(design.paintings or []).get_indexer(pd.Index(trials["painting"]))
    if design.pairwise:
        names = [f"{a} vs {b}" for a, b in combinations(design.methods, 2)]
        a, b = np.sort([trials[side].map(place).to_numpy(int) for side in ("left", "right")], axis=0)
        columns = a * (2 * len(place) - a - 1) // 2 + b - a - 1
    else:
        names, columns = design.methods, trials["method"].map(place).to_numpy(int)
    shape = (len(design.paintings or []), len(names))
    counts = np.bincount(np.ravel_multi_index((rows, columns), shape), minlength=shape[0] * shape[1]).reshape(shape)
    totals = counts.sum(axis=0)
    return {
        "cells": counts.size,
        "seen": int(np.count_nonzero(counts)),
        "least": int(counts.min()),
        "most": int(counts.max()),
        "groups": len(names),
        "fullest": int(totals.max()),
        "thinnest": [
            {"name": names[each], "trials": int(totals[each]), "paintings": int(np.count_nonzero(counts[:, each]))}
            for each in np.argsort(totals, kind="stable")[:THINNEST_SHOWN]
        ],
    }


def timing(design: Design, trials: pd.DataFrame) -> dict[str, Any] | None:
    if trials.empty:
        return None
    edges = [design.seconds + extra for extra in TIME_BINS]
    counts = np.bincount(np.digitize(trials["seconds"], edges), minlength=len(edges) + 1)
    labels = [f"under {edges[0]:g} s", *(f"{a:g} to {b:g} s" for a, b in pairwise(edges)), f"over {edges[-1]:g} s"]
    low, median, high = trials["seconds"].quantile([0.25, 0.5, 0.75])
    bins = list(zip(labels, counts.tolist(), strict=True))
    return {"low": low, "median": median, "high": high, "bins": bins, "fullest": int(counts.max())}
