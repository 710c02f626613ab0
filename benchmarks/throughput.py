"""Words a second of the whole joint engine, text to graph, against a bare forward pass of BERT-base.

It uses the Bacteria Biotope models of `benchmarks.joint`, and trains them first if need be.
"""

import argparse
import json
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

from benchmarks.corpora import read_examples, read_unlabelled
from benchmarks.joint import engine_folder
from mlcore.engine import Request, confident
from mlcore.joint import engine
from mlcore.joint.model import JointModel
from mlcore.scoring import Scores

BASELINE = "google-bert/bert-base-cased"
_WARM_UP = 4


def abstracts(count: int) -> list[str]:
    """From all through the file, which holds two collections one after the other."""
    texts = read_unlabelled()
    return texts[:: max(1, len(texts) // count)][:count]


def words_a_second(work: Callable[[list[str]], object], texts: list[str]) -> int:
    """One pass over texts that the warm-up has not shown it, so that no cache helps."""
    work(texts[:_WARM_UP])
    started = time.perf_counter()
    work(texts[_WARM_UP:])
    return round(sum(len(text.split()) for text in texts[_WARM_UP:]) / (time.perf_counter() - started))


@torch.inference_mode()
def baseline(texts: list[str]) -> int:
    """It drops what lies past 512 tokens and is credited with those words all the same."""
    tokenizer, model = AutoTokenizer.from_pretrained(BASELINE), AutoModel.from_pretrained(BASELINE)
    return words_a_second(
        lambda some: [model(**tokenizer(text, truncation=True, return_tensors="pt")) for text in some], texts
    )


def whole_engine(folder: Path, texts: list[str], one_at_a_time: bool) -> dict[str, float]:
    model = engine.load(folder)

    def work(some: list[str]) -> object:
        requests = [Request(text) for text in some]
        return (
            [model.predict([request]) for request in requests] if one_at_a_time else model.predict(requests)
        )

    speed = words_a_second(work, texts)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"words_a_second": speed, "peak_megabytes": round(peak)}


def cost_in_f1(folder: Path) -> dict[str, float]:
    """F1 on bb-dev in float32 torch, less that of the tuned path."""
    model, examples = engine.load(folder), read_examples("bb-dev")[1]

    def scored(model: JointModel) -> Scores:
        graphs = model.predict([Request(example.text) for example in examples])
        return Scores(
            (e.graph, confident(g, model.thresholds)) for e, g in zip(examples, graphs, strict=True)
        )

    tuned = scored(model)
    model.bodies = [torch.autocast("cpu", enabled=False)(net.encoder.body.forward) for net in model.networks]
    plain = scored(model)
    return {
        f"{name}_f1_lost": round(plain.total(name).f1 - tuned.total(name).f1, 4)
        for name in ("mentions", "slots")
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", nargs="+", choices=("fast", "best"), default=["fast", "best"])
    parser.add_argument("--abstracts", type=int, default=100)
    arguments = parser.parse_args()
    folders = {preset: engine_folder(f"bb-{preset}-0") for preset in arguments.presets}
    texts = abstracts(arguments.abstracts + _WARM_UP)
    report: dict[str, float] = {"threads": torch.get_num_threads()}
    # Each measurement has a process of its own, so that its peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        report["bert_base_words_a_second"] = stock = fresh.submit(baseline, texts).result()
        for preset, folder in folders.items():
            row = fresh.submit(whole_engine, folder, texts, False).result()
            singly = fresh.submit(whole_engine, folder, texts, True).result()
            row["over_bert_base"] = round(row["words_a_second"] / stock, 2)
            row["one_at_a_time_over_bert_base"] = round(singly["words_a_second"] / stock, 2)
            row |= fresh.submit(cost_in_f1, folder).result()
            print(preset, row, flush=True)
            report |= {f"{preset}_{name}": value for name, value in row.items()}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
