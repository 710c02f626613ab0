"""The one write path for curators: an edit is applied whole or not at all, and only once."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.corpora.models import Corpus
from annotator.curation import store
from annotator.curation.models import AnnotationSet, Edit
from annotator.curation.open_ledgers import open_ledger
from annotator.curation.progress import MEASURED, measure
from annotator.curation.retyping import carried_changes
from annotator.curation.sets import SET_CHANGED
from annotator.curation.store import Change, Signature
from annotator.prepared import prepared_first, prepared_rows
from mlcore.errors import UserError
from mlcore.graph.edits import ConflictError, Draft, How, Origin, same_content
from mlcore.graph.items import CycleError
from mlcore.graph.ledger import Ledger
from mlcore.graph.suggestions import Proposals
from mlcore.graph.summaries import summarise


class Offered(NamedTuple):
    """What the author of an edit was being shown."""

    proposals: Proposals | None = None
    model_name: str = ""


_Step = Callable[[Edit, Ledger], tuple[list[Change], Ledger]]


def edit(
    annotation_set: AnnotationSet,
    user: User | None,
    client_id: str,
    work: Callable[[Draft], Any],
    offered: Offered = Offered(),  # noqa: B008
) -> Edit | None:
    """Let `work` operate on a draft, and store the outcome as one undo step. None if nothing changed."""

    def step(entry: Edit, ledger: Ledger) -> tuple[list[Change], Ledger]:
        draft = Draft(ledger, annotation_set.document.text, annotation_set.corpus.schema, offered.proposals)
        work(draft)
        entry.summary, entry.next_undo = summarise(draft), entry.revision
        return list(_changes(annotation_set, draft, Signature(user, offered.model_name))), draft.after

    return _commit(annotation_set, user, client_id, step)


def undo(annotation_set: AnnotationSet, user: User | None, client_id: str, redo: bool = False) -> Edit | None:
    """Append the inverse of the user's last step, or with `redo`, of their last undo."""

    def step(entry: Edit, ledger: Ledger) -> tuple[list[Change], Ledger]:
        next_undo, next_redo = undo_state(annotation_set, user)
        revision = next_redo if redo else next_undo
        if revision is None:
            raise UserError(f"There is nothing to {'redo' if redo else 'undo'}.")
        target = annotation_set.edits.get(revision=revision)
        undo_before, redo_before = undo_state(annotation_set, user, before=revision)
        entry.next_undo = entry.revision if redo else undo_before
        entry.next_redo = redo_before if redo else entry.revision
        original = target.summary.removeprefix("Undid: ").removeprefix("Redid: ")
        entry.summary = f"{'Redid' if redo else 'Undid'}: {original}"
        return _inverted(annotation_set, target, ledger)

    # Logged even if others have already had its effect, so that the next undo can follow.
    return _commit(annotation_set, user, client_id, step, log_always=True)


def revert(annotation_set: AnnotationSet, user: User | None, client_id: str, revision: int) -> Edit | None:
    """Append the inverse of one edit, however long ago, as a step of its own."""

    def step(entry: Edit, ledger: Ledger) -> tuple[list[Change], Ledger]:
        target = annotation_set.edits.get(revision=revision)
        entry.summary, entry.next_undo = f"Undid: {target.summary}", entry.revision
        return _inverted(annotation_set, target, ledger)

    return _commit(annotation_set, user, client_id, step)


def undo_state(
    annotation_set: AnnotationSet, user: User | None, before: int | None = None
) -> tuple[int | None, int | None]:
    return next(iter(_last_step(annotation_set.pk, user.pk if user else None, before)), (None, None))


@prepared_rows
def _last_step(set_id: int, user_id: int | None, before: int | None) -> QuerySet[Any, Any]:
    own = Edit.objects.filter(set=set_id, user=user_id).order_by("-revision")
    own = own if before is None else own.filter(revision__lt=before)
    return own.values_list("next_undo", "next_redo")[:1]


@prepared_first
def _locked(set_id: int) -> QuerySet[AnnotationSet]:
    return AnnotationSet.objects.select_for_update().filter(pk=set_id, closed=False)


