"""Whatever a file holds, a reader gives frames or a message, and opens nothing else."""

import io
import pickle
import socket
import zipfile

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footage import Media, Process, open_dataset
from footage.lossless import read_record, write_lossless
from footage.numbered import pack_frames
from paintjury.errors import PaintjuryError
from tests.makers import picture, wipe, write_frames, write_video

KINDS = ("mp4", "mkv", "avi", "gif", "webp", "png", "zip")  # HDF5 can hang on damage; see test_uploads.py


def read(path):
    return [frame for _, frame in Process(Media(path)).sample(81)]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("whole"), wipe(picture(size=(32, 32)), 3)
    write_lossless(frames, folder / "a.mkv", {"latency": 1})
    for kind in ("mp4", "avi"):
        write_video(frames, folder / f"a.{kind}")
    for kind in ("gif", "webp", "png"):
        frames[0].save(folder / f"a.{kind}", save_all=True, append_images=frames[1:])
    pack_frames(write_frames(frames, folder / "frames"), folder / "a.zip")
    with h5py.File(folder / "a.h5", "w") as file:
        rows = file.create_dataset("frames", (3,), h5py.vlen_dtype(np.uint8))
        for number, frame in enumerate(frames):
            frame.save(jpeg := io.BytesIO(), "JPEG")
            rows[number] = np.frombuffer(jpeg.getvalue(), np.uint8)
    return folder


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("kind", KINDS)
@given(
    changes=st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=4)), max_size=6), kept=st.floats(0.3, 2)
)
def test_a_damaged_process_gives_frames_or_a_message(whole, kind, changes, kept):
    data = bytearray((whole / f"a.{kind}").read_bytes())
    for place, damage in changes:
        at = int(place**2 * (len(data) - 4))  # mostly in the header
        data[at : at + len(damage)] = damage
    (path := whole / f"damaged.{kind}").write_bytes(data[: int(kept * len(data))])
    try:
        read_record(Media(path))
        assert all(frame.mode == "RGB" for frame in read(path))
    except PaintjuryError as error:
        assert str(error).startswith(f"{path}: ")


@pytest.mark.parametrize("name", ["paintings.csv", "truth/method.toml"])
@given(
    text=st.lists(
        st.sampled_from([*'id,;\t"\n=[]{}.é\0', "barn", "medium", "fit", "tags", "sweep", "1e999"]), max_size=30
    ).map("".join)
)
def test_any_text_gives_a_dataset_or_a_message(whole, name, text):
    (folder := whole / name.replace("/", "-").replace(".", "-") / "truth").mkdir(parents=True, exist_ok=True)
    picture().save(folder.parent / "barn.png")
    (folder.parent / name).write_text(text)
    try:
        assert [*open_dataset(folder.parent).paintings] == ["barn"]
    except PaintjuryError as error:
        assert name in str(error)


def test_a_playlist_opens_no_other_file_and_no_address(whole, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for target in (whole / "a.mp4", f"http://127.0.0.1:{listener.getsockname()[1]}/a.mp4"):
            lists = (
                f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
                f"ffconcat version 1.0\nfile {target}\n",
            )
            for text in lists:
                (tmp_path / "a.mp4").write_text(text)
                with pytest.raises(PaintjuryError, match="can't be read"):
                    read(tmp_path / "a.mp4")
        with pytest.raises(BlockingIOError):
            listener.accept()
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["frames"] = h5py.ExternalLink(str(whole / "a.h5"), "frames")
    with pytest.raises(PaintjuryError, match="holds no dataset named frames"):
        read(tmp_path / "a.h5")


def test_what_is_too_long_or_too_large_is_refused_before_it_is_decoded(tmp_path, monkeypatch):
    frames = wipe(picture(size=(32, 32)), 3)
    write_video(frames, tmp_path / "long.mkv", times=[0, 1000, 9 * 3600 * 1000])
    with h5py.File(tmp_path / "long.h5", "w") as file:
        file.create_dataset("frames", (10**12,), h5py.vlen_dtype(np.uint8), chunks=(1,))
    with zipfile.ZipFile(tmp_path / "large.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1.webp", bytes(2000))
    frames[0].save(tmp_path / "large.gif", save_all=True, append_images=frames[1:])
    (gif := bytearray((tmp_path / "large.gif").read_bytes()))[6:10] = (9000).to_bytes(2, "little") * 2
    (tmp_path / "large.gif").write_bytes(gif)
    monkeypatch.setattr("footage.numbered.MOST_FRAME_BYTES", 1000)
    for name in ("long.mkv", "long.h5", "large.zip", "large.gif"):
        with pytest.raises(PaintjuryError, match="the limit of"):
            read(tmp_path / name)


def test_weights_that_would_run_code_are_not_unpickled(tmp_path):
    from metrics import Scorer

    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "weights.pth").write_bytes(pickle.dumps(Touch(), 2))
    (tmp_path / "mine.toml").write_text('[lpips]\npath = "weights.pth"')
    frames = np.array(wipe(picture(), 3))
    with pytest.raises(PaintjuryError, match=r"weights\.pth"):
        Scorer(tmp_path / "mine.toml", "lpips").score_process(frames, frames)
    assert not (tmp_path / "ran").exists()
