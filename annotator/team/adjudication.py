"""Merging a pair's work into the shared set: agreed items confirmed, differences offered as suggestions."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.curation import store
from annotator.curation.models import AnnotationSet, Unconfirmed
from annotator.curation.progress import measure, status_of
from annotator.curation.retyping import with_item
from annotator.curation.sets import record
from annotator.curation.store import Change, Signature
from annotator.curation.unconfirmed import new_unconfirmed
from annotator.team.models import Assignment, Pair
from annotator.team.reconciling import agreed_keys, by_content, undisputed
from mlcore.errors import UserError
from mlcore.graph.edits import How
from mlcore.graph.fingerprints import fingerprints
from mlcore.graph.items import Graph
from mlcore.graph.ledger import Ledger
from mlcore.graph.schema import Schema


@transaction.atomic
def merge(pair: Pair, adjudicator: User, even_unfinished: bool = False) -> None:
    """Ends the blind work, and assigns what is left to decide. Merging again changes nothing."""
    set_ids = [pair.shared_id, pair.first_id, pair.second_id]
    locked = AnnotationSet.objects.select_for_update().order_by("pk").in_bulk(set_ids)
    shared, first, second = (locked[pk] for pk in set_ids)
    if first.closed:
        return
    schema, text = shared.corpus.schema, shared.document.text
    late = [str(own.owner) for own in (first, second) if status_of(own, schema) != "reviewed"]
    if late and not even_unfinished:
        raise UserError(f"{' and '.join(late)} must finish {shared.document} first.")

    ledgers = store.load_many(set_ids)
    before, works = ledgers[shared.pk], {own: ledgers[own.pk] for own in (first, second)}
    after, changes, offered = _merged_items(shared, before, works, schema)
    outside = Unconfirmed.objects.filter(set=shared)
    # Imported suggestions are settled by two whole reviews, but not by less.
    for row in outside if late else ():
        offered |= by_content(Graph.from_json(row.items), schema)
    outside.delete()
    confirmed = by_content(after.items, schema)
    differences = offered.without(confirmed)
    if differences:
        new_unconfirmed(shared, differences, confirmed).save()

    extents = Graph(confirmed | differences).extents()
    reviews = undisputed(text, works.values(), [extents[key] for key in differences], schema)
    after.reviews = {review.key: review for review in reviews}
    old_rows = store.rows(shared, "reviews", before.reviews)
    new_rows = {key: Signature(adjudicator).review(review) for key, review in after.reviews.items()}
    changes += [Change("reviews", key, old_rows.get(key), new_rows.get(key)) for key in old_rows | new_rows]

    measure(shared, after, schema)
    shared.curated = True
    shared.changed_at = pair.merged_at = timezone.now()
    record(f"Merged the work of {first.owner} and {second.owner}", [(shared, changes)])
    pair.save(update_fields=["merged_at"])
    AnnotationSet.objects.filter(pk__in=[first.pk, second.pk]).update(closed=True)
    if differences or status_of(shared, schema) != "reviewed":
        Assignment.objects.update_or_create(
            set=shared, defaults={"corpus": shared.corpus, "user": adjudicator}
        )


def _merged_items(
    shared: AnnotationSet, before: Ledger, works: dict[AnnotationSet, Ledger], schema: Schema
) -> tuple[Ledger, list[Change], Graph]:
    """The shared ledger with the agreed items, the changes that make it so, and all that anyone proposed."""
    first, second = (by_content(ledger.items, schema) for ledger in works.values())
    agreed, marks = agreed_keys(first, second), fingerprints(before.items, schema)
    rows = store.rows(shared, "items", before.items)
    # What both were given, and either has deleted or changed, is in doubt again.
    doubted = before.items.dependents(
        key
        for key, item in before.items.items()
        if rows[key]["how"] == How.IMPORTED and marks[key] not in agreed and not item.is_layout
    )
    after = Ledger(before.items.without(doubted))
    changes = [Change("items", key, rows[key], None) for key in doubted]
    key_of = {marks[key]: key for key in after.items}
    for own, ledger in works.items():
        own_marks, own_rows = fingerprints(ledger.items, schema), store.rows(own, "items", ledger.items)
        for key, mark in own_marks.items():
            if mark in agreed and mark not in key_of:
                key_of[mark] = f"a{mark}"
                item = ledger.items[key].repointed(lambda needed: key_of[own_marks[needed]])  # noqa: B023
                item = after.items.add(item._replace(key=key_of[mark], standoff_id=""))
                changes.append(Change("items", item.key, None, with_item(own_rows[key], item)))
    return after, changes, Graph(first | second | by_content(before.items.with_needs(doubted), schema))


def authors_by_mark(pair: Pair, schema: Schema) -> dict[str, str]:
    """For each item that just one of a merged pair made, by fingerprint: who."""
    ledgers = store.load_many([pair.first_id, pair.second_id])
    first, second = (set(fingerprints(ledger.items, schema).values()) for ledger in ledgers.values())
    return dict.fromkeys(first - second, str(pair.first.owner)) | dict.fromkeys(
        second - first, str(pair.second.owner)
    )
