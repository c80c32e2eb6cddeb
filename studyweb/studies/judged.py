"""The scores of the very processes that a study showed. Its dataset may have changed since."""

import json

import pandas as pd

from studyweb.catalogue.reading import as_footage, stored_scores
from studyweb.storage import read_stored, store_written
from studyweb.studies.models import Study

Place = tuple[str, str]


def unchanged_clips(study: Study) -> dict[Place, bool]:
    """By method and painting, whether the dataset still holds what each rendered clip was made from."""
    contents, stills = as_footage(study.dataset), dict(study.dataset.paintings.values_list("name", "still"))
    now = {
        (name, id): each.digest
        for id, p in contents.paintings.items()
        for name, each in contents.processes_of(p).items()
    }
    clips = study.clips.exclude(video="")
    clips = clips if study.design.practice_paintings else clips.filter(practice=False)
    return {
        (method, id): (now.get((method, id)), stills.get(id)) == (source, still)
        for method, id, source, still in clips.values_list("method", "painting", "source", "still")
    }


def judged_scores(study: Study, responses: pd.DataFrame) -> pd.DataFrame | None:
    """The study keeps the fullest table that its dataset has had, so a published report does not change."""
    table, now = _kept(study), _current(study)
    if now is not None and (table is None or len(now) > len(table) or (len(now) == len(table) and not study.closed)):
        study.scores = store_written(".json", lambda path: path.write_text(json.dumps(now.to_dict("list"))))
        Study.objects.filter(pk=study.pk).update(scores=study.scores)
        table = now
    if table is None:
        return None
    sides = {"left", "right", "method"} & {*responses}
    judged = {pair for side in sides for pair in zip(responses[side], responses["painting"], strict=True)}
    table = _among(table, judged)
    return None if table.empty else table


def _kept(study: Study) -> pd.DataFrame | None:
    return pd.DataFrame(json.loads(read_stored(study.scores))) if study.scores else None


def _current(study: Study) -> pd.DataFrame | None:
    if study.simulated or study.dataset.out_of_date or (scores := stored_scores(study.dataset)) is None:
        return None
    table = _among(scores.per_painting, {place for place, same in unchanged_clips(study).items() if same})
    return None if table.empty else table.assign(signature=scores.signature)


def _among(table: pd.DataFrame, places: set[Place]) -> pd.DataFrame:
    return table[pd.MultiIndex.from_frame(table[["method", "painting"]]).isin(places)] if places else table[:0]
