"""JSON and JSON Lines: records with a text field, BioC documents, and Annotope's own lossless export."""

from collections.abc import Iterable, Iterator
from dataclasses import MISSING, fields
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from mlcore.errors import UserError
from mlcore.formats.bioc_reader import bioc_document
from mlcore.formats.citations import citation_from
from mlcore.formats.document_json import (
    citation_to_json,
    expecting,
    graph_from,
    json_line,
    reviews_from,
    reviews_to_json,
)
from mlcore.formats.documents import Declared, Document, Finding, Provenance, Refused, UnknownKind
from mlcore.formats.json_values import json_line_records, json_records
from mlcore.formats.losses import Losses
from mlcore.formats.names import safe_path
from mlcore.formats.records import Origin, document_or_refusal
from mlcore.formats.rows import NO_TEXT, holds_text, row_document
from mlcore.graph.edits import How
from mlcore.graph.items import Graph
from mlcore.graph.schema import COLOUR, Category, Schema, TypeDef

FORMAT_VERSION = 1

_SHAPE = "as Annotope wrote it"
_RECORDS_TO_TELL_BY = 20
_ROLE_COUNTS = {Category.RELATION: 2, Category.EQUIVALENCE: 2, Category.ATTRIBUTE: 1}


def export_jsonl(folder: Path, schema: Schema, documents: Iterable[Document], losses: Losses) -> None:
    """The schema rides on the first line, so that every line is a document for other readers too."""
    pending: dict[str, Any] = {"schema": schema.to_json()}
    with (folder / "corpus.jsonl").open("wb") as file:
        for document in documents:
            file.write(json_line(_as_json(document, schema) | pending))
            pending = {}
        if pending:
            file.write(json_line({"annotope": FORMAT_VERSION} | pending))


def _as_json(document: Document, schema: Schema) -> dict[str, Any]:
    return {
        "annotope": FORMAT_VERSION,
        "name": document.name,
        **citation_to_json(document.citation),
        "article": document.article,
        "text": document.text,
        "annotations": _described(document.graph, document),
        "unconfirmed": _described(document.unconfirmed, document),
        "entities_only": document.entities_only,
        "reviews": document.reviews and reviews_to_json(document.reviews, schema),
        "rejections": document.rejections,
    }


def _described(graph: Graph, document: Document) -> list[dict[str, Any]]:
    entries, text = graph.to_json(), document.text
    for entry in entries:
        if "fragments" in entry:
            entry["text"] = " ".join([text[start:end] for start, end in entry["fragments"]])
        if provenance := document.provenance.get(entry["key"]):
            entry["provenance"] = _provenance_to_json(provenance)
    return entries


@lru_cache(maxsize=256)
def _provenance_to_json(provenance: Provenance) -> dict[str, Any]:
    return {name: value for name, value in provenance._asdict().items() if value not in ("", None)}


@lru_cache(maxsize=256)
def _provenance_from(
    at: str, how: str, by: str = "", suggested_by: str = "", suggested_score: float | None = None
) -> Provenance:
    if "\0" in by + suggested_by or not (suggested_score is None or 0 <= suggested_score <= 1):
        raise ValueError("a provenance is faulty")
    time = datetime.fromisoformat(at)
    if time.tzinfo is None or not 2000 < time.year < 3000:
        raise ValueError(f"{at} is no time with a zone")
    return Provenance(
        by, time.astimezone(UTC).isoformat(), How(how).value, suggested_by[:100], suggested_score
    )


def read_json(origin: Origin) -> Iterator[Finding]:
    return _findings(json_records(origin), origin)


def read_json_lines(origin: Origin) -> Iterator[Finding]:
    return _findings(json_line_records(origin), origin)


def _is_known(record: Any) -> bool:
    return isinstance(record, dict) and ("annotope" in record or "passages" in record or holds_text(record))


def _findings(records: Iterator[tuple[str, Any]], origin: Origin) -> Iterator[Finding]:
    head = []
    for where, record in islice(records, _RECORDS_TO_TELL_BY):
        head.append((where, record))
        if _is_known(record):
            break
    else:
        raise next((record for _, record in head if isinstance(record, UserError)), UnknownKind(NO_TEXT))
    for where, record in chain(head, records):
        if isinstance(record, UserError):
            yield Refused(str(record))
        elif not isinstance(record, dict):
            yield Refused(f"{where}: it must be an object with a field named text or abstract.")
        elif "annotope" in record:
            if record["annotope"] != FORMAT_VERSION:
                raise UserError(f"{where}: a newer Annotope wrote it. Upgrade, or export it as brat.")
            if "schema" in record:
                yield Declared(_schema_from(record["schema"], where))
            if "text" in record or "schema" not in record:
                yield document_or_refusal(_own_document, record, origin, where)
        else:
            yield document_or_refusal(
                bioc_document if "passages" in record else row_document, record, origin, where
            )


def _own_document(record: dict[str, Any], origin: Origin, where: str) -> Document:
    with expecting(_SHAPE, where):
        text, reviews = record["text"], record.get("reviews")
        if not isinstance(text, str):
            raise ValueError("its text is no string")
        entries, rejections = record.get("annotations", []), record.get("rejections", {})
        graph = graph_from(entries, text, where)
        if "\0" in "".join([*rejections, *rejections.values()]):
            raise ValueError("its rejections are faulty")
        return Document(
            origin.folder + safe_path(record["name"]),
            text,
            graph,
            bool(record.get("entities_only")),
            citation_from(*map(record.get, ("pmid", "doi", "title", "year"))),
            record.get("article", "").replace("\0", ""),
            None if reviews is None else reviews_from(reviews, text),
            graph_from(record.get("unconfirmed", []), text, where, graph),
            provenance={e["key"]: _provenance_from(**e["provenance"]) for e in entries if "provenance" in e},
            rejections=rejections,
        )


def _schema_from(data: dict[str, Any], where: str) -> Schema:
    with expecting(_SHAPE, where):
        schema = Schema.from_json(data)
        # Joining fails on anything but strings.
        words = "".join([schema.guidelines, *schema.overlap_rules, *schema.sources, *schema.sources.values()])
        if "\0" in words or type(schema.version) is not int:
            raise ValueError("its schema is faulty")
        for type_def in schema.types:
            if not _is_well_formed(type_def):
                raise ValueError(f"the type {type_def.name} is faulty")
        return schema


def _is_well_formed(type_def: TypeDef) -> bool:
    roles = [role for signature in type_def.signatures for role in signature]
    words = [type_def.name, *type_def.values, *type_def.labels, *type_def.merged]
    words += [word for role in roles for word in (role.name, *role.targets)]
    plain = [(getattr(type_def, f.name), f.default) for f in fields(type_def) if f.default is not MISSING]
    count = _ROLE_COUNTS.get(type_def.category)
    return (
        bool(type_def.name)
        and all(type(value) is type(default) for value, default in plain)
        and "\0" not in "".join([*words, *(value for value, _ in plain if isinstance(value, str))])
        and all(type(role.least) is int and (role.most is None or type(role.most) is int) for role in roles)
        and all(count in (None, len(signature)) for signature in type_def.signatures)
        and (not type_def.colour or bool(COLOUR.fullmatch(type_def.colour)))
    )
