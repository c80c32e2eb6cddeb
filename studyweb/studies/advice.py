"""What to expect of a design, before anyone takes part."""

from dataclasses import dataclass
from functools import lru_cache
from math import ceil, comb

import pandas as pd

from analysis import Assumptions, plan_study
from paintjury.errors import counted
from studyweb.studies.design import Design
from studyweb.studies.opening import cautions

PATIENT_MINUTES = 10
PREFERENCES = (0.6, 0.65, 0.75, 0.85)
RATINGS_EACH = 5


@dataclass(frozen=True)
class Advice:
    """`sizes` pairs a preference, in percent, with the participants that it takes to find it, or None."""

    design: Design
    size: str
    sizes: list[tuple[int, int | None]]
    cautions: list[str]


def advise(design: Design) -> Advice:
    """`design` has its paintings filled in."""
    paintings, methods, warnings = len(design.paintings or []), len(design.methods), cautions(design)
    if design.minutes > PATIENT_MINUTES:
        warnings.append(f"People on a phone tend to leave after {PATIENT_MINUTES} minutes. Fewer trials would help.")
    if paintings < 4:
        warnings.append(
            f"With {counted(paintings, 'painting')}, no result can be shown to hold for paintings in general."
        )
    cells = paintings * comb(methods, 1 + design.pairwise)
    if not design.pairwise:
        people = ceil(RATINGS_EACH * cells / design.trials)
        return Advice(design, f"{counted(people, 'participant')} give each video {RATINGS_EACH} ratings.", [], warnings)
    sizes = [(round(100 * each), _needed(methods, each, paintings, design.trials)) for each in PREFERENCES]
    once = counted(ceil(cells / design.trials), "participant")
    return Advice(
        design, f"It takes {once} to see every pair on every painting once.", sizes * (paintings > 1), warnings
    )


@lru_cache(1024)
def _needed(methods: int, preference: float, paintings: int, trials: int) -> int | None:
    plan = plan_study(Assumptions(methods=methods, preference=preference), [max(2, paintings)], [trials])
    return None if pd.isna(people := plan["participants"].iloc[0]) else int(people)
