import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from benchmarks.curating import curated, errors
from benchmarks.tutorials import Tutorial
from footage import check_dataset
from footage.curating.cleaning import masked_median
from footage.curating.curate import GRID, RECORD, SHEET, curate_video
from footage.curating.settings import Curation
from generation.scenes import paint_scene
from paintjury.errors import PaintjuryError
from studyweb.commands.main import paintjury
from tests.makers import difference, picture, wipe, write_video


@pytest.fixture(scope="module")
def tutorial():
    return Tutorial(paint_scene("poppy-field", 80), seconds=120, size=(426, 240), rate=5, drawn=5, seed=7)


@pytest.fixture(scope="module")
def video(tutorial, tmp_path_factory):
    return replace(tutorial).write(tmp_path_factory.mktemp("tutorial") / "tutorial.mp4")


def test_it_finds_the_canvas_and_the_painting_and_beats_sampling_and_a_plain_median(tutorial, tmp_path):
    found, result = errors(replace(tutorial), tmp_path, frames=40)
    assert found["ours"][0] < found["plain"][0] / 3 and (found["ours"] < found["median"]).all()
    assert np.abs(result.corners - tutorial.corners).max() < 2
    assert result.size[0] / result.size[1] == pytest.approx(tutorial.aspect, rel=0.03)
    assert (result.times[0], result.times[-1]) == pytest.approx(tutorial.span, abs=4)
    assert not [warning for warning in result.warnings if "camera" in warning]


def test_a_knocked_camera_is_reported_and_made_up_for(tutorial, video, tmp_path):
    knocked, result = curated(replace(tutorial, knock=0.7).write(tmp_path / "knocked.mp4"), frames=8)
    assert "camera moved at about 1:24" in result.warnings[0]
    assert difference(Image.fromarray(knocked[-1]), tutorial.process[-1].resize(result.size)) < 7


def test_the_ends_are_blank_and_finished_however_long_a_segment_is(tutorial, video):
    frames, result = curated(video, frames=3)
    for end in (0, -1):
        assert difference(frames[end], tutorial.process[end].resize(result.size)) < 5


def test_the_command_writes_a_truth_and_replaces_only_its_own(video, tmp_path):
    out = tmp_path / "data" / "truth" / "poppies"
    for frames in (6, 4):
        said = CliRunner().invoke(paintjury, ["curate", str(video), "--out", str(out), "--frames", str(frames)]).output
        assert f"{frames} frames" in said and len([*out.glob("*.png")]) == frames
    dataset = check_dataset(tmp_path / "data")
    assert [*dataset.paintings] == ["poppies"] and not dataset.notes and Image.open(out / SHEET).width == 1600
    assert json.loads((out / RECORD).read_text())["masks"] == "temporal"
    (out / ".notes").write_text("mine")
    for source, place, cause in (
        (video, out, "other things"),
        (tmp_path / "https://example.org/a.mp4", out, "not a file"),
    ):
        with pytest.raises(PaintjuryError, match=cause):
            curate_video(source, place, Curation())
    assert len([*out.glob("*.png")]) == 4 and [each.name for each in out.parent.iterdir()] == ["poppies"]


def test_a_canvas_with_no_edge_takes_its_corners_from_the_user(tmp_path):
    painting, frames = picture(size=(120, 90)), []
    for frame in wipe(painting, 60):
        frames.append(view := Image.new("RGB", (240, 160), "white"))
        view.paste(frame, (60, 30), Image.radial_gradient("L").resize(frame.size).point(lambda v: 255 * (v < 170)))
    video = write_video(frames, tmp_path / "round.mp4")
    with pytest.raises(PaintjuryError, match=r"canvas was not found.*--corners"):
        curated(video, frames=5)
    assert (tmp_path / "round" / GRID).exists()
    with pytest.raises(PaintjuryError, match="clockwise"):
        curated(video, frames=5, corners="60,30 60,120 180,120 180,30")
    made, result = curated(video, frames=5, corners="59.5,29.5 179.5,29.5 179.5,119.5 59.5,119.5", start="0:00", end=9)
    assert result.size == (120, 90) and difference(made[-1][30:60, 40:80], np.asarray(painting)[30:60, 40:80]) < 3


def test_a_recording_of_a_screen_is_taken_whole_and_a_still_one_is_refused(tmp_path):
    _, result = curated(write_video(wipe(picture(size=(160, 120)), 90), tmp_path / "screen.mp4"), frames=5)
    assert result.size == (160, 120) and "whole view" in result.warnings[0]
    with pytest.raises(PaintjuryError, match="nothing being painted"):
        curated(write_video([picture()] * 30, tmp_path / "still.mp4"), frames=5, whole=True)


def test_the_masked_median_is_numpys_and_fills_from_the_frame_before():
    rng = np.random.default_rng(0)
    samples, masks = rng.integers(0, 256, (6, 20, 30, 3), np.uint8), rng.random((6, 20, 30)) < 0.6
    before = rng.integers(0, 256, (20, 30, 3), np.uint8)
    expected = np.ma.median(np.ma.array(samples, mask=np.repeat(masks[..., None], 3, axis=3)), axis=0)
    made, hidden = masked_median(list(samples), masks, before)
    assert hidden == masks.all(axis=0).mean() > 0
    assert np.abs(made - np.where(expected.mask, before, expected.data)).max() <= 0.5


def test_a_models_masks_are_used_and_recorded_but_a_painted_hand_stays(video, tmp_path):
    def everything(image):
        return np.ones(image.shape[:2], bool)

    settings = Curation(frames=6, samples=5, masks="some/model")
    result = curate_video(video, tmp_path / "model", settings, everything)
    plain = curate_video(video, tmp_path / "plain", settings.model_copy(update={"masks": "temporal"}))
    assert result.masks == "some/model" and sum(plain.hidden) < sum(result.hidden) and max(result.hidden[-1:]) < 0.9
