import argparse
import json
import statistics
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.api_client import Client
from benchmarks.corpora import SHARED, read_unlabelled
from benchmarks.installation import Installation
from benchmarks.load.curators import Curator, Record
from benchmarks.load.kills import edits_lost, jobs_lost, kill_at_random
from benchmarks.services import PostgreSQL, Redis

_WARM_UP_SECONDS = 10
_PREDICTED = (
    "from django.db.models import Sum\n"
    "from annotator.learning.models import Prediction\n"
    "print(Prediction.objects.aggregate(words=Sum('set__document__words'))['words'] or 0)"
)
_LINKS_WAITED = (
    "import statistics\n"
    "from annotator.jobs.models import Job\n"
    "done = Job.objects.filter(kind='annotate_one', state='done')\n"
    "print(statistics.median((job.heard_at - job.created_at).total_seconds() for job in done))"
)


def say(message: str) -> None:
    print(time.strftime("%H:%M:%S"), message, file=sys.stderr, flush=True)


def fill(site: Installation, documents: int) -> None:
    """Bacteria Biotope's training set, a model of it, and the unlabelled abstracts over and over."""
    texts = read_unlabelled()
    source = site.home.with_name("abstracts.jsonl")
    with source.open("w") as copy:
        for number in range(documents):
            print(
                json.dumps({"id": f"a{number}", "text": f"{number}. {texts[number % len(texts)]}"}), file=copy
            )
    site.run("import_corpus", "load", SHARED / "corpora" / "bb-train")
    site.run("train", "load", "--engine=pipeline")
    site.run("import_corpus", "load", source)


def preannotation_speeds(site: Installation, seconds: int) -> dict[str, int]:
    speeds = {}
    with ExitStack() as stack:
        for workers in ("one_worker", "two_workers"):
            host = Installation(site.home)
            host.env = site.env
            # With a web server only so that it is known when it has started.
            host.start("--web-workers=1", "--only", "web", "predict")
            stack.callback(host.stop)
            time.sleep(_WARM_UP_SECONDS)
            before, started = int(site.python(_PREDICTED)), time.monotonic()
            time.sleep(seconds)
            words = int(site.python(_PREDICTED)) - before
            speeds[f"preannotated_words_per_s_{workers}"] = round(words / (time.monotonic() - started))
    return speeds


def next_item_alone(site: Installation, session: str) -> float:
    """The median time to lease the queue's next passage, with nothing else going on."""
    client, times, path = Client(site.port, session), [], "/api/documents/1/next/"
    site.start("--only", "web")
    try:
        for _ in range(30):
            started = time.perf_counter()
            _, item = client.call(path)
            times.append(1000 * (time.perf_counter() - started))
            client.call(f"{item['api']}visit/", {"visit": item["visit"]})
            path = f"{item['api']}next/?visit={item['visit']}"
    finally:
        site.stop()
    return round(statistics.median(times), 1)


def p95(values: list[float]) -> float:
    return round(statistics.quantiles(values, n=20)[-1], 1)


def trial(
    site: Installation, services: list[Any], curators: int, given: argparse.Namespace
) -> dict[str, Any]:
    say(f"Importing {given.documents:,} documents")
    fill(site, given.documents)
    sessions = site.add_users(*(f"curator{number}" for number in range(curators)))
    result: dict[str, Any] = {"documents": given.documents, "curators": curators}
    if services:
        say("Pre-annotating with one worker, then two")
        result |= preannotation_speeds(site, given.seconds // 4)
    result["next_alone_ms"] = next_item_alone(site, sessions["curator0"])
    site.start()
    record, stop = Record(), threading.Event()
    team = [
        Curator(Client(site.port, session), seed, record, stop)
        for seed, session in enumerate(sessions.values())
    ]
    try:
        say(f"{curators} curators at work")
        before = int(site.python(_PREDICTED))
        for curator in team:
            curator.start()
        time.sleep(_WARM_UP_SECONDS)
        record.milliseconds.clear()
        time.sleep(given.seconds)
        result |= {
            f"{measure}_p95_ms": p95(list(values)) for measure, values in list(record.milliseconds.items())
        }
        result["edits_per_s"] = round(len(record.milliseconds["edit"]) / given.seconds, 1)
        result["words_preannotated_meanwhile"] = int(site.python(_PREDICTED)) - before
        result["new_links_median_s"] = round(float(site.python(_LINKS_WAITED)), 1)
        say(f"Killing processes. So far: {result}")
        killed = kill_at_random(site, services, given.kills, seed=0)
        result["curators_still_working"] = sum(curator.is_alive() for curator in team)
        stop.set()
        for curator in team:
            curator.join()
        say(f"Killed {dict(killed)}; {record.retries} calls were sent again. Refusals: {record.refusals[:5]}")
        for job in (lost := jobs_lost(site)):
            say(job)
        return result | {
            "kills": killed.total(),
            "acknowledged_edits": len(record.acknowledged),
            "acknowledged_edits_lost": edits_lost(site, record.acknowledged),
            "jobs_lost": len(lost),
        }
    finally:
        stop.set()
        site.stop()


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run benchmark load")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--curators", type=int, default=50, help="SQLite gets a fifth as many")
    parser.add_argument("--seconds", type=int, default=60, help="how long response times are measured for")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--only", choices=["postgresql", "sqlite"])
    given, result = parser.parse_args(), {}
    if given.only != "sqlite":
        with TemporaryDirectory() as scratch, closing(PostgreSQL()) as database, closing(Redis()) as broker:
            urls = {"ANNOTOPE_DATABASE_URL": database.new_database(), "ANNOTOPE_BROKER_URL": broker.url}
            result |= trial(
                Installation(Path(scratch, "home"), **urls), [database, broker], given.curators, given
            )
    if given.only != "postgresql":
        with TemporaryDirectory() as scratch:
            result["sqlite"] = trial(Installation(Path(scratch, "home")), [], given.curators // 5, given)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
