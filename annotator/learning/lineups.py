"""Which models serve a corpus: each engine's live version, and each layer's engine."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from annotator.corpora.access import Visitor, corpus_for
from annotator.corpora.models import Corpus, Role
from annotator.jobs.queueing import enqueue
from annotator.learning import model_files
from annotator.learning.models import Lineup, Policy, TrainedModel
from annotator.prepared import prepared_first
from mlcore.errors import UserError
from mlcore.model_scores import LEAST_GOLD
from mlcore.predictor import Predictor


@prepared_first
def current_lineup(corpus_id: int) -> QuerySet[Lineup]:
    return Lineup.objects.filter(corpus=corpus_id).order_by("-pk")


def live_models(corpus_id: int) -> dict[str, TrainedModel]:
    return {row.engine: row for row in TrainedModel.objects.filter(corpus=corpus_id, is_live=True)}


def model_for(user: Visitor, least: Role, corpus_id: int, model_id: int) -> TrainedModel:
    return get_object_or_404(corpus_for(user, corpus_id, least).models, pk=model_id)


def start_sweep(corpus_id: int) -> None:
    enqueue("annotate_corpus", corpus_id, lane=f"annotate:{corpus_id}")


@transaction.atomic
def arrange(corpus_id: int) -> Lineup | None:
    """Give each layer to its engine's live model. If that changes anything, documents are predicted again."""
    policy, live, current = Policy.locked(corpus_id), live_models(corpus_id), current_lineup(corpus_id)
    if not live:
        return None
    entities = live.get(policy.entities_from) or _better(
        live, "entities", current.entity_model if current else None
    )
    has_links = len(entities.corpus.schema.layers) > 1
    links = live.get(policy.links_from) or (
        _better(live, "links", current.link_model if current else None) if has_links else entities
    )
    if not current or (current.entity_model, current.link_model) != (entities, links):
        current = Lineup.objects.create(corpus_id=corpus_id, entity_model=entities, link_model=links)
        start_sweep(corpus_id)
    return current


@transaction.atomic
def change_policy(corpus_id: int, values: Mapping[str, Any]) -> None:
    Policy.locked(corpus_id)
    Policy.objects.filter(pk=corpus_id).update(**values)
    arrange(corpus_id)


def _better(live: dict[str, TrainedModel], measure: str, serving: TrainedModel | None) -> TrainedModel:
    """A layer changes engine only on enough evidence from the same documents."""
    usable = [row for row in live.values() if not row.latest_scores.get("unusable")] or list(live.values())
    usable.sort(key=lambda row: not serving or row.engine != serving.engine)
    scores = [row.latest_scores for row in usable]
    if len({each.get("held_out") for each in scores}) > 1 or scores[0].get("gold", 0) < LEAST_GOLD:
        return usable[0]
    return max(usable, key=lambda row: row.latest_scores[measure])


@transaction.atomic
def make_live(row: TrainedModel, is_rollback: bool = False) -> None:
    Policy.locked(row.corpus_id)
    row.refresh_from_db()
    if row.is_live:
        return
    model_files.open_stored(row).close()
    before = live_models(row.corpus_id).get(row.engine)
    row.corpus.models.filter(engine=row.engine, is_live=True).update(is_live=False)
    row.is_live, row.replaced = True, row.replaced if is_rollback else before
    row.save(update_fields=["is_live", "replaced"])
    arrange(row.corpus_id)


@transaction.atomic
def roll_back(row: TrainedModel) -> TrainedModel:
    """Bring back the model that `row` replaced. It is named, so that a second click goes no further back."""
    Policy.locked(row.corpus_id)
    row.refresh_from_db()
    if not row.is_live:
        raise UserError(f"{row} is not live, so there is nothing to roll back.")
    if not row.replaced:
        raise UserError(f"{row} replaced no other model, so there is none to go back to.")
    make_live(row.replaced, is_rollback=True)
    return row.replaced


def serving(corpus: Corpus, engine: str = "") -> Lineup:
    """The lineup in force; or, unsaved, one engine's live model on its own."""
    live = live_models(corpus.pk).get(engine)
    lineup = (
        live and Lineup(corpus=corpus, entity_model=live, link_model=live)
        if engine
        else current_lineup(corpus.pk)
    )
    if not lineup:
        raise UserError(f"“{corpus}” has no {f'{engine} ' if engine else ''}model yet. Train one first.")
    return lineup


def predictor_of(lineup: Lineup, corpus: Corpus) -> Predictor:
    loaded = {row: model_files.load(row) for row in {lineup.entity_model, lineup.link_model}}
    return Predictor(loaded[lineup.entity_model], loaded[lineup.link_model], corpus.schema)
