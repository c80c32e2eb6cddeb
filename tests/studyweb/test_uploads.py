import io
import shutil
import zipfile
from pathlib import Path
from urllib.parse import quote

import h5py
import numpy as np
import pytest
from django.core.files.storage import default_storage
from hypothesis import given
from hypothesis import strategies as st

from footage.lossless import write_lossless
from paintjury.errors import PaintjuryError
from studyweb.catalogue import unpacking
from studyweb.catalogue.models import Dataset, Method, Painting, Process, Upload
from tests.makers import METHODS, configure, fade, picture, write_frames


def zipped(files, name="pictures.zip"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return {name: content.getvalue()}


def files_of(folder, rename=str):
    return {rename(str(file.relative_to(folder))): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def send(researcher, files, path="/dashboard/upload/", **fields):
    sent = {f"path:{quote(name, '')}": io.BytesIO(data) for name, data in files.items()}
    return researcher.do(path, protocol="hub", **fields, **sent)


def held():
    return sorted(Process.objects.values_list("method__name", "painting__name"))


WHOLE = sorted((method, id) for method in (*METHODS, "truth") for id in ("barn", "cliff"))
LAYOUTS = {
    "ours": str,
    "wrapped twice": lambda path: f"paper/final/{path}",
    "flat": lambda path: path.removeprefix("methods/"),
    "other names": lambda p: p.replace("methods/", "results/").replace("truth", "GT").replace("paintings", "inputs"),
    "loose images": lambda path: "x/" + path.removeprefix("methods/").removeprefix("paintings/"),
    "a folder a painting": lambda path: path.removeprefix("methods/").replace(".mkv", "/output.mkv"),
    "from Windows": lambda path: path.replace("/", "\\"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_zip_gives_the_same_dataset_however_it_is_laid_out(researcher, dataset, layout):
    files = files_of(dataset, LAYOUTS[layout]) | {"__MACOSX/._a.mp4": b"junk", ".DS_Store": b""}
    assert "pictures is imported" in send(researcher, zipped(files))
    assert held() == WHOLE and all(Painting.objects.values_list("image", flat=True))
    assert not default_storage.listdir("uploads")[1]


def test_a_folder_keeps_its_name_and_a_taken_name_gets_a_number(researcher, dataset):
    for _ in range(2):
        send(researcher, files_of(dataset, lambda path: f"my “data”/{path}"))
    assert [*Dataset.objects.order_by("pk").values_list("name", flat=True)] == ["my “data”", "my “data”-2"]


def test_every_problem_shows_at_once_and_settings_mend_them_without_another_upload(researcher, dataset):
    for seed, id in enumerate(["barn", "cliff"]):
        write_frames(fade(picture(seed), 3)[::-1], dataset / "methods" / "backwards" / id)
        write_lossless(fade(picture(seed).resize((64, 64)), 3), dataset / "methods" / "square" / f"{id}.mkv")
    page = send(researcher, zipped(files_of(dataset)))
    assert all(part in page for part in ("4 problems", "methods/backwards/barn", "methods/square/cliff.mkv"))
    assert "/tmp" not in page and not Dataset.objects.exists() and "has 4 problems" in researcher.read("/dashboard/")
    place = sorted(Upload.objects.get().reading).index
    chosen = {f"reversed{place('backwards')}": "on", f"fit{place('square')}": "stretch"}
    assert "is imported" in researcher.do(f"/dashboard/uploads/{Upload.objects.get().pk}/again/", **chosen)
    assert {*Process.objects.filter(reversed=True).values_list("method__name", flat=True)} == {"backwards"}


def test_a_dataset_can_be_imported_without_its_faulty_files_and_mended_later(researcher, dataset):
    files, faulty = files_of(dataset), f"methods/{METHODS[0]}/barn.mkv"
    for _ in range(2):
        assert "without the 1 faulty video" in send(researcher, zipped(files | {faulty: b"junk"}))
    researcher.do(f"/dashboard/uploads/{Upload.objects.get().pk}/again/", skip="")
    page = f"/dashboard/datasets/{Dataset.objects.get(name='pictures').pk}/"
    assert len(held()) == 5 and f"as you asked: {faulty}" in researcher.read(page + "processes/")
    assert "Replaced" not in send(researcher, {faulty: files["truth/barn.mkv"]}, page + "upload/")
    assert f"Replaced {METHODS[0]}/barn" in send(researcher, {faulty: files[faulty]}, page + "upload/")
    researcher.do(f"/dashboard/methods/{Method.objects.get(name=METHODS[0]).pk}/", fit="crop")
    assert [*Process.objects.exclude(fit="").values_list("method__name", "fit")] == [(METHODS[0], "crop")] * 2


def test_videos_can_be_added_to_a_dataset_alone(researcher, dataset):
    later = files_of(dataset / "methods" / METHODS[0])
    shutil.rmtree(dataset / "methods" / METHODS[0])
    send(researcher, zipped(files_of(dataset)))
    page = f"/dashboard/datasets/{Dataset.objects.get().pk}/upload/"
    assert "which method made them" in send(researcher, later, page)
    assert "named after a painting" in send(researcher, {"other/pond.mkv": later["barn.mkv"]}, page)
    send(researcher, later | {"paintings.csv": b"id;medium\nbarn;Oil\n"}, page, loose=METHODS[0])
    assert held() == WHOLE and [*Painting.objects.values_list("medium", flat=True)] == ["oil", ""]
    picture(7).save(image := io.BytesIO(), "PNG")
    assert "image of barn has changed" in send(researcher, {"barn.png": image.getvalue()}, page)


def test_an_uploads_generator_never_runs(researcher, dataset, tmp_path):
    configure(dataset, METHODS[0], generator="command", command=["touch", tmp_path / "ran"], inputs="/etc")
    assert "never run" in send(researcher, zipped(files_of(dataset)))
    assert not any(method.generated or method.folder for method in Method.objects.all())


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (zipped({"../escaped.png": b"x"}), "points outside"),
        (zipped({"/escaped.png": b"x"}), "points outside"),
        ({"a/../../escaped.png": b"x"}, "points outside"),
        (zipped({"a/" * 30 + "b.png": b"x"}), "nested past the limit"),
        (zipped({"a": b"x", "a/b.png": b"x"}), "two things named a"),
        (zipped({f"{number}.png": b"" for number in range(101)}), "limit of 100 files"),
        (zipped({"bomb.mp4": bytes(2**21)}), "unpacks to more than"),
        ({"cut.zip": zipped({"a.png": b"x"})["pictures.zip"][:40]}, "not a zip that can be read"),
        ({"notes.txt": b"x"}, "holds no paintings"),
    ],
)
def test_a_bad_upload_is_refused_with_its_cause(researcher, monkeypatch, files, said):
    monkeypatch.setattr(unpacking, "MOST_FILES", 100)
    monkeypatch.setattr(unpacking, "MOST_UNPACKED_GIGABYTES", 2**-10)
    assert said in send(researcher, files) and not Dataset.objects.exists()
    researcher.do(f"/dashboard/uploads/{Upload.objects.get().pk}/discard/")
    assert not default_storage.listdir("uploads")[1]


def test_an_archive_that_hangs_its_library_does_not_hang_the_worker(researcher, monkeypatch):
    with h5py.File(content := io.BytesIO(), "w") as file:
        file.create_dataset("frames", (2,), h5py.vlen_dtype(np.uint8))[0] = np.ones(50, np.uint8)
    heap = (data := bytearray(content.getvalue())).index(b"GCOL")
    data[heap + 16 : heap + 32] = bytes(16)  # an object of no length
    monkeypatch.setattr("footage.archive.PATIENCE_SECONDS", 5)
    assert "frame_data.h5: is damaged" in send(researcher, {"truth/a/frame_data.h5": bytes(data)})


PARTS = st.sampled_from(["..", ".", "", "a", "b.zip", "C:", "~", "é", " ", "x" * 300])


@given(st.lists(st.tuples(st.lists(PARTS, min_size=1, max_size=4), st.sampled_from("/\\")), max_size=4), st.booleans())
def test_no_name_or_link_reaches_outside_the_folder(tmp_path_factory, names, links):
    root, content = tmp_path_factory.mktemp("unpacked"), io.BytesIO()
    (folder := root / "inner" / "folder").mkdir(parents=True)
    with zipfile.ZipFile(content, "w") as archive:
        for name in {separator.join(parts) or "a" for parts, separator in names}:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o120777 << 16 if links else 0
            archive.writestr(entry, "../..")
    try:
        unpacking.unpack_upload(content, folder)
    except PaintjuryError as error:
        assert str(error).startswith(("The upload: ", "b.zip: "))
    assert all(path == folder.parent or path.is_relative_to(folder) for path in root.rglob("*"))
    assert not any(map(Path.is_symlink, root.rglob("*")))
