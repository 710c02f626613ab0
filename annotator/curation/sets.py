"""Which annotation set a person works in, and changes to a set that are nobody's edit."""

import uuid
from collections.abc import Sequence

from django.db.models import F, Q, QuerySet
from django.http import Http404

from annotator.corpora.access import Visitor, document_for
from annotator.corpora.models import Role
from annotator.curation import store
from annotator.curation.models import AnnotationSet, Edit
from annotator.prepared import prepared_first

SET_CHANGED = "This document has been assigned or merged since you opened it. Reload the page."


@prepared_first
def _usable(document_id: int, user_id: int | None) -> QuerySet[AnnotationSet]:
    usable = AnnotationSet.objects.filter(Q(owner=None) | Q(owner=user_id, closed=False))
    return usable.filter(document=document_id).order_by(F("owner_id").asc(nulls_last=True))


def set_for(user: Visitor, document_id: int, least: Role = Role.VIEWER) -> AnnotationSet:
    """Their own while they annotate the document blind, and else the shared one. Never another person's."""
    document = document_for(user, document_id, least)
    if (annotation_set := _usable(document.pk, user.pk)) is None:
        raise Http404
    annotation_set.document, annotation_set.corpus = document, document.corpus
    return annotation_set


def record(summary: str, changes_by_set: Sequence[tuple[AnnotationSet, list[store.Change]]]) -> None:
    """Write and log changes to sets that the caller has locked, saving any fields that it has set on them.

    The edits have no user, so that open editors receive them and nobody's undo takes them back.
    """
    edits = []
    for annotation_set, changes in changes_by_set:
        annotation_set.revision += 1
        annotation_set.save()
        entry = Edit(set=annotation_set, revision=annotation_set.revision, summary=summary, changes=changes)
        entry.client_id = uuid.uuid4().hex
        edits.append((entry, changes))
    store.write(edits)
