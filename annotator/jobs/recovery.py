"""The reaper: it finds jobs whose worker went silent, or whose message never arrived."""

import logging
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotator.jobs.models import SILENCE, Job
from annotator.jobs.queueing import dispatch

logger = logging.getLogger(__name__)

MOST_INTERRUPTIONS = 5


def recover() -> None:
    now = timezone.now()
    overdue = Job.objects.filter(heard_at__lt=now - SILENCE)
    for job in overdue.filter(state=Job.State.RUNNING):
        interrupted(job, "Its worker stopped answering.")
    for job in overdue.filter(state=Job.State.QUEUED):
        # A second message for one job does no harm: only one claim can succeed.
        if now - job.heard_at > _pause(job.interruptions) and overdue.filter(pk=job.pk).update(heard_at=now):
            dispatch(job)


def _pause(interruptions: int) -> timedelta:
    """Ever longer, so that a few bad minutes of the server's do not use up all of a job's attempts."""
    return SILENCE * 2 ** (interruptions - 2) if interruptions > 1 else timedelta()


def interrupted(job: Job, cause: str) -> None:
    """Try again, unless the job itself seems to be what kills its workers."""
    logger.warning("%s was interrupted. %s", job, cause)
    if job.interruptions < MOST_INTERRUPTIONS:
        pause = _pause(job.interruptions + 1)
        when = f" in {pause.seconds} seconds" if pause else ""
        requeue(job, job.interruptions + 1, message=f"{cause} Trying again{when}.")
    else:
        message = f"{cause} It was given up after {job.interruptions + 1} attempts."
        _end_attempt(job, state=Job.State.FAILED, message=message)


def requeue(job: Job, interruptions: int = 0, **fields: Any) -> None:
    try:
        with transaction.atomic():
            waits = _end_attempt(job, state=Job.State.QUEUED, interruptions=interruptions, **fields)
    except IntegrityError:
        _end_attempt(job, state=Job.State.CANCELLED, message="A newer job took over.")
        dispatch(Job.objects.filter(lane=job.lane, state=Job.State.QUEUED).first() or job)
    else:
        if waits and not _pause(interruptions):
            dispatch(job)


def _end_attempt(job: Job, **fields: Any) -> bool:
    held = Job.objects.filter(pk=job.pk, attempt=job.attempt, state=Job.State.RUNNING)
    return bool(held.update(attempt=None, heard_at=timezone.now(), **fields))
