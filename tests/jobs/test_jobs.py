from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.jobs import queueing, recovery, runner
from annotator.jobs.celery import app
from annotator.jobs.foreground import run_here
from annotator.jobs.kinds import KINDS, JobKind
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, enqueue
from mlcore.errors import UserError

pytestmark = pytest.mark.django_db


@pytest.fixture
def handle(monkeypatch):
    """Call it with the function that jobs of the kind "trial" are to run."""
    monkeypatch.setitem(KINDS, "trial", JobKind("Trial", "unused", "files"))
    return lambda handler: monkeypatch.setattr(runner, "import_string", lambda _: handler)


@pytest.fixture
def sent(monkeypatch):
    ids = []
    monkeypatch.setattr(app, "send_task", lambda name, args, queue: ids.extend(args))
    return ids


def fall_silent(seconds=recovery.SILENCE.seconds + 1):
    Job.objects.update(heard_at=timezone.now() - timedelta(seconds=seconds))


def test_a_task_delivered_twice_runs_once(handle):
    runs = []
    handle(lambda run: runs.append(runner.take(run.job.pk)) or {"message": "Done."})
    job = enqueue("trial", None)
    runner.take(job.pk)
    runner.take(job.pk)
    job.refresh_from_db()
    assert (len(runs), job.state, job.message) == (1, "done", "Done.")


def test_a_lane_holds_one_waiting_and_one_running_job(handle, sent):
    handle(lambda run: {})
    first = enqueue("trial", None, lane="a")
    assert enqueue("trial", None, lane="a") == first
    running = runner.claim(first.pk)
    second = enqueue("trial", None, lane="a")
    assert second != first
    assert runner.claim(second.pk) is None
    runner.execute(runner.Run(running))
    assert sent == [second.pk]
    assert runner.claim(second.pk)


def test_a_silent_job_is_requeued_and_its_old_worker_can_write_no_more(handle, sent):
    job = enqueue("trial", None)
    old = runner.Run(runner.claim(job.pk))
    recovery.recover()
    assert sent == []
    fall_silent()
    recovery.recover()
    assert sent == [job.pk]
    assert runner.claim(job.pk)
    with pytest.raises(runner.JobLostError):
        old.progress(0.5)


def test_a_job_that_keeps_killing_its_worker_fails_and_says_so(handle, sent):
    job = enqueue("trial", None)
    while runner.claim(job.pk):
        fall_silent()
        recovery.recover()
    job.refresh_from_db()
    assert (job.state, job.message) == (
        "failed",
        "Its worker stopped answering. It was given up after 6 attempts.",
    )


def test_a_job_that_is_interrupted_again_and_again_waits_ever_longer(sent):
    job = enqueue("index", None)
    recovery.interrupted(runner.claim(job.pk), "Gone.")
    assert sent == [job.pk]
    for pause in (30, 60, 120, 240):
        sent.clear()
        recovery.interrupted(runner.claim(job.pk), "Gone.")
        assert Job.objects.get().message == f"Gone. Trying again in {pause} seconds."
        for silence, expected in ((pause - 5, []), (pause + 1, [job.pk])):
            fall_silent(silence)
            recovery.recover()
            assert sent == expected


def test_a_job_asked_for_while_the_broker_is_down_is_sent_later(handle, sent, monkeypatch):
    job = enqueue("trial", None)
    with monkeypatch.context() as broken:
        broken.setattr(app, "send_task", lambda *args, **options: 1 / 0)
        queueing.dispatch(job)
    fall_silent()
    recovery.recover()
    assert sent == [job.pk]


@pytest.mark.parametrize(
    ("error", "message"), [(UserError("Too little."), "Too little."), (KeyError("k"), "KeyError: 'k'.")]
)
def test_a_failure_gives_its_cause(handle, error, message):
    def fail(run):
        raise error

    handle(fail)
    with pytest.raises(UserError, match=message):
        run_here("trial", None, "a")
    assert Job.objects.get().state == "failed"


def test_cancelling_stops_a_job_at_its_next_report(handle):
    reached = []

    def work(run):
        cancel(Job.objects.get())
        run.progress(0.5)
        reached.append(True)

    handle(work)
    runner.take(enqueue("trial", None).pk)
    assert (Job.objects.get().state, reached) == ("cancelled", [])


def test_a_job_in_turns_keeps_its_place(handle, run_jobs):
    def count(run):
        run.job.params["turns"] += 1
        return runner.AGAIN if run.job.params["turns"] < 3 else dict(run.job.params)

    handle(count)
    enqueue("trial", None, turns=0)
    assert [job.result for job in run_jobs()] == [{"turns": 3}]
