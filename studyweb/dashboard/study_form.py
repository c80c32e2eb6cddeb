"""A study file as a form. Whatever the form's fields can't hold exactly stays as TOML, so nothing is lost."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomli_w

from paintjury.errors import PaintjuryError
from paintjury.toml import parse_toml
from studyweb.studies import presets

# A field's name is the path to its setting.
WORDS = ("slug", "title", "kind", "dataset", "language", "prolific.completion_code")
PROSE = ("text.consent", "text.instructions", "text.thanks")
NUMBERS = ("trials", "seconds", "practice", "checks", "cap")
LISTS = ("methods", "paintings", "background")
TABLES = ("prolific", "text")
REST = "More settings"

Fields = dict[str, Any]


def to_file(fields: Mapping[str, Any]) -> dict[str, Any]:
    own, rest = _settings(fields), _flat(parse_toml(fields.get("rest", ""), REST))
    if twice := [name for name in rest if own.get(name)]:
        raise PaintjuryError(f"{REST}: {twice[0]} is also set in the form. Remove one.")
    return _nested(own | rest)


def to_fields(file: Mapping[str, Any]) -> Fields:
    given = _flat(file)
    if str(given.get("kind")).lower() == "likert":
        given = {"criteria": list(presets.CRITERIA), "background": ["experience"]} | given | {"kind": "likert"}
    fields: Fields = {}
    for name, value in given.items():
        with suppress(TypeError, KeyError):
            candidate = _fields(name, value)
            if _settings(candidate).get(name) == value:
                fields |= candidate
    held = _settings(fields)
    rest = {name: value for name, value in given.items() if held.get(name) != value}
    return fields | {"rest": tomli_w.dumps(_nested(rest))}


def posted_fields(form: Any) -> Fields:
    lists = (*LISTS, "criteria")
    return {name: form.getlist(name) if name in lists else form[name].replace("\r\n", "\n") for name in form}


def _settings(fields: Mapping[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = {name: fields.get(name, "").strip() for name in (*WORDS, *PROSE)}
    settings |= {name: _number(fields.get(name, "")) for name in NUMBERS}
    settings |= {name: list(fields.get(name, [])) for name in LISTS}
    settings["questions"] = _lines(fields.get("questions", ""))
    own = [line.partition(":") for line in _lines(fields.get("own_criteria", ""))]
    settings["criteria"] = [
        *fields.get("criteria", []),
        *({"name": n.strip(), "question": q.strip()} for n, _, q in own),
    ]
    settings = {name: value for name, value in settings.items() if value not in ("", [])}
    if fields.get("kind") == "likert":
        settings.setdefault("background", [])  # its default is not empty
    if fields.get("personal"):
        settings["open_link"] = False
    if fields.get("shared_computers"):
        settings["shared_computers"] = True
    return settings


def _fields(name: str, value: Any) -> Fields:
    if name == "criteria":
        own = [f"{each['name']}: {each['question']}" for each in value if not isinstance(each, str)]
        named = [each for each in value if isinstance(each, str) and each in presets.CRITERIA]
        return {"criteria": named, "own_criteria": "\n".join(own)}
    if name == "questions":
        return {name: "\n".join(value)}
    if name in LISTS:
        return {name: [each for each in value if isinstance(each, str)]}
    if name in ("open_link", "shared_computers"):
        return {"personal": value is False} if name == "open_link" else {name: value is True}
    return {name: str(value)} if name in (*WORDS, *PROSE, *NUMBERS) else {}


def _number(text: str) -> int | float | str:
    """What is no number is passed on, for the design to refuse by name."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text.strip()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _flat(file: Mapping[str, Any]) -> dict[str, Any]:
    tables = {name: value for name, value in file.items() if name in TABLES and isinstance(value, dict)}
    inner = {f"{name}.{key}": value for name, table in tables.items() for key, value in table.items()}
    return {name: value for name, value in file.items() if name not in tables} | inner


def _nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    file: dict[str, Any] = {}
    for name, value in flat.items():
        table, dot, key = name.partition(".")
        if dot and table in TABLES and isinstance(file.setdefault(table, {}), dict):
            file[table][key] = value
        else:
            file[name] = value
    return file
