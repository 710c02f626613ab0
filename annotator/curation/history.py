"""Reading the edit log and the rows, in the shapes that clients see."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from annotator.curation import store
from annotator.curation.models import Annotation, AnnotationSet, Edit
from annotator.prepared import prepared_rows
from mlcore.graph.items import Graph
from mlcore.graph.suggestions import proposed_fingerprint

_SEARCHED_EDITS = 200


@prepared_rows
def _signed_items(set_id: int) -> QuerySet[Any, Any]:
    return Annotation.objects.filter(set=set_id).order_by("pk").values_list("item", "author", "how")


@prepared_rows
def _changes(set_id: int, after: int, up_to: int) -> QuerySet[Any, Any]:
    edits = Edit.objects.filter(set=set_id, revision__gt=after, revision__lte=up_to)
    return edits.order_by("revision").values_list("changes")


@prepared_rows
def _users(*ids: int) -> QuerySet[Any, Any]:
    return User.objects.filter(pk__in=ids).values_list("pk", "username")


def described_items(annotation_set: AnnotationSet) -> tuple[list[dict[str, Any]], Graph]:
    """Each confirmed item with who made it and how, and the same as a graph."""
    rows = _signed_items(annotation_set.pk)
    items = store.parsed(item for item, _, _ in rows)
    names = _user_names(author for _, author, _ in rows)
    for item, (_, author, how) in zip(items, rows, strict=True):
        item["by"], item["how"] = names.get(author, ""), how
    return items, Graph.from_json(items)


def changes_since(annotation_set: AnnotationSet, revision: int) -> dict[str, dict[str, Any]]:
    """The present value of each item and review that changed after `revision`; None for one that is gone."""
    latest: dict[str, dict[str, store.Row | None]] = {table: {} for table in store.TABLES}
    for (changes,) in _changes(annotation_set.pk, revision, annotation_set.revision):
        for table, key, _, after in changes:
            latest[table][key] = after
    reviews = {key: store.review_of(row) for key, row in latest["reviews"].items()}
    return {
        "items": _described(latest["items"]),
        "reviews": {key: review and review.to_json() | {"key": key} for key, review in reviews.items()},
    }


def conflicting(annotation_set: AnnotationSet, keys: list[str]) -> list[dict[str, Any]]:
    """Each item as it is now, or None, with who last changed, deleted or rejected it."""
    current = _described(dict.fromkeys(keys) | store.rows(annotation_set, "items", keys))
    log = annotation_set.edits.order_by("-revision").values_list("user__username", "changes")
    last_by: dict[str, str] = {}
    for name, changes in log[:_SEARCHED_EDITS]:
        for _, key, _, _ in changes:
            last_by.setdefault(key, name or "")
    return [
        {"key": key, "current": item, "by": last_by.get(key) or last_by.get(proposed_fingerprint(key), "")}
        for key, item in current.items()
    ]


def _described(rows: dict[str, store.Row | None]) -> dict[str, dict[str, Any] | None]:
    names = _user_names(row["author_id"] for row in rows.values() if row)
    return {
        key: row
        and store.parsed([row["item"]])[0] | {"by": names.get(row["author_id"], ""), "how": row["how"]}
        for key, row in rows.items()
    }


def _user_names(ids: Iterable[int | None]) -> dict[int | None, str]:
    return dict(_users(*{pk for pk in ids if pk}))
