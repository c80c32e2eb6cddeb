from datetime import timedelta

import pytest
from django.utils import timezone

from paintjury.errors import PaintjuryError
from studyweb.jobs import running
from studyweb.jobs.celery import app
from studyweb.jobs.gpus import take_gpu, visible_gpus
from studyweb.jobs.models import Job
from studyweb.jobs.queueing import MOST_ATTEMPTS, Order, cancel, dispatch, enqueue_all, retry, sweep
from studyweb.jobs.status import job_status


@pytest.fixture
def calls(monkeypatch):
    """The numbers of the jobs that ran. One raises what `calls.errors` holds for it, once."""

    class Calls(list):
        errors = {}

    def handler(number, progress):
        made.append(number)
        if error := made.errors.pop(number, None):
            raise error

    made = Calls()
    monkeypatch.setattr(running, "import_string", lambda path: handler)
    return made


def job(number, after=()):
    return enqueue_all([Order("render", f"Job {number}", {"number": number}, after=after)])[0]


def states():
    return list(Job.objects.order_by("pk").values_list("state", flat=True))


def let_time_pass():
    Job.objects.update(heard=timezone.now() - timedelta(minutes=5))


def test_jobs_wait_for_their_forerunners_and_run_once_however_often_they_are_sent(calls, messages, run_jobs):
    job(3, after=[job(1), job(2), job(1)])
    dispatch()
    assert len(messages) == 2
    messages *= 2
    run_jobs()
    assert calls == [1, 2, 3] and states() == ["done"] * 3


def test_a_failure_keeps_its_cause_and_a_retry_reruns_what_followed(calls, run_jobs):
    calls.errors[1] = PaintjuryError("a.mp4: is empty.")
    job(2, after=[job(1)])
    dispatch()
    run_jobs()
    assert states() == ["failed", "done"] and job_status().failed[0].error == "a.mp4: is empty."
    retry(Job.objects.all())
    run_jobs()
    assert calls == [1, 2, 1, 2] and states() == ["done", "done"]


def test_a_job_whose_worker_keeps_dying_is_sent_again_up_to_the_cap(messages):
    job(1)
    for attempt in range(1, MOST_ATTEMPTS + 1):
        messages.clear()
        Job.objects.update(state="running", attempts=attempt, heard=timezone.now())
        sweep(["cpu"])
        assert states() == ["running"]
        let_time_pass()
        sweep(["cpu"])
        assert (states(), len(messages)) == ((["queued"], 1) if attempt < MOST_ATTEMPTS else (["failed"], 0))


def test_a_lost_message_is_sent_again(calls, messages, run_jobs):
    job(1)
    dispatch()
    messages.clear()
    let_time_pass()
    assert job_status().unserved == ["cpu"]
    sweep(["cpu"])
    run_jobs()
    assert calls == [1]


def test_a_job_waits_while_the_broker_is_down(db, monkeypatch):
    def refuse(*_, **__):
        raise ConnectionRefusedError

    monkeypatch.setattr(app, "send_task", refuse)
    job(1)
    dispatch()
    assert states() == ["waiting"]


def test_stopping_a_worker_costs_its_job_no_attempt(calls, run_jobs):
    calls.errors[1] = SystemExit()
    job(1)
    dispatch()
    with pytest.raises(SystemExit):
        run_jobs()
    assert list(Job.objects.values_list("state", "attempts")) == [("waiting", 0)]


def test_clips_go_first_and_then_the_jobs_of_the_loaded_model(calls, run_jobs, monkeypatch):
    monkeypatch.setattr(running, "_loaded", "")
    for number, model in enumerate("abab"):
        enqueue_all([Order("generate", "", {"number": number}, loads=model)])
    job(9)
    dispatch()
    run_jobs()
    assert calls == [9, 0, 2, 1, 3]


def test_a_cancelled_job_does_not_run_until_it_is_retried(calls, run_jobs):
    job(2, after=[first := job(1)])
    dispatch()
    assert cancel(Job.objects.filter(pk=first)) == 1
    run_jobs()
    assert retry(Job.objects.all()) == 0 and calls == [2] and job_status().line() == "Jobs: 1 of 1 done"
    retry(Job.objects.all(), ["cancelled"])
    run_jobs()
    assert calls == [2, 1, 2]


def test_a_gpu_has_one_worker(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-a, GPU-b")
    assert visible_gpus() == ["GPU-a", "GPU-b"]
    take_gpu()
    with pytest.raises(PaintjuryError, match="GPU-a already has a worker"):
        take_gpu()
