"""Import and export of 2,000 and 20,000 abstracts, and search and the fact table at 100,000."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.corpora import SHARED
from benchmarks.corpus_sample import CONCEPTS, abstracts, concept_id, write_abstracts
from benchmarks.installation import Installation

OTHER_FORMATS = ("bionlp", "bioc", "pubtator", "jsonl", "facts", "facts-xlsx")
PAGES = {
    "common word": "search/?words=expression",
    "phrase": "search/?words=transcription+factor+binding",
    "phrase of common words with no hit": "search/?words=the+of+the",
    "rare word": "search/?words=record+77777",
    "prefix": "search/?words=phospho*",
    "type": "search/?type=Protein",
    "type and words": "search/?type=Gene&words=promoter",
    "type and words with no hit": "search/?type=Cell&words=expression",
    "concept": f"search/?concept={concept_id(2999)}",
    "concept with 110 descendants": f"search/?concept={concept_id(11)}",
    "root concept": f"search/?concept={concept_id(0)}",
    "curator with no hit": "search/?curator=timer",
    "status with no hit": "search/?words=expression&status=started",
    "relation": "search/?relation=encodes",
    "facts": "facts/",
    "facts, far in": "facts/?cursor=90000.0",
    "facts by relation and words": "facts/?relation=hasPart&words=domain",
    "facts of one PMID": "facts/?document=10000777",
    "grouped": "facts/?grouped=1",
    "grouped by relation": "facts/?grouped=1&relation=locatedIn",
    "grouped by common word": "facts/?grouped=1&words=expression",
    "grouped by relation and words": "facts/?grouped=1&relation=fromSpecies&words=human",
    "grouped by concept": f"facts/?grouped=1&concept={concept_id(11)}",
    "document list": "documents/",
    "document by PMID": "documents/?q=10000777",
}


def timed(installation: Installation, *arguments: object) -> dict[str, float]:
    """A whole command, start-up included."""
    started = time.perf_counter()
    command = [*installation.program, *map(str, arguments)]
    process = subprocess.Popen(command, env=installation.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    figures = {
        "s": round(time.perf_counter() - started, 2),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 2),
        "peak_mb": usage.ru_maxrss // 1024,
    }
    print(*arguments[:1], *arguments[3:], figures, flush=True)
    return figures


def transfer(scratch: Path, count: int, formats: tuple[str, ...]) -> dict[str, dict[str, float]]:
    folder = scratch / str(count)
    write_abstracts(folder / "in", count)
    installation = Installation(folder / "home")
    installation.run("migrate")
    print(f"{count:,} abstracts", flush=True)
    figures = {"import": timed(installation, "import_corpus", "c", folder / "in")}
    figures["export"] = timed(installation, "export_corpus", "c", folder / "out")
    for format in formats:
        out = folder / format
        figures[f"export_{format}"] = timed(installation, "export_corpus", "c", out, "--format", format)
        if not format.startswith("facts"):
            figures[f"import_{format}"] = timed(installation, "import_corpus", format, out)
    shutil.rmtree(folder)
    return figures


def fill(count: int) -> None:
    """Runs inside the installation, as does `browse`. What is there already is kept."""
    from annotator.corpora.lifecycle import corpus_named
    from annotator.curation.importing import import_findings
    from annotator.facts.indexing import catch_up
    from annotator.ontologies.importing import add_ontology
    from mlcore.ontology.concepts import Concept, Ontology

    corpus = corpus_named("large", create=True)
    if not corpus.ontologies.exists():
        parents = [(), *((concept_id((n - 1) // 10),) for n in range(1, CONCEPTS))]
        tree = [Concept(concept_id(n), f"concept {n}", parents=above) for n, above in enumerate(parents)]
        add_ontology(corpus, Ontology("Bench", tree), "bench.obo")
    added = import_findings(corpus, abstracts(corpus.documents.count(), count, linked=True)).added
    started = time.process_time()
    catch_up(corpus.pk, float("inf"), 150)
    print(
        json.dumps(
            {"index_cpu_ms_per_document": round(1000 * (time.process_time() - started) / added, 2)}
            if added
            else {}
        )
    )


def browse() -> None:
    """Each page whole, as the web server would render it: the first time, and the median of five more."""
    from django.contrib.auth.models import User
    from django.test import Client

    from annotator.corpora.lifecycle import corpus_named

    corpus, client = corpus_named("large"), Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get_or_create(username="timer", is_superuser=True)[0])
    client.get(f"/corpora/{corpus.pk}/search/")
    pages = {}
    for name, address in PAGES.items():
        times = []
        for _ in range(6):
            started = time.perf_counter()
            response = client.get(f"/corpora/{corpus.pk}/{address}")
            times.append(round(1000 * (time.perf_counter() - started)))
        if response.status_code != 200 or 'class="notice error"' in response.text:
            raise RuntimeError(f"{address} failed")
        rows = max(0, response.text.count("<tr>") - 1)
        pages[name] = {"first_ms": times[0], "ms": statistics.median(times[1:]), "rows": rows}
    sizes = {"documents": corpus.documents.count(), "claims": corpus.claims.count()}
    print(json.dumps(sizes | {"pages": pages}))


def search(home: Path, count: int) -> dict[str, object]:
    installation = Installation(
        home, PYTHONPATH=str(Path(__file__).resolve().parents[1]), ANNOTOPE_SHARED=str(SHARED)
    )
    print(f"Filling a corpus with {count:,} abstracts", flush=True)
    figures = json.loads(installation.python(f"from benchmarks.corpus import fill; fill({count})"))
    figures |= json.loads(installation.python("from benchmarks.corpus import browse; browse()"))
    for name, page in figures["pages"].items():
        print(f"{name:40}", page)
    for kind in ("search", "facts"):
        own = [page["ms"] for name, page in figures["pages"].items() if PAGES[name].startswith(kind)]
        figures[f"{kind}_slowest_ms"] = max(own)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["small", "large", "search"], action="append")
    parser.add_argument("--documents", type=int, default=100_000, help="how many to search in")
    parser.add_argument("--home", type=Path, help="keep the searched corpus here, to use it again")
    options = parser.parse_args()
    if not (SHARED / "corpora" / "gro-train").is_dir():
        sys.exit(f"The GRO corpus is not in {SHARED}. See docs/benchmarks.md.")
    parts, figures = options.only or ["small", "large", "search"], {}
    with tempfile.TemporaryDirectory() as scratch:
        if "small" in parts:
            figures["2000"] = transfer(Path(scratch), 2000, OTHER_FORMATS)
        if "large" in parts:
            figures["20000"] = transfer(Path(scratch), 20_000, ())
        if "search" in parts:
            figures |= search((options.home or Path(scratch, "search")).resolve(), options.documents)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
