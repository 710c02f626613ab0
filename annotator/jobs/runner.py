"""Claiming a job, running it under a heartbeat, and recording how it ended."""

import logging
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db import IntegrityError, InterfaceError, OperationalError, close_old_connections, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.jobs.kinds import KINDS
from annotator.jobs.liveness import start_heartbeat
from annotator.jobs.models import Job
from annotator.jobs.queueing import dispatch
from annotator.jobs.recovery import interrupted, requeue
from mlcore.errors import UserError

logger = logging.getLogger(__name__)

AGAIN = object()
"""Returned by a handler that has more to do, so that other jobs on its queue get their turn first."""
_REPORT_SECONDS = 0.5
_MOST_LOSSES = 400


class JobLostError(Exception):
    """The job was cancelled, or given to another worker. This attempt must leave no further trace."""


class Run:
    """One attempt at a job, as its handler sees it."""

    def __init__(self, job: Job, watcher: Callable[[float, str], None] | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._reported = 0.0

    @property
    def row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, state=Job.State.RUNNING)

    def progress(self, fraction: float, message: str = "", loss: float | None = None) -> None:
        job = self.job
        job.progress, job.message = fraction, message or job.message
        if self._watcher:
            self._watcher(fraction, job.message)
        if loss is not None and (not job.losses or fraction - job.losses[-1][0] >= 1 / _MOST_LOSSES):
            job.losses.append([round(fraction, 4), float(f"{loss:.4g}")])
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._reported = time.monotonic()
            self.save(progress=fraction, message=job.message, losses=job.losses)

    def save(self, **fields: Any) -> None:
        """Write to the job's row. In a transaction, this makes all else depend on still holding the job."""
        if not self.row.update(heard_at=timezone.now(), **fields):
            raise JobLostError


def claim(job_id: int, lane: str = "") -> Job | None:
    """None if it is taken or over, or if another job runs in its lane."""
    attempt, now = uuid.uuid4(), timezone.now()
    with suppress(IntegrityError), transaction.atomic():
        waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
        moved = {"lane": lane} if lane else {}
        if waiting.update(state=Job.State.RUNNING, attempt=attempt, started_at=now, heard_at=now, **moved):
            return Job.objects.get(pk=job_id)
    return None


def take(job_id: int) -> None:
    """What a worker does with a message."""
    job = claim(job_id)
    if job is None:
        return
    if not KINDS[job.kind].isolated:
        execute(Run(job))
        return
    logger.info("%s started", job)
    # This process beats too, since native code in the child may hold its interpreter for minutes.
    with _heartbeat(Run(job)):
        child = subprocess.run([sys.executable, "-m", "annotator", "run_job", str(job.pk), str(job.attempt)])
    if child.returncode:
        interrupted(job, f"Its process ended with status {child.returncode}; it may have run out of memory.")


def execute(run: Run) -> None:
    job = run.job
    ending: dict[str, Any] = {"state": Job.State.FAILED}
    try:
        with _heartbeat(run):
            result = import_string(KINDS[job.kind].handler)(run)
        if result is AGAIN:
            requeue(job, params=job.params, progress=job.progress, message=job.message)
            return
        ending = {
            "state": Job.State.DONE,
            "progress": 1,
            "result": result,
            "message": result.get("message", ""),
        }
    except JobLostError:
        ending = {}
    except (OperationalError, InterfaceError) as error:
        # If the database is still away this fails too, and the reaper takes over once it is back.
        close_old_connections()
        interrupted(job, f"The database failed ({str(error).partition(chr(10))[0]}).")
        return
    except UserError as error:
        ending["message"] = str(error)
    except OSError as error:
        logger.exception("%s failed", job)
        ending["message"] = f"The server could not read or write a file: {error.strerror or error}."
    except Exception as error:
        logger.exception("%s failed", job)
        ending["message"] = f"{type(error).__name__}: {error}. The server's log has the details."
    if ending:
        run.row.update(heard_at=timezone.now(), losses=job.losses, **ending)
        is_routine = ending["state"] == Job.State.DONE and not ending["message"]
        logger.log(
            logging.DEBUG if is_routine else logging.INFO,
            "%s %s: %s",
            job,
            ending["state"],
            ending["message"],
        )
    if job.lane and (following := Job.objects.filter(lane=job.lane, state=Job.State.QUEUED).first()):
        dispatch(following)


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    over = start_heartbeat(lambda: run.row.update(heard_at=timezone.now()))
    try:
        yield
    finally:
        over.set()
