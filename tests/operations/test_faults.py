"""Real kills, on PostgreSQL and Redis, while a curator keeps editing."""

import os
import signal
import threading
import time
from contextlib import suppress
from itertools import count

import psutil
import psycopg
import pytest

from annotator.learning.demo import DEMO_FOLDER
from benchmarks.api_client import Client, UnavailableError, new_edit
from benchmarks.installation import Installation


def note(number):
    item = {"key": f"note{number}", "kind": "note", "type": "Notes", "target": "T1", "value": str(number)}
    return {"op": "put", "item": item}


def eventually(condition):
    deadline = time.monotonic() + 240
    while not (outcome := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return outcome


def test_no_kill_loses_an_edit_or_a_job(servers, tmp_path):
    url = servers.database.new_database()
    site = Installation(tmp_path / "home", ANNOTOPE_DATABASE_URL=url, ANNOTOPE_BROKER_URL=servers.broker.url)
    site.run("import_corpus", "microbes", DEMO_FOLDER)
    client = Client(site.port, site.add_users("curator")["curator"])

    def sql(statement):
        with suppress(psycopg.OperationalError), psycopg.connect(url) as database:
            cursor = database.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def settled():
        # Stands in for half a minute of silence from jobs that nothing is running.
        idle = "" if site.processes("run_job") else " OR kind = 'train'"
        sql(
            "UPDATE jobs_job SET heard_at = now() - interval '1 hour' "
            f"WHERE state = 'queued' OR state = 'running' AND (kind <> 'train'{idle})"
        )
        time.sleep(0.5)
        return sql("SELECT count(*) FROM jobs_job WHERE state IN ('queued', 'running')") == [(0,)]

    def kill(marked):
        for process in site.processes(marked):
            with suppress(psutil.NoSuchProcess):
                process.kill()

    acknowledged, stop = [], threading.Event()

    def curate():
        for number in count():
            edit = new_edit(note(number))
            while not stop.wait(0.1):
                with suppress(UnavailableError):
                    acknowledged.append((client.call("/api/documents/1/edits/", edit)[0], f"note{number}"))
                    break
            if stop.is_set():
                return

    def curator_gets_through():
        before = len(acknowledged)
        eventually(lambda: len(acknowledged) > before + 1)

    site.start()
    curator = threading.Thread(target=curate)
    curator.start()
    try:
        curator_gets_through()
        kill("gunicorn")
        curator_gets_through()

        servers.broker.kill()
        site.python(
            "from annotator.learning.training import start_training\n"
            "from annotator.corpora.models import Corpus\n"
            "start_training(Corpus.objects.get(), 'pipeline')"
        )
        curator_gets_through()
        servers.broker.start()

        # Frozen, so that the kill below falls in the middle of the first turn of pre-annotation.
        frozen = site.processes("--queues=predict")
        for process in frozen:
            os.kill(process.pid, signal.SIGSTOP)
        sql("UPDATE jobs_job SET heard_at = now() - interval '1 hour' WHERE state = 'queued'")
        eventually(lambda: site.processes("run_job"))
        kill("--queues=train")
        kill("run_job")

        servers.database.kill()
        with pytest.raises(UnavailableError, match="database is not answering"):
            eventually(lambda: client.call("/api/documents/1/")[0] != 200)
        servers.database.start()
        curator_gets_through()

        for process in frozen:
            os.kill(process.pid, signal.SIGCONT)
        running = "SELECT 1 FROM jobs_job WHERE kind = 'annotate_corpus' AND state = 'running'"
        eventually(lambda: sql("SELECT 1 FROM learning_lineup") or settled() is None)
        eventually(lambda: sql(running) or sql("SELECT 1 FROM learning_prediction"))
        kill("--queues=predict")
        eventually(settled)
    finally:
        stop.set()
        curator.join()
        site.stop()

    assert {status for status, _ in acknowledged} == {200}
    assert {key for _, key in acknowledged} <= {key for (key,) in sql("SELECT key FROM curation_annotation")}
    # The last edit may have been stored, and the curator stopped before its answer came.
    [(logged,)] = sql("SELECT count(*) FROM curation_edit WHERE user_id IS NOT NULL")
    assert logged - len(acknowledged) in (0, 1)
    assert sql("SELECT count(*) FROM jobs_job WHERE state = 'failed'") == [(0,)]
    assert sql("SELECT interruptions > 0 FROM jobs_job WHERE kind = 'train' ORDER BY id LIMIT 1") == [(True,)]
    assert sql("SELECT version FROM learning_trainedmodel") == [(1,)]
    assert sql("SELECT count(DISTINCT set_id) >= 8 FROM learning_prediction") == [(True,)]


def test_a_command_says_in_a_line_that_the_database_is_down(tmp_path):
    site = Installation(tmp_path / "home", ANNOTOPE_DATABASE_URL=f"postgresql:///annotope?host={tmp_path}")
    ended = site.run("export_corpus", "microbes", tmp_path / "out", check=False)
    assert ended.returncode == 1
    assert ended.stderr.startswith("The database failed: connection")


def test_a_full_disk_is_named_and_loses_nothing(installation):
    installation.run("import_corpus", "microbes", DEMO_FOLDER)
    printed = installation.python(f"""
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
client = Client(raise_request_exception=False, SERVER_NAME="localhost")
client.force_login(User.objects.create_superuser("curator"))
edit = {new_edit({"op": "put", "item": note(0)["item"] | {"value": "long " * 3000}})!r}
for pages in (1, 10**6):
    connection.cursor().execute(f"PRAGMA max_page_count = {{pages}}")
    answer = client.post("/api/documents/1/edits/", edit, "application/json")
    print(answer.status_code, answer.json().get("error", {{}}).get("code"), answer.json().get("revision"))
""")
    assert printed.splitlines() == ["507 disk_full None", "200 None 2"]
