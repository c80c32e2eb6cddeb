import shutil

import pytest

from generation import built_in_method
from metrics import Scorer, load_protocol
from paintjury.errors import PaintjuryError
from studyweb.catalogue.importing import import_dataset
from studyweb.catalogue.models import Dataset, Process
from studyweb.catalogue.reading import as_footage, stored_scores
from studyweb.catalogue.work import queue_work
from studyweb.jobs.models import Job
from tests.makers import METHODS, fade, picture, snapshot, write_frames

pytestmark = pytest.mark.django_db


def test_importing_again_changes_nothing_and_the_folder_is_only_read(dataset):
    before = snapshot(dataset)
    assert import_dataset(dataset, load_protocol("hub")).changes
    again = import_dataset(dataset)
    assert (again.changes, again.dataset.protocol["name"], Process.objects.count()) == (0, "hub", 6)
    assert snapshot(dataset) == before


def test_what_left_the_folder_stays_until_it_is_pruned(dataset):
    import_dataset(dataset)
    shutil.rmtree(dataset / "methods" / METHODS[0])
    (dataset / "truth" / "barn.mkv").unlink()
    assert import_dataset(dataset).extra == [f"method {METHODS[0]}", "truth/barn"] and Process.objects.count() == 6
    import_dataset(dataset, prune=True)
    assert Process.objects.count() == 3


def test_a_bad_folder_imports_nothing(dataset):
    (dataset / "truth" / "cliff.mkv").write_bytes(b"junk")
    with pytest.raises(PaintjuryError, match=r"cliff\.mkv"):
        import_dataset(dataset)
    assert not Dataset.objects.exists()


def test_jobs_give_the_commands_scores_without_the_folder(dataset, quick_protocol, run_jobs):
    for seed, id in enumerate(["barn", "cliff"]):
        write_frames(fade(picture(seed).resize((64, 64)), 3)[::-1], dataset / "methods" / "folders" / id)
    (dataset / "methods" / "folders" / "method.toml").write_text('reversed = true\nfit = "stretch"')
    expected = Scorer(quick_protocol).score(dataset)
    row = import_dataset(dataset, load_protocol(quick_protocol)).dataset
    shutil.rmtree(dataset)
    queue_work(row)
    run_jobs()
    row.refresh_from_db()
    scores = stored_scores(row)
    assert scores.signature == expected.signature and row.scored_revision == row.revision
    assert list(scores.summary["value"]) == pytest.approx(list(expected.summary["value"]), abs=1e-5)


def test_generated_processes_are_made_once_and_survive_another_import(dataset, run_jobs):
    method = {"crossfade": built_in_method("crossfade").model_copy(update={"frames": 3})}
    for expected_jobs in (2, 0):
        imported = import_dataset(dataset, generate=method, prune=True)
        queue_work(imported.dataset, score=False)
        assert Job.objects.filter(state="queued").count() == expected_jobs and not imported.extra
        run_jobs()
        assert list(as_footage(imported.dataset).methods["crossfade"].processes) == ["barn", "cliff"]


def test_a_truth_that_stands_for_the_painting_cant_swap_it_under_other_processes(dataset):
    shutil.rmtree(dataset / "paintings")
    import_dataset(dataset)
    shutil.rmtree(dataset / "methods")
    shutil.copy(dataset / "truth" / "cliff.mkv", dataset / "truth" / "barn.mkv")
    with pytest.raises(PaintjuryError, match="image of barn has changed"):
        import_dataset(dataset)


def test_processes_of_a_replaced_picture_are_not_kept(dataset):
    import_dataset(dataset)
    picture(0).point(lambda v: v + 5).save(dataset / "paintings" / "barn.png")
    (dataset / "truth" / "barn.mkv").unlink()
    with pytest.raises(PaintjuryError, match=r"image of barn has changed.*\(truth\)"):
        import_dataset(dataset)
    assert import_dataset(dataset, prune=True).extra == ["truth/barn"]
