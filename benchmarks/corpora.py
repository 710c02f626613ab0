"""The public corpora that benchmarks read. They are not part of the project: see docs/benchmarks.md."""

import json
import os
import re
import zlib
from pathlib import Path

from mlcore.engine import Example, Request
from mlcore.formats.documents import Document
from mlcore.formats.standoff_reader import read_standoff
from mlcore.graph.coverage import Coverage
from mlcore.graph.schema import Schema
from mlcore.graph.schema_inference import Usage

SHARED = Path(os.environ.get("ANNOTOPE_SHARED", Path(__file__).resolve().parents[2] / "shared"))


def read_corpus(name: str) -> list[Document]:
    documents = []
    for path in sorted((SHARED / "corpora" / name).glob("*.txt")):
        text = path.read_bytes().decode()
        files = {suffix: path.with_suffix(suffix).read_bytes().decode() for suffix in (".a1", ".a2")}
        documents.append(Document(path.stem, text, read_standoff(text, files)))
    return documents


def read_unlabelled(with_titles: bool = True) -> list[str]:
    records = map(json.loads, (SHARED / "text" / "abstracts.jsonl").read_bytes().splitlines())
    return [f"{each['title']}\n{each['abstract']}" if with_titles else each["abstract"] for each in records]


def read_examples(name: str) -> tuple[Schema, list[Example]]:
    """A corpus as an import would leave it: its schema inferred, and every document reviewed."""
    documents = read_corpus(name)
    schema = Usage(document.graph for document in documents).extend(Schema())
    layers = {layer for document in documents for layer in document.graph.layers().values()}
    return schema, [
        Example(d.text, d.graph, Coverage.whole(d.text, layers, schema), re.sub(r"-\d{3}$", "", d.name))
        for d in documents
    ]


def folds(examples: list[Example], count: int) -> list[tuple[list[Example], list[Example]]]:
    """(training, test) for each fold. Passages of one article stay together."""
    fold_of = [zlib.crc32(example.group.encode()) % count for example in examples]
    return [
        (
            [example for example, at in zip(examples, fold_of, strict=True) if at != fold],
            [example for example, at in zip(examples, fold_of, strict=True) if at == fold],
        )
        for fold in range(count)
    ]


def with_given_entities(example: Example) -> Request:
    """The request that `predict --given` makes: the .a1 spans, and no others."""
    given = tuple(span for span in example.graph.entities() if span.form == "a1")
    return Request(example.text, given, ((0, len(example.text)),))
