import io
import re
import shutil
import tomllib

import pytest
import tomli_w
from django.http import QueryDict
from hypothesis import given
from hypothesis import strategies as st

from analysis import Assumptions, plan_study
from studyweb.catalogue.importing import import_dataset
from studyweb.dashboard.study_form import posted_fields, to_fields, to_file
from studyweb.studies.design import Design
from studyweb.studies.links import preview_link
from studyweb.studies.models import Participant, Study
from studyweb.studies.opening import open_study
from tests.makers import METHODS, make_dataset

BUILD = "/dashboard/new-study/build/"
FORM = {"slug": "first", "title": "T", "kind": "pairwise", "dataset": "pictures", "methods": METHODS, "seconds": "1"}
TEXT = st.text(st.sampled_from('ab :\n"é<'), max_size=6)
CRITERION = st.sampled_from(["Stability", "layering-logic"]) | st.fixed_dictionaries(
    {"name": TEXT, "question": TEXT}, optional={"anchors": st.just(["no", "yes"])}
)
FILES = st.fixed_dictionaries(
    {"kind": st.just("pairwise")},
    optional={
        "title": TEXT,
        "methods": st.lists(TEXT | st.integers(0, 3), max_size=3),
        "questions": st.lists(TEXT, max_size=2) | TEXT,
        "criteria": st.lists(CRITERION, max_size=3),
        "trials": st.integers(0, 9) | TEXT,
        "seconds": st.floats(0, 60),
        "open_link": st.booleans(),
        "comment": st.booleans(),
        "text": st.dictionaries(st.sampled_from(["consent", "left"]), TEXT, min_size=1),
        "prolific": st.dictionaries(st.sampled_from(["completion_code", "failed_code"]), TEXT, min_size=1),
        "screening": st.just({"gold": [["a", "b"]]}),
    },
)


@given(FILES)
def test_the_form_loses_nothing_of_a_study_file(file):
    posted = QueryDict(mutable=True)
    for name, value in to_fields(file).items():
        if value:
            posted.setlist(name, value if isinstance(value, list) else [str(value).replace("\n", "\r\n")])
    assert to_file(posted_fields(posted)) == file


@pytest.mark.parametrize("preset", ["pairwise", "likert"])
def test_a_preset_is_a_valid_study_of_at_most_ten_minutes(researcher, tmp_path, preset):
    import_dataset(make_dataset(tmp_path / "pictures", [f"p{number}" for number in range(6)]))
    response = researcher.see(BUILD, dataset="pictures", preset=preset)
    design = response.context["advice"].design
    assert design.kind == preset and design.minutes <= 10 and ("truth" in design.methods) == (preset == "likert")


def test_the_advice_is_the_planners(researcher, tmp_path):
    import_dataset(make_dataset(tmp_path / "pictures", [f"p{number}" for number in range(12)]))
    text = researcher.post(BUILD, FORM | {"trials": 10}, headers={"HX-Request": "true"}).text
    (people,) = plan_study(Assumptions(preference=0.75), [12], [10])["participants"]
    assert f'75 to 25</td><td class="number">{people}<' in text and "too few paintings" in text
    assert "trials = 0" in researcher.post(BUILD, FORM | {"trials": 0}, headers={"HX-Request": "true"}).text
    assert not Study.objects.exists()


def test_a_draft_can_be_previewed_and_replaced_until_it_is_opened(researcher, dataset, person):
    import_dataset(dataset)
    assert "Preview as a participant" in researcher.do(BUILD, **FORM)
    draft = Study.objects.get()
    assert "I agree" not in person(draft).page()
    person(draft, "?" + preview_link(draft).partition("?")[2]).start().finish()
    edit = "/dashboard/studies/first/edit/"
    assert "no method named x" in researcher.do(edit, **FORM | {"methods": ["x", "truth"]})
    assert Study.objects.get() == draft
    researcher.do(edit, **FORM | {"title": "Better"})
    assert not Participant.objects.exists() and "another study" in researcher.do(BUILD, **FORM)
    assert "/s/first/" in researcher.do("/dashboard/studies/first/open/")
    person(study := Study.objects.get()).start().finish()
    assert "frozen" in researcher.do(edit, **FORM) and Study.objects.get().design.title == "Better"
    file = tomllib.loads(researcher.read("/dashboard/studies/first/study.toml"))
    assert open_study(Design(**file)) == study and Participant.objects.count() == 1


def test_a_draft_opens_only_as_it_was_seen_and_with_the_datasets_present_videos(researcher, dataset):
    import_dataset(dataset)
    researcher.do(BUILD, **FORM)
    seen = Study.objects.get().pk
    shutil.copy(dataset / "truth" / "barn.mkv", dataset / "methods" / METHODS[0])
    import_dataset(dataset)
    assert f"{METHODS[0]}/barn: changed after" in researcher.do("/dashboard/studies/first/open/", seen=seen)
    researcher.do("/dashboard/studies/first/edit/", **FORM)
    assert "was edited after" in researcher.do("/dashboard/studies/first/open/", seen=seen)
    researcher.do("/dashboard/studies/first/open/", seen=Study.objects.get().pk)
    assert Study.objects.get().status == "open"


def test_a_study_file_loads_and_a_study_from_one_can_be_copied(researcher, opened):
    study = opened(kind="likert", background=[], text={"left": "L"}, screening={"require_finished": True})
    file = io.BytesIO(researcher.get("/dashboard/studies/first/study.toml").content)
    loaded = researcher.post("/dashboard/new-study/", {"dataset": "pictures", "file": file}).context
    assert "another study" in loaded["problems"][0]
    copy = researcher.see(BUILD, copy="first").context["advice"].design
    assert copy.model_copy(update={"slug": "first"}) == study.design
    for content, said in ((b"slug = ", "not valid TOML"), (tomli_w.dumps({"trails": 3}).encode(), "Tick the methods")):
        text = researcher.post("/dashboard/new-study/", {"dataset": "pictures", "file": io.BytesIO(content)}).text
        assert said in text and not re.search("/tmp/", text)
