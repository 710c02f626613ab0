"""Ledgers as rows. Everything that changes a curated row goes through `apply`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC
from itertools import islice
from typing import Any, NamedTuple

import orjson
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from annotator.curation.models import Annotation, AnnotationSet, Edit, Entry, Rejection, Review, Unindexed
from annotator.prepared import prepared_rows
from mlcore.graph import coverage
from mlcore.graph.edits import How, Origin
from mlcore.graph.items import Graph, Item
from mlcore.graph.ledger import Ledger

Row = dict[str, Any]
TABLES: dict[str, type[Entry]] = {"items": Annotation, "reviews": Review, "rejections": Rejection}
_BATCH = 500


def _to_text(value: Any) -> str:
    return orjson.dumps(value).decode()


class Change(NamedTuple):
    """One row before and after an edit, as its columns' values; None where there is no row."""

    table: str
    key: str
    before: Row | None
    after: Row | None

    def inverse(self) -> "Change":
        return Change(self.table, self.key, self.after, self.before)


class Signature:
    """Makes rows that say who decided, when, and on which model's suggestion."""

    def __init__(self, user: User | None, suggested_by: str = "") -> None:
        # As text with no zone, which is how SQLite holds UTC and how Django's PostgreSQL sessions read it.
        self._signed = {"author_id": user and user.pk, "made_at": str(timezone.now().replace(tzinfo=None))}
        self._suggested_by = suggested_by

    def item(self, item: Item, origin: Origin) -> Row:
        return {
            **self._signed,
            "kind": item.kind.value,
            "type": item.type,
            "how": origin.how.value,
            "suggested_by": "" if origin.score is None else self._suggested_by,
            "score": origin.score,
            "item": _to_text(item.to_json()),
        }

    def review(self, review: coverage.Review) -> Row:
        return {**self._signed, "review": _to_text(review.to_json())}

    def rejection(self, corrected_into: str, score: float | None) -> Row:
        source = "" if score is None else self._suggested_by
        return {**self._signed, "corrected_into": corrected_into, "suggested_by": source, "score": score}

    def creating(self, ledger: Ledger) -> list[Change]:
        """The changes that bring in an imported ledger."""
        imported = Origin(How.IMPORTED)
        return [
            *[Change("items", key, None, self.item(item, imported)) for key, item in ledger.items.items()],
            *[Change("reviews", key, None, self.review(review)) for key, review in ledger.reviews.items()],
        ]


def item_of(row: Row | None) -> Item | None:
    return Item.from_json(orjson.loads(row["item"])) if row else None


def review_of(row: Row | None) -> coverage.Review | None:
    return coverage.Review.from_json(orjson.loads(row["review"])) if row else None


def parsed(texts: Iterable[str]) -> list[Any]:
    """Many JSON texts at once, which is several times faster than one by one."""
    return orjson.loads(f"[{','.join(texts)}]")


@prepared_rows
def item_texts(*set_ids: int) -> QuerySet[Any, Any]:
    return Annotation.objects.filter(set__in=set_ids).order_by("pk").values_list("set", "item")


@prepared_rows
def _reviews(*set_ids: int) -> QuerySet[Any, Any]:
    return Review.objects.filter(set__in=set_ids).values_list("set", "key", "review")


@prepared_rows
def _rejections(*set_ids: int) -> QuerySet[Any, Any]:
    return Rejection.objects.filter(set__in=set_ids).values_list("set", "key", "corrected_into")


def load(annotation_set: AnnotationSet, items: Graph | None = None) -> Ledger:
    """A caller that has just read the items passes them in."""
    if items is None:
        return load_many([annotation_set.pk])[annotation_set.pk]
    return with_decisions({annotation_set.pk: Ledger(items)})[annotation_set.pk]


