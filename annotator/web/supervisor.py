"""Running the web server, the workers and the scheduler as one: started, restarted and stopped together."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from django.conf import settings
from django.db import connection

from mlcore.errors import UserError

logger = logging.getLogger(__name__)

PARTS = ("web", "predict", "train", "files", "beat")
_GRACE_SECONDS = 4
_RESTART_SECONDS = 2
_WORKER_NICENESS = 10


class Supervisor:
    def __init__(self, parts: Sequence[str], host: str, port: int, web_workers: int) -> None:
        self._parts, self._web_workers = parts, web_workers
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._started: dict[str, float] = {}
        # Bound here, so that a taken port is reported at once and requests wait out a restart of gunicorn.
        self._socket = _listening(host, port) if "web" in parts else None

    def run(self, announce: Callable[[], None]) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:
                signal.signal(number, lambda *_: stop.set())
        try:
            for part in self._parts:
                self._start(part)
            announce()
            connection.close()
            while not stop.wait(0.2):
                for part, child in self._children.items():
                    if child.poll() is not None and time.monotonic() - self._started[part] > _RESTART_SECONDS:
                        logger.warning(
                            "The %s process ended with status %s. Starting it again.", part, child.returncode
                        )
                        _signal_group(child, signal.SIGKILL)
                        self._start(part)
        finally:
            self._stop_all()

    def _start(self, part: str) -> None:
        handed_down = [self._socket.fileno()] if self._socket and part == "web" else []
        # In a group of its own, so that it can be stopped with all that it has started. It holds the far
        # end of a pipe, and stops itself when that closes: see annotator/lifeline.py.
        self._children[part] = subprocess.Popen(
            [sys.executable, "-m", "annotator.lifeline", *self._command(part)],
            stdin=subprocess.PIPE,
            pass_fds=handed_down,
            process_group=0,
            cwd=settings.HOME,
            env={"ANNOTOPE_LOG_LEVEL": "INFO", **os.environ, "ANNOTOPE_HOME": str(settings.HOME)},
        )
        self._started[part] = time.monotonic()
        if part in ("predict", "files"):
            # Sweeps and imports can fill every core for hours, and a curator's key must not wait for them.
            os.setpriority(os.PRIO_PROCESS, self._children[part].pid, min(os.nice(0) + _WORKER_NICENESS, 19))

    def _command(self, part: str) -> list[str]:
        if self._socket and part == "web":
            return [
                *("gunicorn", "annotator.wsgi", f"--bind=fd://{self._socket.fileno()}", "--preload"),
                *(
                    f"--workers={self._web_workers}",
                    "--threads=4",
                    "--limit-request-line=8190",
                    "--log-level=warning",
                    "--no-control-socket",
                ),
                f"--graceful-timeout={_GRACE_SECONDS - 2}",
            ]
        celery = ["celery", "--quiet", "--app=annotator.worker"]
        if part == "beat":
            return [*celery, "beat", "--scheduler=celery.beat:Scheduler"]
        # No pool forks: a forked child hangs once its parent has used torch's threads.
        pool = {
            "predict": ["--queues=predict", "--pool=solo"],
            "train": ["--queues=train", "--pool=threads", "--concurrency=2"],
            "files": ["--queues=files,upkeep", "--pool=threads", "--concurrency=4"],
        }[part]
        alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
        return [*celery, "worker", *pool, *alone, f"--hostname={part}-{os.getpid()}@%h"]

    def _stop_all(self) -> None:
        for part, child in self._children.items():
            # Only requests are worth waiting for. A job that is cut short runs again after the next start.
            _signal_group(child, signal.SIGTERM if part == "web" else signal.SIGKILL)
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(_GRACE_SECONDS)
            _signal_group(child, signal.SIGKILL)


def _signal_group(child: subprocess.Popen[bytes], number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, number)


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, OverflowError) as error:
        raise UserError(
            f"Cannot listen on {host} port {port}: {error}. Choose another with --port."
        ) from None
