"""Bringing the search index up to date with the edits and imports that are waiting for it."""

import os
import time
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.corpora.models import Corpus
from annotator.curation.models import AnnotationSet, Edit, Unindexed
from annotator.curation.provenance import load_signed
from annotator.facts import terms
from annotator.facts.claims import Tally
from annotator.facts.findables import Reading
from annotator.facts.models import LinkedConcept, Wording
from annotator.facts.term_index import as_column
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.runner import AGAIN, Run
from mlcore.graph.items import Kind, quoted_text

EVERYTHING = "_everything"
"""The only term of a document with too many to index. Every search reads such a document."""

_SMALL_BATCH, _LARGE_BATCH = 15, 150
_ITEMS_PER_BATCH = 15_000
_SECONDS_PER_TURN, _SECONDS_FOR_A_PAGE = 2, 0.1
_JUST_EDITED = timedelta(seconds=10)


def backlog(corpus_id: int) -> QuerySet[Unindexed]:
    # A subquery for each waiting row, since the usual backlog is empty and the corpus may be huge.
    sets = AnnotationSet.objects.filter(pk=OuterRef("set"), corpus=corpus_id)
    return Unindexed.objects.filter(Exists(sets))


def catch_up(corpus_id: int, seconds: float, batch: int = _SMALL_BATCH) -> bool:
    """Index for about this long at most. Returns whether nothing is left."""
    deadline = time.monotonic() + seconds
    while set_ids := list(backlog(corpus_id).order_by("pk").values_list("set", flat=True)[:batch]):
        if time.monotonic() > deadline:
            return False
        _index(corpus_id, set_ids)
    return True


def catch_up_for_a_page(corpus_id: int) -> int:
    """Index a curator's last few edits, but leave an import to the workers. Returns how much is left."""
    if not backlog(corpus_id)[_LARGE_BATCH:].exists():
        catch_up(corpus_id, _SECONDS_FOR_A_PAGE)
    return backlog(corpus_id).values("set").distinct().count()


def keep_up() -> None:
    """Curators' edits are indexed here and now; an import's worth is left to a job."""
    oldest, newest = (
        Unindexed.objects.order_by(order).values_list("set__corpus", flat=True) for order in ("pk", "-pk")
    )
    for corpus_id in {*oldest[:200], *newest[:200]}:
        if backlog(corpus_id)[_LARGE_BATCH:].exists():
            if not Job.objects.filter(lane=f"index:{corpus_id}", state__in=Job.UNFINISHED).exists():
                enqueue("index", corpus_id, lane=f"index:{corpus_id}")
        else:
            catch_up(corpus_id, 0.3)


def index_corpus(run: Run) -> Any:
    job = run.job
    assert job.corpus_id
    if _holds_up_curators():
        job.message = "Going slowly while curators need the machine"
        time.sleep(_SECONDS_PER_TURN)
        is_done = catch_up(job.corpus_id, _SECONDS_FOR_A_PAGE)
    else:
        left = backlog(job.corpus_id).count()
        job.params["total"] = total = max(job.params.get("total", 1), left)
        job.progress, job.message = 1 - left / total, f"{left:,} to go"
        is_done = catch_up(job.corpus_id, _SECONDS_PER_TURN, _LARGE_BATCH)
    return {"message": "Search is up to date."} if is_done else AGAIN


def _holds_up_curators() -> bool:
    """Half of this work is the database's, which a worker's low priority does not hold back."""
    latest = Edit.objects.order_by("-pk").values_list("user", "made_at").first()
    is_in_use = bool(latest and latest[0] and timezone.now() - latest[1] < _JUST_EDITED)
    return is_in_use and os.getloadavg()[0] > (os.cpu_count() or 1)


def _index(corpus_id: int, set_ids: list[int]) -> None:
    sets, room = [], _ITEMS_PER_BATCH
    for each in AnnotationSet.objects.filter(pk__in=set_ids).select_related("document").order_by("pk"):
        if room > 0:
            sets.append(each)
            room -= each.item_count + each.document.words // 10
    # Read before the annotations are, so that a later edit leaves a later row, and is indexed in its turn.
    waiting = list(Unindexed.objects.filter(set__in=sets).values_list("pk", flat=True))
    shared = [each for each in sets if each.owner_id is None]
    loaded = load_signed([each.pk for each in shared])
    tally, wordings, concepts = Tally(corpus_id), [], {}
    for each in shared:
        graph, signed = loaded[each.pk]
        reading = Reading(each.document.text, graph)
        mentions, facts = reading.mentions(), reading.facts()
        found_by = as_column(terms.document_terms(reading.text, mentions, facts, signed)) or EVERYTHING
        wordings.append(Wording(set=each, claims=tally.add(reading, facts), terms=found_by))
        for link in graph.of_kind(Kind.CONCEPT):
            term, target = terms.concept_term(link.type, link.value), graph[link.target]
            concepts[term] = LinkedConcept(
                corpus_id=corpus_id,
                term=term,
                resource=link.type,
                concept=link.value,
                label=link.label,
                form=link.form,
                mention=quoted_text(target, reading.text)[:200],
            )
    with transaction.atomic():
        # One indexer at a time may count a corpus's claims.
        if not Corpus.objects.select_for_update(no_key=True).filter(pk=corpus_id).values("pk"):
            return
        if Unindexed.objects.filter(pk__in=waiting).delete()[0] < len(waiting) or not waiting:
            # Another has been here meanwhile, perhaps with newer annotations.
            transaction.set_rollback(True)
            return
        earlier = Wording.objects.filter(set__in=shared)
        for claims in earlier.values_list("claims", flat=True):
            tally.take_off(claims)
        earlier.delete()
        Wording.objects.bulk_create(wordings)
        LinkedConcept.objects.bulk_create(concepts.values(), ignore_conflicts=True)
        tally.save()