def load_many(set_ids: Sequence[int]) -> dict[int, Ledger]:
    ledgers: dict[int, Ledger] = {set_id: Ledger() for set_id in set_ids}
    texts = defaultdict(list)
    for set_id, item in item_texts(*set_ids):
        texts[set_id].append(item)
    for set_id, items in texts.items():
        ledgers[set_id].items = Graph.from_json(parsed(items))
    return with_decisions(ledgers)


def with_decisions(ledgers: dict[int, Ledger]) -> dict[int, Ledger]:
    for set_id, key, review in _reviews(*ledgers):
        ledgers[set_id].reviews[key] = coverage.Review.from_json(orjson.loads(review))
    for set_id, key, corrected_into in _rejections(*ledgers):
        ledgers[set_id].rejections[key] = corrected_into
    return ledgers


def in_batches(sets: QuerySet[AnnotationSet], batch: int = 200) -> Iterator[list[AnnotationSet]]:
    """With their documents, in order of import. Memory stays flat, and the caller is free to write."""
    # The ids come first: asking for each next batch would sort all the rest of a large corpus again.
    ids = list(sets.order_by("pk").values_list("pk", flat=True))
    for at in range(0, len(ids), batch):
        chosen = AnnotationSet.objects.filter(pk__in=ids[at : at + batch])
        if chunk := list(chosen.select_related("document").order_by("pk")):
            yield chunk


def each_ledger(sets: QuerySet[AnnotationSet], batch: int = 200) -> Iterator[tuple[AnnotationSet, Ledger]]:
    for chunk in in_batches(sets, batch):
        ledgers = load_many([annotation_set.pk for annotation_set in chunk])
        yield from ((annotation_set, ledgers[annotation_set.pk]) for annotation_set in chunk)


def rows(annotation_set: AnnotationSet, table: str, keys: Iterable[str]) -> dict[str, Row]:
    found = {}
    remaining = iter(keys)
    while batch := list(islice(remaining, _BATCH)):
        stored: Iterable[Any] = (
            TABLES[table]._default_manager.filter(set=annotation_set, key__in=batch).values()
        )
        for row in stored:
            del row["id"], row["set_id"]
            row["made_at"] = str(row["made_at"].astimezone(UTC).replace(tzinfo=None))
            found[row.pop("key")] = row
    return found


def write(edits: Sequence[tuple[Edit, Sequence[Change]]]) -> None:
    """Apply each edit's changes to its set and log the edit, inside the caller's transaction."""
    apply((edit.set_id, changes) for edit, changes in edits)
    Edit.objects.bulk_create([edit for edit, _ in edits])


def apply(changes_by_set: Iterable[tuple[int, Sequence[Change]]]) -> None:
    statements: dict[tuple[str, str, tuple[str, ...]], list[tuple[Any, ...]]] = defaultdict(list)
    touched = []
    for set_id, changes in changes_by_set:
        touched.append(Unindexed(set_id=set_id))
        for table, key, before, after in changes:
            if after is None:
                statements["delete", table, ()].append((set_id, key))
            else:
                statements["update" if before else "insert", table, tuple(after)].append(
                    (*after.values(), set_id, key)
                )
    # Plain SQL, because building model instances took four fifths of a large import's time.
    with connection.cursor() as cursor:
        for (verb, table, columns), values in statements.items():
            cursor.executemany(_statement(verb, table, columns), values)
    Unindexed.objects.bulk_create(touched)


def _statement(verb: str, table: str, columns: tuple[str, ...]) -> str:
    quote = connection.ops.quote_name
    name, where = quote(TABLES[table]._meta.db_table), 'WHERE "set_id" = %s AND "key" = %s'
    if verb == "delete":
        return f"DELETE FROM {name} {where}"
    if verb == "update":
        return f"UPDATE {name} SET {', '.join(f'{quote(column)} = %s' for column in columns)} {where}"
    columns = (*columns, "set_id", "key")
    return (
        f"INSERT INTO {name} ({', '.join(map(quote, columns))}) VALUES ({', '.join(['%s'] * len(columns))})"
    )
