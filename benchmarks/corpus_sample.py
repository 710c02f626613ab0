"""As many abstracts as a benchmark needs, each as densely annotated as the GRO corpus that they come from."""

import random
import re
import string
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import read_corpus
from mlcore.formats.documents import Citation, Document
from mlcore.formats.exports import write_corpus
from mlcore.graph.items import Item, Kind
from mlcore.graph.schema import Schema

CONCEPTS = 3000
_NAME = re.compile(r"\b(?=\w*[A-Z0-9]\w*\b)\w[A-Za-z0-9]*[A-Z0-9]\w*")
_LINKED_TYPES = ("Protein", "Gene")


def concept_id(number: int) -> str:
    return f"B:{number}"


def abstracts(first: int, last: int, linked: bool = False) -> Iterator[Document]:
    """Copies of the 200 abstracts, with gene names respelled so that words and facts go on growing.

    With `linked`, two mentions in each also have a concept.
    """
    originals = read_corpus("gro-train") + read_corpus("gro-dev")
    for number in range(first, last):
        original, chance = originals[number % len(originals)], random.Random(number)
        # A few spellings are common and most are rare, as with real genes.
        letters = random.Random(int(2000 ** chance.random()) + 7919 * chance.randrange(3))
        spelling = str.maketrans(string.ascii_uppercase, "".join(letters.sample(string.ascii_uppercase, 26)))
        text = _NAME.sub(lambda name, table=spelling: name[0].translate(table), original.text)
        graph = type(original.graph)(original.graph)
        for n, span in enumerate([s for s in graph.entities() if s.type in _LINKED_TYPES][: 2 * linked]):
            value = concept_id(chance.randrange(CONCEPTS))
            graph.add(Item(f"N{n}", Kind.CONCEPT, "Bench", target=span.key, value=value))
        pmid = str(10_000_000 + number)
        yield Document(f"PMID-{pmid}", f"{text}Record {number}.\n", graph, citation=Citation(pmid))


def write_abstracts(folder: Path, count: int) -> None:
    """As bare .txt and .ann files, like a folder from another tool."""
    write_corpus("brat", folder, Schema(), abstracts(0, count))
    for name in ("annotation.conf", "visual.conf", "annotope-state.jsonl"):
        (folder / name).unlink()
