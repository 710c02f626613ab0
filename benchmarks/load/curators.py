"""Simulated curators. Each makes the calls that the editor would, one action every two seconds."""

import threading
import time
import uuid
from collections import defaultdict
from random import Random
from typing import Any

from benchmarks.api_client import Client, UnavailableError, new_edit
from mlcore.text.words import word_ranges

PACE_SECONDS = 2
_ACTIONS_PER_DOCUMENT = 12
_PAUSE_SECONDS = 0.25
"""The editor waits this long to ask for suggestions, and ever longer while a worker is making more."""


class Record:
    def __init__(self) -> None:
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self.acknowledged: list[tuple[str, int, list[str]]] = []
        """Each edit's id, its document, and the keys of the items that it stored."""
        self.refusals: list[str] = []
        self.retries = 0


class Curator(threading.Thread):
    def __init__(self, client: Client, seed: int, record: Record, stop: threading.Event) -> None:
        super().__init__(daemon=True)
        self._client, self._random, self._record, self._over = client, Random(seed), record, stop
        self._document: dict[str, Any] = {"urls": {"next": "/api/documents/1/next/"}}
        self._leaving = ""
        self._waits = 0

    def run(self) -> None:
        due = time.monotonic() + self._random.random() * PACE_SECONDS
        self._open_next()
        left = self._random.randrange(_ACTIONS_PER_DOCUMENT)
        while not self._over.wait(max(0, due - time.monotonic())):
            due = max(due + PACE_SECONDS, time.monotonic())
            if left:
                self._edit(self._next_operation())
            else:
                self._finish()
            self._await_suggestions(due)
            left = (left - 1) % _ACTIONS_PER_DOCUMENT

    def _call(self, measure: str, path: str, body: Any = None) -> Any:
        """Sent again until it is answered, as the editor does. The time counts every attempt."""
        started = time.perf_counter()
        while True:
            try:
                status, answer = self._client.call(path, body)
                break
            except UnavailableError:
                self._record.retries += 1
                time.sleep(1)
        self._record.milliseconds[measure].append((time.perf_counter() - started) * 1000)
        if status != 200:
            self._record.refusals.append(f"{status} {path} {answer}"[:300])
            return None
        return answer

    def _open_next(self) -> None:
        following = self._call("next", self._document["urls"]["next"] + self._leaving)
        self._leaving = f"?visit={following['visit']}"
        self._call("page", following["page"])
        self._document = self._call("page", following["api"])
        self._call("teamwork", self._document["urls"]["teamwork"])
        self._call("visit", self._document["urls"]["visit"], {"visit": following["visit"]})
        self._waits = 0
        self._passage = following["start"], following["end"]
        self._words = word_ranges(self._document["text"])
        self._random.shuffle(self._words)

    def _next_operation(self) -> dict[str, Any]:
        offered, roll = self._document["offer"]["items"], self._random.random()
        if offered and roll < 0.8:
            return {"op": "accept" if roll < 0.6 else "reject", "keys": [self._random.choice(offered)["key"]]}
        item = {"key": uuid.uuid4().hex, "kind": "span", "type": "Habitat", "fragments": [self._words.pop()]}
        return {"op": "put", "item": item}

    def _edit(self, operation: dict[str, Any]) -> None:
        document = self._document
        edit = new_edit(operation, prediction=document["offer"]["prediction"])
        answer = self._call("edit", document["urls"]["edits"], edit)
        if answer and any(answer["changes"].values()):
            stored = [key for key, item in answer["changes"]["items"].items() if item]
            self._record.acknowledged.append((edit["id"], document["id"], stored))
        items = document["offer"]["items"]
        document["offer"]["items"] = [item for item in items if item["key"] not in operation.get("keys", ())]

    def _await_suggestions(self, until: float) -> None:
        offer, path = self._document["offer"], self._document["urls"]["suggestions"]
        pause = _PAUSE_SECONDS
        while pause and time.monotonic() + pause < until:
            time.sleep(pause)
            held = f"&prediction={offer['prediction']}" if offer["prediction"] else ""
            offer |= self._call("suggestions", f"{path}&unless={offer['tag']}{held}")
            self._waits = self._waits + 1 if offer["pending"] else 0
            pause = self._waits * _PAUSE_SECONDS

    def _finish(self) -> None:
        start, end = self._passage
        self._edit({"op": "review", "start": start, "end": end, "layers": self._document["layers"]})
        if self._random.random() < 0.3:
            corpus = self._document["urls"]["corpus"]
            self._call("page", self._random.choice(["/", corpus, f"{corpus}documents/"]))
        self._open_next()