@prepared_rows
def _schema_revision(corpus_id: int) -> QuerySet[Any, Any]:
    return Corpus.with_deleted.filter(pk=corpus_id).values_list("schema_revision")


@prepared_first
def _logged(set_id: int, client_id: str) -> QuerySet[Edit]:
    return Edit.objects.filter(set=set_id, client_id=client_id)


@transaction.atomic
def _commit(
    annotation_set: AnnotationSet, user: User | None, client_id: str, step: _Step, log_always: bool = False
) -> Edit | None:
    if (locked := _locked(annotation_set.pk)) is None:
        raise UserError(SET_CHANGED)
    annotation_set.revision = locked.revision
    # The lock may have been held by a rename, whose old type name must not be written again.
    ((annotation_set.corpus.schema_revision_id,),) = _schema_revision(annotation_set.corpus_id)
    if earlier := _logged(annotation_set.pk, client_id):
        return earlier
    entry = Edit(set=annotation_set, revision=annotation_set.revision + 1, client_id=client_id, user=user)
    changes, ledger = step(entry, open_ledger(annotation_set))
    if not changes and not log_always:
        return None
    entry.changes = changes
    store.write([(entry, changes)])
    measure(annotation_set, ledger, annotation_set.corpus.schema)
    annotation_set.revision, annotation_set.curated = entry.revision, True
    annotation_set.changed_at = timezone.now()
    annotation_set.save(update_fields=["revision", "curated", "changed_at", *MEASURED])
    return entry


def _differing(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    changed = [key for key, new in after.items() if (old := before.get(key)) is not new and old != new]
    return [*(key for key in before if key not in after), *changed]


def _changes(annotation_set: AnnotationSet, draft: Draft, signature: Signature) -> Iterator[Change]:
    def item_row(key: str, old: store.Row | None) -> store.Row:
        row = signature.item(draft.after.items[key], draft.origins.get(key, Origin(How.CORRECTED)))
        if old and old["suggested_by"]:
            return row | {"suggested_by": old["suggested_by"], "score": old["score"]}
        return row | {"how": How.MANUAL.value} if old and old["how"] == How.MANUAL else row

    def rejection_row(key: str, old: store.Row | None) -> store.Row:
        declined = draft.declined.get(key)
        return signature.rejection(draft.after.rejections[key], declined.score if declined else None)

    makers = {
        "items": item_row,
        "reviews": lambda key, old: signature.review(draft.after.reviews[key]),
        "rejections": rejection_row,
    }
    for table, make in makers.items():
        before, after = getattr(draft.before, table), getattr(draft.after, table)
        keys = _differing(before, after)
        old_rows = store.rows(annotation_set, table, [key for key in keys if key in before])
        for key in keys:
            yield Change(
                table, key, old_rows.get(key), make(key, old_rows.get(key)) if key in after else None
            )


def _inverted(annotation_set: AnnotationSet, target: Edit, ledger: Ledger) -> tuple[list[Change], Ledger]:
    inverse = [change.inverse() for change in carried_changes(target, annotation_set.corpus)]
    _restore(ledger, inverse)
    changes = []
    for table in store.TABLES:
        wanted = {change.key: change.after for change in inverse if change.table == table}
        current = store.rows(annotation_set, table, wanted)
        changes += [Change(table, k, current.get(k), row) for k, row in wanted.items() if row or k in current]
    return changes, ledger


def _restore(ledger: Ledger, changes: Sequence[Change]) -> None:
    """Apply stored changes to a ledger, unless others have since changed or built on the same items."""
    clashes = set()
    for table, key, before, after in changes:
        if table == "items":
            current, restored = ledger.items.pop(key, None), store.item_of(after)
            if not same_content(current, store.item_of(before)) and not same_content(current, restored):
                clashes.add(key)
            ledger.items.update({key: restored} if restored else {})
        elif table == "reviews":
            ledger.reviews.pop(key, None)
            ledger.reviews.update({key: review} if (review := store.review_of(after)) else {})
    clashes |= {item.key for item in ledger.items.values() if not ledger.items.keys() >= set(item.references)}
    try:
        if not clashes:
            list(ledger.items.in_order())
    except CycleError as cycle:
        clashes.add(cycle.key)
    if clashes:
        raise ConflictError(clashes)
