"""The study file. A `Design` has every default filled in, apart from those that depend on the dataset."""

from math import ceil
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field, ValidationInfo, field_validator, model_validator

from analysis import Screening
from paintjury.errors import listing
from paintjury.toml import Settings, read_toml, validate
from studyweb.studies import presets
from studyweb.studies.texts import TEXTS, all_texts, translated

Text = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
Prose = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, min_length=1, max_length=30_000)]
Anchor = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, max_length=200)]
Code = Annotated[str, pydantic.StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9_-]{1,64}$")]

SIDES = ("left", "tie", "right")
FAILURES_TO_STOP = 2  # Prolific's least for a study of five minutes or more
SECONDS_TO_LOOK, SECONDS_TO_ANSWER, SECONDS_TO_READ = 3, 3, 60


class Part(Settings):
    model_config = pydantic.ConfigDict(coerce_numbers_to_str=True, validate_default=True)


class Criterion(Part):
    """`anchors` label the points from worst to best."""

    name: Text
    question: Text
    anchors: list[Anchor] = Field(min_length=2, max_length=10)
    origin: Literal["paper", "paintjury"] | None = None


class BackgroundQuestion(Part):
    """Without `choices` it takes free text."""

    name: Text
    question: Text
    choices: list[Text] = Field([], max_length=300)
    required: bool = False


class Prolific(Part):
    completion_code: Code
    no_consent_code: Code | None = None
    failed_code: Code | None = None

    @model_validator(mode="after")
    def _all_differ(self) -> Self:
        if self.completion_code in (self.no_consent_code, self.failed_code):
            raise ValueError("completion_code must differ from the other codes")
        return self


