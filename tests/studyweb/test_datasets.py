import io
import re
from html import unescape

import pytest
from PIL import Image

from metrics import load_protocol
from studyweb.catalogue.importing import import_dataset
from studyweb.catalogue.models import Dataset, Method, Painting
from studyweb.catalogue.reading import stored_scores
from studyweb.jobs.models import Job
from studyweb.studies.models import Clip, Study
from tests.makers import METHODS, picture


@pytest.fixture
def page(db, dataset, quick_protocol):
    (dataset / "paintings.csv").write_text("id,medium\nbarn,oil\ncliff,pencil\n")
    return f"/dashboard/datasets/{import_dataset(dataset, load_protocol(quick_protocol)).dataset.pk}/"


def states(text):
    return re.findall(r'<td class="(\w+)">', text)


def test_the_grid_follows_a_method_from_missing_to_failed_to_ready(researcher, page, messages, run_jobs, monkeypatch):
    assert "is taken" in researcher.do(page + "methods/", generator="deblur", name="Truth")
    assert "is not one of" in researcher.do(page + "methods/", generator="command")
    text = researcher.do(page + "methods/", generator="deblur", frames=3)
    assert states(text).count("missing") == 2 and "2 processes are still to be generated" in text
    with monkeypatch.context() as broken:
        broken.setattr("generation.fades.Deblur.paint", lambda *_: 1 / 0)
        assert states(researcher.do(page + "fill/")).count("failed") == 2
    job = Job.objects.filter(state="failed").first()
    assert "Traceback" in researcher.read(f"/dashboard/jobs/{job.pk}/")
    researcher.post("/dashboard/jobs/retry/")
    text = researcher.get(page + "processes/").text
    assert states(text).count("queued") == 2 and "paintjury worker --queue cpu" in text
    run_jobs()
    text = researcher.read(page + "processes/")
    assert {*states(text)} == {"ready"} and "are up to date" in text


def test_scores_show_with_what_is_unavailable_and_when_they_are_stale(researcher, dataset, quick_protocol, page):
    protocol = load_protocol(quick_protocol)
    import_dataset(dataset, protocol.model_copy(update={"clip": protocol.clip.model_copy(update={"path": "/no/clip"})}))
    assert "no scores yet" in researcher.read(page + "scores/")
    text = researcher.do(page + "fill/", scores="")
    assert all(part in text for part in (*METHODS, "LPIPS ↓", "CLIP unavailable: /no/clip", r"\toprule"))
    assert "out of date" not in text and "summary.csv" in researcher.unzip(page + "scores.zip").namelist()
    picture(5).save(dataset / "paintings" / "barn.png")
    import_dataset(dataset)
    assert "out of date" in researcher.read(page + "scores/")
    assert b"Out of date" in researcher.unzip(page + "scores.zip").read("table.tex")


def test_every_score_leads_to_the_paintings_whose_mean_it_is(researcher, page):
    links = re.findall(r'data-value="([^"]+)"><a href="([^"]+)"', researcher.do(page + "fill/", scores=""))
    assert len(links) > 40 and any("medium=oil" in link for _, link in links)
    for value, link in links:
        text = researcher.read(unescape(link))
        behind = [float(each) for each in re.findall(r"<b>(-?[\d.]+)</b>", text)]
        assert len(behind) == (1 if "medium" in link else 2)
        assert "pseudo-value" in text or sum(behind) / len(behind) == pytest.approx(float(value), abs=0.006)


def test_the_viewer_has_every_process_with_the_curve_that_was_scored(researcher, page, client):
    assert "once this painting has a truth" in researcher.read(page + "viewer/", painting="barn")
    researcher.do(page + "fill/")
    response = researcher.see(page + "viewer/", painting="barn")
    clips = {clip["method"]: clip for clip in response.context["clips"]}
    assert [len(clips[name]["distances"]) for name in ("truth", *METHODS)] == [4, 3, 6]
    final = stored_scores(Dataset.objects.get()).per_painting.set_index(["method", "painting", "metric"])["value"]
    assert clips[METHODS[1]]["distances"][-1] == pytest.approx(final[METHODS[1], "barn", "final_lpips"], abs=1e-4)
    for path in (f"/dashboard/files/{clips['truth']['video']}", f"/dashboard/processes/{clips['truth']['source']}/"):
        assert researcher.get(path).status_code == 200 and client.get(path).status_code == 302


def test_a_filmstrip_figure_has_the_chosen_rows_and_a_green_border(researcher, page):
    sizes = []
    for methods in (["truth"], [*METHODS, "truth"]):
        chosen = {"painting": ["barn", "cliff"], "method": methods, "frames": 4}
        image = Image.open(io.BytesIO(researcher.see(page + "figure.png", **chosen).getvalue())).convert("RGB")
        assert (0x19, 0xA8, 0x24) in {colour for _, colour in image.getcolors(2**24)}
        sizes.append(image.size)
    assert sizes[0][0] == sizes[1][0] == 2070 and sizes[1][1] > 2 * sizes[0][1]
    pdf = researcher.see(page + "figure.pdf", **chosen).getvalue()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf


def test_deleting_never_takes_a_response_with_it_unasked(researcher, study, person):
    person(study).start().finish()
    page, method = f"/dashboard/datasets/{study.dataset_id}/", Method.objects.get(name=METHODS[0])
    assert "used by the studies first" in researcher.do(page + "delete/") and Painting.objects.count() == 2
    assert "keep their clips and every response" in researcher.read(f"/dashboard/methods/{method.pk}/delete/")
    researcher.do(f"/dashboard/methods/{method.pk}/delete/")
    assert "3 votes" in researcher.read("/dashboard/studies/first/report/") and Clip.objects.count() == 6
    assert "Close it" in researcher.do("/dashboard/studies/first/delete/", slug="first")
    researcher.do("/dashboard/studies/first/close/")
    assert "Nothing was deleted" in researcher.do("/dashboard/studies/first/delete/") and Study.objects.exists()
    researcher.do("/dashboard/studies/first/delete/", slug="first")
    researcher.do(page + "delete/")
    assert not (Study.objects.exists() or Clip.objects.exists() or Dataset.objects.exists())
