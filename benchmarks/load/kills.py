"""Killing our own processes at random, and counting what that cost."""

import json
import time
from collections import Counter
from contextlib import suppress
from random import Random
from typing import Any

import psutil

from benchmarks.installation import Installation

_PARTS = ("gunicorn", "--queues=predict", "--queues=train", "--queues=files", "beat", "run_job")
_SECONDS_BETWEEN, _SECONDS_TO_SETTLE = 3, 600


def kill_at_random(site: Installation, services: list[Any], count: int, seed: int) -> Counter[str]:
    """The server's supervisor restarts its own parts; `services` are restarted here."""
    random, killed = Random(seed), Counter[str]()
    while killed.total() < count:
        target = random.choice([*_PARTS, *services])
        if not isinstance(target, str):
            target.kill()
            time.sleep(1)
            target.start()
            killed[type(target).__name__] += 1
        elif processes := [each for each in site.processes(target) if not _is_lifeline(each)]:
            with suppress(psutil.NoSuchProcess):
                random.choice(processes).kill()
                killed[target.removeprefix("--queues=")] += 1
        else:
            continue
        time.sleep(random.uniform(0, 2 * _SECONDS_BETWEEN))
    return killed


def _is_lifeline(process: psutil.Process) -> bool:
    """The watcher that each part forks does no work, so killing it would prove nothing."""
    try:
        return process.num_fds() <= 1
    except psutil.NoSuchProcess:
        return True


def jobs_lost(site: Installation) -> list[str]:
    """The jobs so far that fail, or that neither end nor get any further within ten minutes."""
    return json.loads(
        site.python(f"""
import json, time
from annotator.jobs.models import Job
waiting = dict(Job.objects.filter(state__in=Job.UNFINISHED).values_list("pk", "params"))
last, deadline = Job.objects.latest("pk").pk, time.monotonic() + {_SECONDS_TO_SETTLE}
while waiting and time.monotonic() < deadline:
    time.sleep(1)
    # A sweep over the whole corpus takes far longer than that, and records its place in its parameters.
    now = dict(Job.objects.filter(pk__in=waiting, state__in=Job.UNFINISHED).values_list("pk", "params"))
    waiting = {{pk: params for pk, params in waiting.items() if now.get(pk) == params}}
lost = Job.objects.filter(pk__in=waiting) | Job.objects.filter(pk__lte=last, state="failed")
print(json.dumps([f"{{job}} is {{job.state}}: {{job.message}}" for job in lost]))
""")
    )


def edits_lost(site: Installation, acknowledged: list[tuple[str, int, list[str]]]) -> int:
    """Simulated curators delete nothing, so each edit must be in the log and all its items in their rows."""
    listing = site.home.with_name("acknowledged.json")
    listing.write_text(json.dumps(acknowledged))
    return int(
        site.python(f"""
import json
from annotator.curation.models import Annotation, Edit
logged = set(Edit.objects.exclude(user=None).values_list("client_id", flat=True))
stored = set(Annotation.objects.exclude(author=None).values_list("set__document", "key"))
print(sum(
    edit not in logged or not stored >= {{(document, key) for key in keys}}
    for edit, document, keys in json.load(open({str(listing)!r}))
))
""")
    )
