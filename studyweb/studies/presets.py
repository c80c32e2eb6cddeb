"""The questions that a study can ask by name."""

from typing import Any

from django.utils.translation import gettext_noop as _

from studyweb.studies.texts import translated

QUESTION = _("Which video looks more like a person painting this picture?")
ANCHORS = [_("Strongly disagree"), _("Disagree"), _("Neutral"), _("Agree"), _("Strongly agree")]

# The Loomis Painter paper names three of its criteria. All five statements are our wording.
CRITERIA: dict[str, dict[str, Any]] = {
    "Stroke coherence": {
        "origin": "paper",
        "question": _("The strokes look like a hand's: deliberate, and each following from the last."),
    },
    "Layering logic": {
        "origin": "paper",
        "question": _("The picture is built up in an order that a painter would use."),
    },
    "Educational value": {
        "origin": "paper",
        "question": _("A learner could follow this video to paint the picture."),
    },
    "Stability": {
        "origin": "paintjury",
        "question": _("What has been painted stays in place, without flickering, drifting or vanishing."),
    },
    "Truth to the medium": {
        "origin": "paintjury",
        "question": _("The marks behave as real paint or pencil would."),
    },
}
BACKGROUND: dict[str, dict[str, Any]] = {
    "experience": {
        "question": _("How much experience of painting or drawing do you have?"),
        "choices": [
            _("None"),
            _("A little"),
            _("It is a regular hobby"),
            _("I have studied it, teach it or work in it"),
        ],
    },
    "age": {"question": _("How old are you?"), "choices": ["18–24", "25–34", "35–44", "45–54", "55–64", "65+"]},
    "colour_vision": {
        "question": _("Do you have a colour vision deficiency?"),
        "choices": [_("No"), _("Yes"), _("I don't know")],
    },
}

# The paper's two studies, each fitted into ten minutes. Its 22 participants gave 44 votes each on four methods, and
# its experts rated two methods and the artist on six paintings.
STUDIES: dict[str, dict[str, Any]] = {
    "pairwise": {"title": "How were these paintings made?", "kind": "pairwise", "trials": 44, "seconds": 6},
    "likert": {"title": "Rate these painting processes", "kind": "likert", "trials": 18, "open_link": False},
}
METHODS = {"pairwise": 4, "likert": 2}


def expanded(entry: Any, presets: dict[str, dict[str, Any]], language: str) -> Any:
    """A preset in place of its name. Anything else is a study's own question."""
    if not isinstance(entry, str):
        return entry
    for name, preset in presets.items():
        if _plain(name) == _plain(entry):
            choices = {"choices": [translated(c, language) for c in preset["choices"]]} if "choices" in preset else {}
            return preset | {"name": name, "question": translated(preset["question"], language)} | choices
    own = '{ name = "...", question = "..." }'
    raise ValueError(f"{entry} is not one of {', '.join(presets)}. Write your own as {own}")


def _plain(name: str) -> str:
    return name.casefold().replace("_", " ").replace("-", " ").strip()
