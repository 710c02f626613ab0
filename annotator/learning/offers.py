"""The suggestions that an editor shows, and asking a worker for those that it lacks."""

import uuid
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
from django.db.models import QuerySet, TextField
from django.db.models.functions import MD5, Cast

from annotator.corpora.models import stored_schema
from annotator.curation.editing import Offered
from annotator.curation.models import AnnotationSet, Unconfirmed
from annotator.curation.unconfirmed import outside_proposals
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.learning.lineups import current_lineup
from annotator.learning.models import Lineup, Prediction
from annotator.learning.predicting import given_digest
from annotator.learning.pruning import note_offered
from annotator.learning.visits import is_unassisted
from annotator.prepared import prepared_first, prepared_rows
from annotator.team.blind import hides_model
from mlcore.graph.items import Graph, Layer
from mlcore.graph.ledger import Ledger
from mlcore.graph.renaming import renamed, renaming
from mlcore.graph.suggestions import Proposals, suggestions
from mlcore.relinking import surprises


class _Read(NamedTuple):
    proposals: Proposals
    thresholds: dict[str, float]
    lineup: Lineup
    model_name: str


@dataclass
class Offer:
    items: Graph = field(default_factory=Graph)
    tag: str = "none"
    """Offers with the same tag have the same items."""
    prediction: uuid.UUID | None = None
    lineup: Lineup | None = None
    thresholds: dict[str, float] = field(default_factory=dict)
    pending: bool = False
    """A worker has been asked for more."""
    newer: bool = False
    """A newer model's prediction is ready, for when the curator wants it."""
    problem: str = ""
    """Why the worker could not predict."""


@lru_cache(maxsize=256)
def _read(prediction_id: uuid.UUID, schema_revision_id: uuid.UUID | None) -> _Read:
    prediction = Prediction.objects.select_related("lineup__entity_model", "lineup__link_model").get(
        pk=prediction_id
    )
    schema = stored_schema(schema_revision_id)
    names = renaming(stored_schema(prediction.schema_revision_id), schema)
    graph = renamed(Graph.from_json(orjson.loads(prediction.items)), names)
    given = [key for key, item in graph.items() if item.score is None]
    return _Read(
        Proposals.of(graph, given, schema), prediction.thresholds, prediction.lineup, str(prediction.lineup)
    )


@lru_cache(maxsize=16)
def _outside(set_id: int, schema_revision_id: uuid.UUID | None, digest: str) -> Proposals | None:
    """`digest` only tells the cache that an import has replaced them."""
    return outside_proposals([set_id], stored_schema(schema_revision_id)).get(set_id)


@prepared_rows
def _outside_digest(set_id: int) -> QuerySet[Any, Any]:
    return Unconfirmed.objects.filter(set=set_id).values_list(MD5(Cast("items", TextField())))


@prepared_rows
def _predictions(set_id: int) -> QuerySet[Any, Any]:
    return Prediction.objects.filter(set=set_id).order_by("-created_at").values_list("pk", "lineup", "given")


@prepared_first
def _last_job(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(lane=lane).order_by("-pk")


def offered(annotation_set: AnnotationSet, prediction_id: uuid.UUID | None) -> Offered:
    """What an editor that holds this prediction is showing."""
    corpus = annotation_set.corpus
    digests = _outside_digest(annotation_set.pk)
    outside = _outside(annotation_set.pk, corpus.schema_revision_id, *digests[0]) if digests else None
    if not prediction_id or all(pk != prediction_id for pk, _, _ in _predictions(annotation_set.pk)):
        return Offered(outside)
    read = _read(prediction_id, corpus.schema_revision_id)
    return Offered(outside.joined(read.proposals) if outside else read.proposals, read.model_name)


def make_offer(
    annotation_set: AnnotationSet, ledger: Ledger, held: uuid.UUID | None = None, unless: str = ""
) -> Offer:
    """An editor that holds a prediction stays with its models until it asks without one.

    The items are not worked out if the offer's tag is `unless`.
    """
    corpus, offer = annotation_set.corpus, Offer()
    live, stored = None, []
    if not hides_model(annotation_set) and not is_unassisted(annotation_set):
        live = current_lineup(corpus.pk)
        stored = _predictions(annotation_set.pk)
    lineup_ids = {pk: lineup_id for pk, lineup_id, _ in stored}
    wanted: set[int] = set()
    if stored:
        lineup_id = lineup_ids[held] if held in lineup_ids else max(lineup_ids.values())
        given = given_digest(ledger)
        own = [(pk, digest) for pk, each, digest in stored if each == lineup_id]
        offer.prediction, was_given = next((entry for entry in own if entry[1] == given), own[0])
        if offer.prediction != held:
            note_offered(offer.prediction)
        read = _read(offer.prediction, corpus.schema_revision_id)
        offer.lineup, offer.thresholds = read.lineup, read.thresholds
        least = read.thresholds.get(Layer.ENTITIES, 0.5)
        unlinked = surprises(ledger.items.entities(), read.proposals, least, corpus.schema)
        if was_given != given and any(unlinked):
            wanted.add(lineup_id)
    if live and offer.lineup != live:
        offer.newer = live.pk in lineup_ids.values()
        wanted |= set() if offer.newer else {live.pk}
    for lineup_id in wanted:
        _request_prediction(annotation_set, lineup_id, offer)
    offer.tag = f"{annotation_set.revision}-{corpus.schema.version}-{offer.prediction}"
    if offer.tag != unless and (proposals := offered(annotation_set, offer.prediction).proposals):
        offer.items = suggestions(proposals, ledger, annotation_set.document.text, corpus.schema)
    return offer


def _request_prediction(annotation_set: AnnotationSet, lineup_id: int, offer: Offer) -> None:
    lane = f"annotate:{annotation_set.corpus_id}:{annotation_set.pk}:{lineup_id}"
    last = _last_job(lane)
    if last and last.state == Job.State.FAILED and last.ended_just_now:
        offer.problem = last.message
        return
    offer.pending = True
    if not last or not last.is_unfinished:
        enqueue("annotate_one", annotation_set.corpus_id, lane=lane, set=annotation_set.pk, lineup=lineup_id)