class Design(Part):
    slug: str = Field(max_length=50)
    title: Text
    kind: Literal["pairwise", "likert"]
    dataset: Text
    methods: list[Text] = Field(min_length=1, max_length=50)
    language: str = Field("en", pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8}){0,3}$")
    paintings: list[Text] | None = Field(None, min_length=1)
    questions: list[Text] = Field([], max_length=10)
    criteria: list[Criterion] = Field([], max_length=20)
    background: list[BackgroundQuestion] = Field([], max_length=30)
    trials: int = Field(24, ge=1, le=1000)
    seconds: float = Field(8, ge=1, le=60)
    practice: int = Field(1, ge=0, le=3)
    practice_paintings: list[Text] = Field([], max_length=3)
    checks: int = Field(0, ge=0, le=20)
    comment: bool = True
    cap: int | None = Field(None, ge=1, le=10**6)
    open_link: bool = True
    shared_computers: bool = False
    prolific: Prolific | None = None
    screening: Screening | None = None
    text: dict[str, Prose] = {}

    @property
    def pairwise(self) -> bool:
        return self.kind == "pairwise"

    @property
    def asked(self) -> list[str]:
        """What each of a trial's answers is called in the results."""
        return self.questions or [criterion.name for criterion in self.criteria]

    @property
    def options(self) -> tuple[str, ...]:
        return SIDES if self.pairwise else tuple(str(point + 1) for point in range(len(self.criteria[0].anchors)))

    @property
    def length(self) -> int:
        return self.practice + self.trials

    @property
    def trial_seconds(self) -> float:
        return self.seconds + SECONDS_TO_LOOK + SECONDS_TO_ANSWER * len(self.asked)

    @property
    def minutes(self) -> int:
        return ceil((self.length * self.trial_seconds + SECONDS_TO_READ) / 60)

    @model_validator(mode="before")
    @classmethod
    def _defaults_that_follow_from_others(cls, given: dict[str, Any]) -> dict[str, Any]:
        if misplaced := [name for name in given if name in (*TEXTS, "instructions") and name not in cls.model_fields]:
            raise ValueError(f"{listing(misplaced)} belongs under a line [text], at the end of the file")
        defaults: dict[str, Any] = {}
        if isinstance(kind := given.get("kind"), str):
            given = given | {"kind": kind.lower()}
        if given.get("kind") == "likert":
            defaults["background"] = ["experience"]
        if given.get("prolific"):
            defaults |= {"checks": FAILURES_TO_STOP, "open_link": False}
        if isinstance(paintings := given.get("practice_paintings"), list) and paintings:
            defaults["practice"] = min(len(paintings), 3)
        return defaults | given

    @field_validator("slug")
    @classmethod
    def _fits_a_link(cls, slug: str) -> str:
        if not (slug.isascii() and slug.replace("-", "").replace("_", "").isalnum()):
            raise ValueError("use only letters, digits, - and _, since it becomes part of the link")
        return slug

    @field_validator("questions")
    @classmethod
    def _usual_question(cls, given: list[str], info: ValidationInfo) -> list[str]:
        if given and info.data.get("kind") == "likert":
            raise ValueError("are for pairwise studies. A Likert study has criteria")
        return given or [translated(presets.QUESTION, _language(info))] * (info.data.get("kind") == "pairwise")

    @field_validator("criteria", mode="before")
    @classmethod
    def _preset_criteria(cls, given: Any, info: ValidationInfo) -> Any:
        if given and info.data.get("kind") == "pairwise":
            raise ValueError("are for Likert studies. A pairwise study has questions")
        if info.data.get("kind") != "likert" or not isinstance(given, list):
            return given
        usual = {"anchors": [translated(anchor, _language(info)) for anchor in presets.ANCHORS]}
        entries = [presets.expanded(entry, presets.CRITERIA, _language(info)) for entry in given or presets.CRITERIA]
        return [usual | entry if isinstance(entry, dict) else entry for entry in entries]

    @field_validator("background", mode="before")
    @classmethod
    def _preset_background(cls, given: Any, info: ValidationInfo) -> Any:
        if not isinstance(given, list):
            return given
        return [presets.expanded(entry, presets.BACKGROUND, _language(info)) for entry in given]

    @field_validator("methods", "paintings", "practice_paintings", "questions", "criteria", "background")
    @classmethod
    def _no_repeats(cls, entries: list[Any] | None) -> list[Any] | None:
        names = [getattr(entry, "name", entry) for entry in entries or []]
        if len(set(names)) < len(names):
            raise ValueError(f"lists {listing(sorted({name for name in names if names.count(name) > 1}))} twice")
        return entries

    @field_validator("screening")
    @classmethod
    def _screen_by_the_checks(cls, rules: Screening | None, info: ValidationInfo) -> Screening | None:
        if info.data.get("checks") and (rules is None or rules.max_failed_checks is None):
            allowed = min(info.data["checks"], FAILURES_TO_STOP) - 1
            return (rules or Screening()).model_copy(update={"max_failed_checks": allowed})
        return rules

    @field_validator("text")
    @classmethod
    def _usual_texts(cls, given: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        return all_texts(info.data.get("kind", "pairwise"), _language(info), given)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        rules = self.screening or Screening()
        strangers = sorted({name for pair in rules.gold for name in pair} - {*self.methods})
        twice = [id for id in self.practice_paintings if id in (self.paintings or [])]
        faults = {
            "methods needs at least two to compare": self.pairwise and len(self.methods) < 2,
            "all criteria need the same number of anchors": len({len(each.anchors) for each in self.criteria}) > 1,
            f"screening.gold names {listing(strangers)}, which is not among the methods": strangers,
            "screening.gold is for pairwise studies": rules.gold and not self.pairwise,
            "screening can't hold exclude here. Exclude participants on the dashboard": rules.exclude,
            f"{listing(twice)} is in both paintings and practice_paintings": twice,
            "practice is more than there are practice_paintings": 0 < len(self.practice_paintings) < self.practice,
            f"prolific.failed_code needs at least {FAILURES_TO_STOP} checks": (
                self.prolific and self.prolific.failed_code and self.checks < FAILURES_TO_STOP
            ),
        }
        if found := [message for message, fault in faults.items() if fault]:
            raise ValueError("; ".join(found))
        return self


def _language(info: ValidationInfo) -> str:
    return str(info.data.get("language", "en"))


def read_design(file: Path) -> Design:
    return validate(Design, read_toml(file), file)
