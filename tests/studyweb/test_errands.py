import pandas as pd
import pytest
from click.testing import CliRunner

from metrics import load_protocol
from studyweb.catalogue.importing import import_dataset
from studyweb.catalogue.reading import stored_scores
from studyweb.commands import paper
from studyweb.commands.main import paintjury
from studyweb.jobs.models import Job
from studyweb.studies.freezing import complete_design
from tests.makers import picture, wipe, write_video


@pytest.fixture(params=["command", "job"])
def run(request, monkeypatch, run_jobs, tmp_path):
    monkeypatch.setattr(paper, "open_site", lambda: None)
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        result = CliRunner().invoke(paintjury, [*map(str, arguments), *["--job"] * (request.param == "job")])
        assert result.exit_code == 0, result.exception
        with monkeypatch.context() as worker:
            worker.chdir("/")
            run_jobs()
        assert not Job.objects.exclude(state="done").exists(), Job.objects.last().error
        return Job.objects.latest("pk").log if request.param == "job" else result.output

    return invoke


def test_curate(run, tmp_path):
    write_video(wipe(picture(size=(160, 120)), 90), tmp_path / "screen.mp4")
    assert "4 frames of 160x120" in run("curate", "screen.mp4", "--out", "truth/a", "--frames", 4)
    assert len([*tmp_path.glob("truth/a/*.png")]) == 4


def test_train_then_probe_then_score_in_the_site(
    run, dataset, tiny_wan, tmp_path, researcher, quick_protocol, designed
):
    tiny = ["--base", tiny_wan()["base"], "--width", 64, "--height", 64, "--frames", 9, "--rank", 2, "--epochs", 1]
    for direction in ("forward", "reverse"):
        said = run("train", "pictures", *tiny, "--direction", direction, "--name", direction, "--test", "cliff")
        assert "Held out for scoring: cliff" in said
        file = dataset / "methods" / f"{direction}-epoch1" / "method.toml"
        file.write_text("steps = 2\n" + file.read_text())
    assert "P(reference" in run("attention", "pictures", "*-epoch1")
    measured = pd.read_csv(tmp_path / "pictures-attention" / "attention_by_painting.csv")
    assert [*measured["method"].unique()] == ["base", "forward-epoch1", "reverse-epoch1"] and len(measured) == 24
    assert {*measured["painting"]} == {"cliff"} and (tmp_path / "pictures-attention" / "attention.pdf").exists()

    row = import_dataset(dataset, load_protocol(quick_protocol)).dataset
    page = researcher.do(f"/dashboard/datasets/{row.pk}/fill/")
    row.refresh_from_db()
    assert page.count('class="trained"') == 2 and "still to be generated" not in page
    assert {*stored_scores(row).per_painting["painting"]} == {"cliff"}
    assert complete_design(designed(methods=["reverse-epoch1", "truth"]))[0].paintings == ["cliff"]
