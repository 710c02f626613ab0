"""Writing PubTator, which holds contiguous mentions, their concept ids, and relations between those ids."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from itertools import count, product
from pathlib import Path

from mlcore.formats.documents import Document
from mlcore.formats.losses import Losses
from mlcore.formats.mentions import concept_id, concept_list
from mlcore.formats.names import record_name
from mlcore.formats.pubtator_reader import NOVELTY, joined
from mlcore.formats.records import SERIAL_NUMBER
from mlcore.formats.side_file import SIDE_FILE, SideFiles, state_of
from mlcore.formats.standoff_writer import LINE_BREAK
from mlcore.graph.items import Graph, Item, Kind, Layer
from mlcore.graph.schema import Schema

_LEFT_OUT = {
    Kind.SPAN: "Mentions left out, since they are in several pieces or only white space",
    Kind.RELATION: "Relations left out, since PubTator needs a concept at both ends",
    Kind.EVENT: "Events left out with their triggers, since PubTator has none",
    Kind.ATTRIBUTE: "Attributes left out, since PubTator has none",
    Kind.CONCEPT: "Concept links left out, since what they describe is",
    Kind.EQUIVALENCE: "Equivalences left out, since PubTator has none",
    Kind.NOTE: "Notes left out, since PubTator has none",
}
_FIELD_BREAK = re.compile(r"[^\S ]")


def export_pubtator(folder: Path, schema: Schema, documents: Iterable[Document], losses: Losses) -> None:
    used: set[str] = set()
    with (folder / "corpus.pubtator").open("wb") as file, closing(SideFiles(folder)) as side_files:
        for document in documents:
            identifier = _identifier(document, used)
            title, _, abstract = document.text.partition("\n")
            title, abstract = LINE_BREAK.sub(" ", title), LINE_BREAK.sub(" ", abstract)
            text = joined([title, abstract])
            losses.add("Documents whose line breaks became spaces", text != document.text.rstrip())
            rows, written = _rows(document.graph, text, losses)
            lines = [f"|t|{title}", f"|a|{abstract}", *(f"\t{row}" for row in rows)]
            file.write("".join([*(f"{identifier}{line}\n" for line in lines), "\n"]).encode())
            state = state_of(_as_written(document, text, written), schema)
            side_files.add(identifier, {"path": document.name} | state)
            losses.add(
                f"Suggestions kept in {SIDE_FILE} only, since PubTator cannot mark them",
                len(document.unconfirmed),
            )


def _identifier(document: Document, used: set[str]) -> str:
    """The PMID where the document is named after it; a passage of an article keeps its own name."""
    pmid, name = document.citation.pmid, record_name(re.sub(r"[|\s]", "_", document.name))[:200]
    name = pmid if pmid and name.endswith(pmid) else name
    name = f"document-{name}" if SERIAL_NUMBER.fullmatch(name) else name
    if name in used:
        name = next(other for number in count(len(used)) if (other := f"{name}-{number}") not in used)
    used.add(name)
    return name


def _rows(graph: Graph, text: str, losses: Losses) -> tuple[list[str], set[str]]:
    """The lines without their id, and the keys of the items that they hold."""
    attached: dict[tuple[str, Kind], list[Item]] = defaultdict(list)
    for item in graph.values():
        if item.kind is Kind.CONCEPT or (item.kind is Kind.ATTRIBUTE and item.type == NOVELTY):
            attached[item.target, item.kind].append(item)
    rows, written = [], set()
    for span in sorted(graph.entities(), key=lambda span: span.fragments):
        (start, end), *more = span.fragments
        if not more and end <= len(text) and text[start:end].strip():
            links = attached[span.key, Kind.CONCEPT]
            fields = (text[start:end], span.type, concept_list(links) if links else "-")
            rows.append("\t".join([f"{start}\t{end}", *(_FIELD_BREAK.sub(" ", field) for field in fields)]))
            written.update([span.key, *(link.key for link in links)])
    for relation in graph.of_kind(Kind.RELATION):
        sources, targets = (
            attached[key, Kind.CONCEPT] if key in written else [] for key in relation.references
        )
        if sources and targets:
            novelty = attached[relation.key, Kind.ATTRIBUTE][:1]
            meant = relation.form.split()[1:]
            for source, target in product(_ids(sources, meant[:1]), _ids(targets, meant[1:])):
                cells = [relation.type, source, target, *(attribute.value for attribute in novelty)]
                rows.append("\t".join(_FIELD_BREAK.sub(" ", cell) for cell in cells))
            written.update([relation.key, *(attribute.key for attribute in novelty)])
            losses.add("Relations written between concepts, without saying which mentions they join")
    triggers = graph.trigger_keys()
    for key, item in graph.items():
        if key not in written and key not in triggers:
            losses.add("Layout spans left out" if item.is_layout else _LEFT_OUT[item.kind])
    return list(dict.fromkeys(rows)), written


def _ids(links: list[Item], meant: list[str]) -> list[str]:
    """The id that an imported relation named, if its mention still has that link; else all of its ids."""
    ids = list(map(concept_id, links))
    still_linked = {*ids, *(link.value for link in links), concept_list(links)}
    return meant if not still_linked.isdisjoint(meant) else ids


def _as_written(document: Document, text: str, written: set[str]) -> Document:
    """What was left out must not come back as "reviewed, and nothing there"."""
    lost = {item.type for key, item in document.graph.items() if key not in written}
    unseen = lost & {
        item.type for item in document.graph.values() if item.kind in (Kind.SPAN, Kind.ATTRIBUTE)
    }
    reviews = document.reviews and [
        review._replace(
            start=min(review.start, len(text)),
            end=min(review.end, len(text)),
            layers=layers,
            except_types=tuple(sorted({*review.except_types, *unseen})),
        )
        for review in document.reviews
        if (layers := tuple(layer for layer in review.layers if layer in (Layer.ENTITIES, Layer.CONCEPTS)))
    ]
    whole = Graph(document.graph | document.unconfirmed) if document.unconfirmed else Graph()
    cut = whole.dependents(
        key for key, item in whole.items() if any(e > len(text) for _, e in item.fragments)
    )
    return replace(document, text=text, reviews=reviews, unconfirmed=document.unconfirmed.without(cut))
