"""Accuracy of the joint engine on Bacteria Biotope and GRO, with an ablation.

Every run goes through the `annotope` commands in a home folder of its own, and is scored by the independent
referee. Runs are kept in benchmarks/output/joint/ and are not repeated, so the whole can be done in sittings.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.corpora import SHARED, read_corpus, read_unlabelled
from benchmarks.ontologies import FILES
from mlcore.formats.standoff_reader import read_standoff
from mlcore.graph.items import Graph
from mlcore.joint.pretraining import Pretraining, pretrain
from mlcore.joint.settings import PRESETS
from mlcore.scoring import Scores

OUTPUT = Path(__file__).parent / "output" / "joint"
PRETRAINED = OUTPUT / "pretrained-encoder"
SHORT = ["--set", "epochs=8", "--set", "adversarial=0"]
"""The ablations start from this, which trains in a third of the time of `fast`."""
ABLATIONS = {
    "short": "adversarial=0",
    "no-dot-flag": "dot_flag=false",
    "no-capitalisation": "capitalisation=false",
    "no-shape": "shape=false",
    "no-dictionary": "dictionary=false",
    "with-pos": "pos=true",
    "with-dependency": "dependency=true",
    "with-word-vectors": "word_vectors=corpus",
    "no-span-head": "span_head=false",
    "no-link-context": "link_context=false",
    "no-swapping": "swapping=0",
    "bilstm": "transformer=false",
    "separate": "joint=false",
}
HEADLINES = {
    "bb": {"ser": ("slots", "ser"), "recall": ("slots", "recall"), "mentions_f1": ("mentions", "f1")},
    "gro": {"graph_f1": ("graph", "f1"), "triggers_f1": ("triggers", "f1")},
}


class Run(NamedTuple):
    corpus: str
    options: list[str]


RUNS = {
    f"{corpus}-{preset}-{seed}": Run(corpus, ["--preset", preset, "--seed", str(seed)])
    for preset, seeds in (("fast", 3), ("best", 1))
    for corpus in HEADLINES
    for seed in range(seeds)
} | {f"bb-{name}": Run("bb", [*SHORT, "--set", setting]) for name, setting in ABLATIONS.items()}
RUNS["bb-pretrained"] = Run("bb", [*SHORT, "--encoder", str(PRETRAINED)])


def annotope(name: str, *arguments: str | Path) -> None:
    environment = os.environ | {"ANNOTOPE_HOME": str(OUTPUT / name / "home")}
    subprocess.run(
        [sys.executable, "-m", "annotator", *arguments], env=environment, stdout=sys.stderr, check=True
    )


def train(name: str) -> dict[str, float]:
    """Train a run's model unless that has been done, and return what it cost."""
    (corpus, options), record = RUNS[name], OUTPUT / name / "training.json"
    if not record.exists():
        shutil.rmtree(record.parent, ignore_errors=True)
        annotope(name, "import_corpus", corpus, SHARED / "corpora" / f"{corpus}-train", "--as", "reviewed")
        for ontology in FILES[corpus]:
            annotope(name, "import_ontology", corpus, SHARED / "ontologies" / ontology)
        if str(PRETRAINED) in options and not PRETRAINED.exists():
            pretrain_on_abstracts()
        before = _minutes()
        annotope(name, "train", corpus, "--engine", "joint", *options)
        record.write_text(
            json.dumps({unit: round(now - before[unit], 1) for unit, now in _minutes().items()})
        )
    return json.loads(record.read_text())


def pretrain_on_abstracts() -> None:
    texts = read_unlabelled()
    started = time.perf_counter()
    pretrain(texts, Pretraining(PRESETS["fast"].encoder), PRETRAINED)
    print(f"Pre-trained in {(time.perf_counter() - started) / 60:.1f} minutes", flush=True)


def _minutes() -> dict[str, float]:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {"minutes": time.perf_counter() / 60, "cpu_minutes": (used.ru_utime + used.ru_stime) / 60}


def engine_folder(name: str) -> Path:
    """A run's model as `mlcore.joint.engine.load` takes it."""
    train(name)
    (stored,) = (OUTPUT / name / "home" / "files" / "models").glob("*.zip")
    with zipfile.ZipFile(stored) as archive:
        archive.extractall(OUTPUT / name / "model")
    return OUTPUT / name / "model" / "engine"


def evaluate(name: str) -> dict[str, Any]:
    corpus = RUNS[name].corpus
    gold = SHARED / "corpora" / f"{corpus}-dev"
    with TemporaryDirectory() as folder:
        given = ["--given"] if corpus == "gro" else []
        annotope(name, "predict", corpus, gold, folder, "--engine", "joint", *given)
        scores = json.loads(
            subprocess.check_output([sys.executable, SHARED / "tools/referee.py", gold, folder])
        )
        by_relation = _by_relation(gold.name, Path(folder))
    headlines = {label: scores[measure][figure] for label, (measure, figure) in HEADLINES[corpus].items()}
    return headlines | {"by_relation": by_relation, "referee": scores}


def _by_relation(corpus: str, predicted: Path) -> dict[str, dict[str, float]]:
    """As in the paper's Table 3, `Lives_In` is split by the type of its location."""

    def split(graph: Graph) -> Graph:
        return Graph.of(
            item._replace(type=f"Lives_In {graph[item.args[1][1]].type}") if item.type == "Lives_In" else item
            for item in graph.values()
        )

    scores = Scores()
    for document in read_corpus(corpus):
        written = (predicted / f"{document.name}.ann").read_bytes().decode()
        scores.add(split(document.graph), split(read_standoff(document.text, {".ann": written})))
    return {
        name: {figure: round(getattr(counts, figure), 3) for figure in ("ser", "precision", "recall", "gold")}
        for name, counts in sorted(scores.by_type["slots"].items())
    }


def _summary(results: dict[str, dict[str, Any]]) -> dict[str, Any]:
    """The mean over seeds, and the standard deviation where there are several."""
    summary: dict[str, Any] = {}
    for corpus, figures in HEADLINES.items():
        for preset in ("fast", "best"):
            rows = [row for name, row in results.items() if name.startswith(f"{corpus}-{preset}-")]
            for figure in [*figures, "minutes"] if rows else []:
                values = [row[figure] for row in rows]
                summary[f"{corpus}_{preset}_{figure}"] = round(statistics.mean(values), 4)
                if len(values) > 1:
                    summary[f"{corpus}_{preset}_{figure}_spread"] = round(statistics.stdev(values), 4)
    return summary


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"all by default: {', '.join(RUNS)}")
    names = parser.parse_args().runs or list(RUNS)
    if unknown := set(names) - RUNS.keys():
        parser.error(f"no such run: {', '.join(sorted(unknown))}")
    results = {}
    for name in names:
        row = results[name] = train(name) | evaluate(name)
        figures = (*HEADLINES[RUNS[name].corpus], "minutes", "cpu_minutes")
        print(f"{name:28}", *(f"{figure} {row[figure]:<7}" for figure in figures))
        for relation, counts in row["by_relation"].items():
            print(
                f"    {relation:24}",
                *(f"{figure} {value:<7}" for figure, value in counts.items()),
                flush=True,
            )
    print(json.dumps(_summary(results) | {"runs": results}))


if __name__ == "__main__":
    main()
