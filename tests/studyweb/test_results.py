import shutil

import pandas as pd
import pytest

import analysis
from analysis.stats.screening import read_screening
from metrics import load_protocol
from studyweb.catalogue.importing import import_dataset
from studyweb.catalogue.work import queue_work
from studyweb.studies.design import read_design
from studyweb.studies.judged import judged_scores
from studyweb.studies.models import Study
from studyweb.studies.results import export_study
from studyweb.studies.tables import response_table
from tests.makers import METHODS


@pytest.fixture
def screened(dataset, opened, quick_protocol):
    (dataset / "paintings.csv").write_text("id,medium\nbarn,oil\ncliff,pencil\n")
    queue_work(import_dataset(dataset, load_protocol(quick_protocol)).dataset)
    opened(screening={"require_finished": True}, trials=6)
    return Study.objects.get()


def test_analyze_gives_the_exports_numbers(screened, person, tmp_path):
    person(screened).start().answer()
    export_study(screened, tmp_path)
    assert "exclude everyone" in (tmp_path / "report.html").read_text()
    for _ in range(3):
        person(screened).start().finish()
    export_study(screened, tmp_path)
    assert read_design(tmp_path / "frozen-design.toml") == screened.design
    again = analysis.study_report(
        analysis.read_votes(tmp_path / "votes.csv"),
        scores=analysis.read_scores(tmp_path / "judged_scores.csv"),
        screening=read_screening(tmp_path / "frozen-design.toml"),
    )
    again.write(tmp_path / "again", figures=())
    for name in ("pairs", "pairs_everyone", "pairs_by_medium", "ranking", "agreement", "screening"):
        assert (tmp_path / f"{name}.csv").read_text() == (tmp_path / "again" / f"{name}.csv").read_text()
    assert pd.read_csv(tmp_path / "pairs.csv")["total"].sum() == 18


def test_votes_are_never_matched_to_the_scores_of_a_newer_process(screened, dataset, run_jobs, person):
    person(screened).start().finish()
    shutil.copy(dataset / "truth" / "barn.mkv", dataset / "methods" / METHODS[0])
    queue_work(import_dataset(dataset).dataset)
    assert judged_scores(Study.objects.get(), response_table(screened)) is None
    run_jobs()
    scores = judged_scores(Study.objects.get(), response_table(screened))
    assert set(zip(scores["method"], scores["painting"], strict=True)) == {
        (METHODS[0], "cliff"),
        *((METHODS[1], id) for id in ("barn", "cliff")),
    }


def test_a_report_keeps_its_agreement_when_the_dataset_changes(screened, dataset, run_jobs, person, tmp_path):
    person(screened).start().finish()
    export_study(screened, tmp_path / "before")
    shutil.rmtree(dataset / "methods" / METHODS[0])
    queue_work(import_dataset(dataset, prune=True).dataset)
    for name in ("stale", "scored"):
        export_study(Study.objects.get(), tmp_path / name)
        assert (tmp_path / name / "agreement.csv").read_text() == (tmp_path / "before" / "agreement.csv").read_text()
        run_jobs()


def test_a_likert_export_gives_table_3_and_says_whose_criteria_they_are(opened, person, tmp_path):
    study = opened(kind="Likert", trials=24)
    export_study(study, tmp_path)
    for rating in "2445":
        person(study).start().finish(rating)
    export_study(study, tmp_path)
    ratings = pd.read_csv(tmp_path / "ratings.csv")
    assert len(ratings) == 15 and {*ratings["mean"]} == {3.75} and {*ratings["n"]} == {8}
    paragraph = (tmp_path / "methods.txt").read_text()
    assert "educational value; from Paintjury: stability" in paragraph and "scale from 1 to 5" in paragraph
    assert read_design(tmp_path / "frozen-design.toml") == study.design
    analysis.study_report(analysis.read_ratings(tmp_path / "responses.csv")).write(tmp_path / "again", figures=())
    for name in ("ratings", "contrasts", "reliability"):
        assert (tmp_path / f"{name}.csv").read_text() == (tmp_path / "again" / f"{name}.csv").read_text()


def test_flags_exclude_nobody(opened, person, clock, tmp_path):
    study = opened(trials=6, questions=["One?", "Two?"])
    hasty = person(study).start()
    for position in range(1, 7):
        clock.advance(1.1)
        hasty.post(position, answer=["left", "left"])
    export_study(study, tmp_path)
    (flags,) = pd.read_csv(tmp_path / "participants.csv")["flags"]
    assert "under 2 s" in flags and "one answer" in flags and pd.read_csv(tmp_path / "pairs.csv")["total"].sum() == 12
