"""The SQL of every vote and arrival, and of the largest writes. Django composes it more slowly than it runs."""

import random
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from django.db import connection, models

from studyweb.studies.models import Participant, Study

MOST_INTEGER = 2**31 - 1


class Ahead(NamedTuple):
    """A trial, and its cell's counts. Practice has no cell."""

    pk: int
    expected: str
    side: int
    held: int | None
    lean: int | None


class Dealt(NamedTuple):
    left_id: int
    right_id: int | None = None
    cell_id: int | None = None
    side: int = 0
    expected: str = ""


class Candidate(NamedTuple):
    """A cell."""

    id: int
    first_id: int
    second_id: int | None
    painting: int
    pair: int
    held: int
    lean: int
    opening_side: int


CANDIDATE = ", ".join(f"cell.{name}" for name in Candidate._fields)


def participant_with(token: str) -> Participant | None:
    for participant in Participant.objects.raw("SELECT * FROM studies_participant WHERE token = %s", [token]):
        participant.study = Study.objects.raw(_study_without_settings(), [participant.study_id])[0]
        return participant
    return None


def trials_after(participant: Participant, count: int) -> list[Ahead]:
    sql = """SELECT trial.id, expected, side, held, lean
        FROM studies_trial trial LEFT JOIN studies_cell cell ON cell.id = cell_id
        WHERE participant_id = %s AND position > %s ORDER BY position LIMIT %s"""
    return [Ahead(*row) for row in _rows(sql, participant.pk, participant.done, count)]


def trial_files(token: str, position: int, within: int) -> tuple[str, str, str | None] | None:
    """The painting, the left video and the right one, of a trial that is `within` those that are ahead."""
    sql = """SELECT one.still, one.video, other.video
        FROM studies_participant participant JOIN studies_trial ON participant_id = participant.id
        JOIN studies_clip one ON one.id = left_id LEFT JOIN studies_clip other ON other.id = right_id
        WHERE token = %s AND position = %s AND position <= done + %s"""
    return next(iter(_rows(sql, token, min(position, MOST_INTEGER), within)), None)


def least_held(study: Study, count: int, below: int = MOST_INTEGER) -> list[Candidate]:
    sql = f"SELECT {CANDIDATE} FROM studies_cell cell WHERE study_id = %s AND held < %s ORDER BY held, lot LIMIT %s"
    return [Candidate(*row) for row in _rows(sql, study.pk, below, count)]


def cells_of(participant: Participant) -> dict[int, tuple[Candidate, bool, int]]:
    """By position: the trial's cell, whether it counts there, and its side."""
    sql = f"""SELECT position, counted, side, {CANDIDATE}
        FROM studies_trial JOIN studies_cell cell ON cell.id = cell_id WHERE participant_id = %s"""
    return {row[0]: (Candidate(*row[3:]), bool(row[1]), row[2]) for row in _rows(sql, participant.pk)}


def update(model: type[models.Model], where: Mapping[str, Any], values: Mapping[str, Any]) -> bool:
    """As `filter(**where).update(**values)`, for plain fields and values."""
    with connection.cursor() as cursor:
        setting, matching = ([f'"{name}" = %s' for name in each] for each in (values, where))
        fields: Any = model._meta.get_field
        given = [fields(name).get_db_prep_save(value, cursor.db) for name, value in (*values.items(), *where.items())]
        cursor.execute(f"UPDATE {model._meta.db_table} SET {', '.join(setting)} WHERE {' AND '.join(matching)}", given)
        return bool(cursor.rowcount)


def insert_trials(participant: Participant, trials: Iterable[Dealt]) -> None:
    sql = f"""INSERT INTO studies_trial (participant_id, position, counted, problem, {", ".join(Dealt._fields)})
        VALUES (%s, %s, %s, ''{", %s" * len(Dealt._fields)})"""
    rows = [
        (participant.pk, position, bool(trial.cell_id) and not participant.left_out, *trial)
        for position, trial in enumerate(trials, 1)
    ]
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


def insert_cells(study: Study, cells: Iterable[tuple[int, int | None, int, int, int]]) -> None:
    sql = """INSERT INTO studies_cell (first_id, second_id, painting, pair, opening_side, study_id, lot, held, lean)
        VALUES (%s, %s, %s, %s, %s, %s, %s, 0, 0)"""
    with connection.cursor() as cursor:
        cursor.executemany(sql, [(*cell, study.pk, random.random()) for cell in cells])


def delete_rows(study: Study) -> None:
    """The study, and all that is its own."""
    theirs = "participant_id IN (SELECT id FROM studies_participant WHERE study_id = %s)"
    tables = dict.fromkeys(["trial", "decision"], theirs)
    tables |= dict.fromkeys(["identity", "participant", "withdrawal", "cell", "clip"], "study_id = %s")
    with connection.cursor() as cursor:
        for table, where in (tables | {"study": "id = %s"}).items():
            cursor.execute(f"DELETE FROM studies_{table} WHERE {where}", [study.pk])


def shift_cells(study: Study, changes: Iterable[tuple[int, int, int]]) -> int:
    """Each change is a cell, a side, and 1 to add such a trial or -1 to take one away. Returns the least held."""
    sql = "UPDATE studies_cell SET held = held + %s, lean = lean + %s, lot = %s WHERE id = %s"
    with connection.cursor() as cursor:
        cursor.executemany(sql, [(sign, sign * side, random.random(), cell) for cell, side, sign in changes])
    return int(_rows("SELECT MIN(held) FROM studies_cell WHERE study_id = %s", study.pk)[0][0])


def _rows(sql: str, *values: str | int) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())


@cache
def _study_without_settings() -> str:
    columns = [field.column for field in Study._meta.fields if field.name not in ("settings", "source")]
    return f"SELECT {', '.join(map(str, columns))} FROM studies_study WHERE id = %s"
