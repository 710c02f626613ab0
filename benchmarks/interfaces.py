"""Each feature through each way in (command line, API, browser), on a small and a large corpus."""

import argparse
import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from playwright.sync_api import sync_playwright

from benchmarks.api_client import Client, new_edit
from benchmarks.corpora import SHARED, read_unlabelled
from benchmarks.corpus_sample import write_abstracts
from benchmarks.installation import Installation, launch_chromium


class Size(NamedTuple):
    reviewed: int
    unlabelled: int
    longest: int
    """The longest document, in abstracts."""


SIZES = {"small": Size(20, 20, 1), "large": Size(1000, 1000, 300)}
LISTS = (
    *("", "documents/", "statistics/", "schema/", "members/", "assignments/", "pairs/", "agreement/"),
    *("flags/", "jobs/", "models/", "disputes/", "reception/", "ontologies/", "concepts/?q=kinase"),
    *("search/?words=gene", "facts/", "claims/"),
)
PAGES = (
    *("", "documents/", "schema/", "team/", "team/agreement/", "team/questions/", "models/"),
    *("ontologies/", "ontologies/1/", "search/?words=gene", "facts/", "import/", "export/", "review/"),
)
Timer = Callable[[str], Any]


def write_inputs(folder: Path, size: Size) -> None:
    write_abstracts(folder / "reviewed", size.reviewed)
    texts = read_unlabelled(with_titles=False)[: size.unlabelled + size.longest]
    (folder / "new").mkdir()
    for number, text in enumerate(texts[size.longest :]):
        (folder / "new" / f"{number}.txt").write_text(text)
    (folder / "longest.txt").write_text("\n\n".join(texts[: size.longest]))


def commands(site: Installation, folder: Path, timed: Timer) -> None:
    site.run("migrate")
    steps = {
        "import the longest text": ("import_corpus", "c", folder / "longest.txt"),
        "import brat": ("import_corpus", "c", folder / "reviewed", "--as=reviewed"),
        "import texts": ("import_corpus", "c", folder / "new"),
        "import an ontology": ("import_ontology", "c", SHARED / "ontologies" / "GRO_v0.5.owl"),
        "train the pipeline": ("train", "c", "--engine=pipeline"),
        "predict": ("predict", "c", folder / "new", folder / "predicted"),
        "evaluate": ("evaluate", folder / "reviewed", folder / "reviewed"),
        "export brat": ("export_corpus", "c", folder / "out"),
        "export facts": ("export_corpus", "c", folder / "facts", "--format=facts"),
        "backup": ("backup", folder / "backup.zip"),
    }
    for name, arguments in steps.items():
        with timed(f"command: {name}"):
            site.run(*arguments)
    with timed("command: restore"):
        Installation(folder / "restored").run("restore", folder / "backup.zip")


class Api:
    def __init__(self, client: Client, timed: Timer) -> None:
        self._client, self._timed = client, timed

    def call(self, path: str, body: Any = None, method: str = "") -> Any:
        """A path is within the corpus unless it is absolute. A job is waited for."""
        status, answer = self._client.call(
            path if path[:1] == "/" else f"/api/corpora/1/{path}", body, method
        )
        if status >= 400:
            raise RuntimeError(f"{path}: {answer}")
        job = answer.get("job") or answer if status == 202 else {"state": "done"}
        while job["state"] in ("queued", "running"):
            time.sleep(0.05)
            job = self.call(f"jobs/{job['id']}/")
        if job["state"] != "done":
            raise RuntimeError(f"{path}: {job}")
        return answer

    def time(self, name: str, path: str, body: Any = None, method: str = "") -> Any:
        with self._timed(f"API: {name}"):
            return self.call(path, body, method)

    def settle(self) -> None:
        while any(job["state"] in ("queued", "running") for job in self.call("jobs/")["results"]):
            time.sleep(0.5)


def calls(api: Api, longest: str) -> None:
    api.time("annotate a text", "annotate/", {"text": longest[:20_000]})
    document = api.time("open the longest text", "/api/documents/1/")
    offer, urls = document["offer"], document["urls"]
    accept = {"op": "accept", "keys": [offer["items"][0]["key"]]}
    api.time("edit it", urls["edits"], new_edit(accept, prediction=offer["prediction"]))
    api.time("its suggestions", urls["suggestions"])
    api.time("undo", urls["edits"], new_edit({"op": "undo"}))
    api.time("flag", urls["flag"], {"question": "Is this a gene?", "start": 0, "end": 5})
    api.time("next passage", "queue/", {})
    for name in ("one", "other"):
        api.call("members/", {"username": name, "role": "curator"})
    api.time("assign", "assignments/", {"people": ["one", "other"], "blind_percent": 20})
    for path in LISTS:
        api.time(f"read corpus/{path}", path)
    api.time("export brat", "exports/", {"format": "brat"})
    api.time("export xlsx", "exports/", {"format": "facts-xlsx"})
    bulk = api.time("bulk edit", "bulk-edits/", {"search": {"type": "Enzyme"}, "type": "Protein"})
    api.time("undo a bulk edit", f"bulk-edits/{bulk['id']}/undo/", {})
    api.time("rename a type", "schema/types/entity/Protein/", {"name": "Polypeptide"}, "PATCH")


def pages(site: Installation, session: str, timed: Timer) -> None:
    with sync_playwright() as playwright:
        page = site.signed_in(launch_chromium(playwright), session).new_page()
        page.goto("/account/")
        for path in ("/", "/people/", "/jobs/", "/documents/1/", *(f"/corpora/1/{each}" for each in PAGES)):
            with timed(f"browser: {path}"):
                if not page.goto(path).ok:
                    raise RuntimeError(f"{path} failed")
                page.locator(".htmx-request").first.wait_for(state="detached")
                page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")


def trial(folder: Path, size: Size) -> dict[str, float]:
    seconds = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        seconds[name] = round(time.perf_counter() - started, 2)
        print(f"{name:44}{seconds[name]:8.2f}", flush=True)

    write_inputs(folder, size)
    site = Installation(folder / "home")
    commands(site, folder, timed)
    session = site.add_users("manager", "one", "other")["manager"]
    api = Api(Client(site.port, session), timed)
    try:
        with timed("command: serve, until all is pre-annotated"):
            site.start()
            api.settle()
        calls(api, (folder / "longest.txt").read_text())
        api.settle()
        pages(site, session, timed)
    finally:
        site.stop()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SIZES)
    only, results = parser.parse_args().only, {}
    for name in [only] if only else SIZES:
        with TemporaryDirectory() as folder:
            results[name] = trial(Path(folder), SIZES[name])
    print(json.dumps(results))


if __name__ == "__main__":
    main()
