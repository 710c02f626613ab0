"""Predicting a corpus's unfinished documents: the open ones, the head of the queue, then the rest.

A sweep works in short turns, so that a curator's request can come in between. With no model, it only cuts
the documents into passages for the queue.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from annotator.corpora.models import Corpus
from annotator.curation import store
from annotator.curation.models import AnnotationSet
from annotator.curation.progress import shared_sets, unfinished
from annotator.jobs.liveness import living_workers
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.runner import AGAIN, Run
from annotator.learning import model_files, ranking
from annotator.learning.lineups import current_lineup, live_models
from annotator.learning.models import Lineup, Passage, Policy, Prediction
from annotator.learning.predicting import predict_sets, request_for
from annotator.learning.pruning import prune_predictions
from mlcore.graph.items import Graph
from mlcore.graph.ledger import Ledger

_WORDS_PER_TURN = {"pipeline": 6000, "joint": 1500, "": 60_000}
"""About half a second's work."""
_SHORTER_TURNS, _CURATORS_ASKED = 5, timedelta(seconds=30)
"""While curators are asking for links, each of them has to wait out the turn in progress."""
_MOST_PER_TURN = 300
_STILL_OPEN = timedelta(minutes=30)
_MOST_OPEN = 100
_COUNT_EVERY, _RANK_EVERY = 10, 200
"""In turns."""
_WORTH_SHARING = 200


def annotate_corpus(run: Run) -> Any:
    job, corpus = run.job, run.job.corpus
    assert corpus
    lineup = current_lineup(corpus.pk)
    waiting = _waiting(corpus, lineup)
    if job.params.get("lineup", 0) != (lineup and lineup.pk):
        urgent = _urgent(corpus) if lineup else []
        job.params = {"lineup": lineup and lineup.pk, "urgent": urgent, "total": waiting.count(), "turns": 0}
    state = job.params
    state["turns"] += 1
    if state["urgent"]:
        to_do = shared_sets(corpus).filter(unfinished(corpus.schema), pk__in=state["urgent"])
        words = dict(to_do.values_list("pk", "document__words"))
        keys = [pk for pk in state["urgent"] if pk in words]
        turn = _within_room(corpus, [(pk, words[pk]) for pk in keys], list(live_models(corpus.pk)))
        state["urgent"] = keys[len(turn) :]
        _annotate(corpus, lineup, turn, ask_rival=True)
        is_time_to_rank = not state["urgent"]
    elif _take_turn(corpus, lineup, state):
        is_time_to_rank = state["turns"] % _RANK_EVERY == 0
    else:
        ranking.rank_head(corpus)
        return {"message": f"{state['total']:,} documents pre-annotated by {lineup}." if lineup else ""}
    if is_time_to_rank:
        ranking.rank_head(corpus)
    if state["turns"] % _COUNT_EVERY == 1:
        left = waiting.count()
        job.progress, job.message = max(0, 1 - left / max(state["total"], 1)), f"{left:,} documents to go"
        if lineup and left > _WORTH_SHARING:
            _call_for_help(corpus)
    return AGAIN


def annotate_more(run: Run) -> Any:
    """A further worker's share of a sweep."""
    job, corpus = run.job, run.job.corpus
    assert corpus
    job.params["turns"] = job.params.get("turns", 0) + 1
    is_wanted = corpus.jobs.filter(kind="annotate_corpus", state__in=Job.UNFINISHED).exists()
    return AGAIN if is_wanted and _take_turn(corpus, current_lineup(corpus.pk), job.params) else {}


def _call_for_help(corpus: Corpus) -> None:
    for number in range(1, len(living_workers()["predict"])):
        lane = f"annotate:{corpus.pk}:more-{number}"
        if not Job.objects.filter(lane=lane, state__in=Job.UNFINISHED).exists():
            enqueue("annotate_more", corpus.pk, lane=lane)


def _waiting(corpus: Corpus, lineup: Lineup | None) -> QuerySet[AnnotationSet]:
    def has(rows: QuerySet[Any]) -> Exists:
        return Exists(rows.filter(set=OuterRef("pk")))

    is_filed = has(Passage.objects.all())
    is_done = is_filed & has(Prediction.objects.filter(lineup=lineup)) if lineup else is_filed
    return shared_sets(corpus).filter(unfinished(corpus.schema), ~is_done)


def _urgent(corpus: Corpus) -> list[int]:
    now = timezone.now()
    leased = corpus.visits.filter(expires_at__gt=now).order_by("-expires_at")
    edited = corpus.sets.filter(curated=True, changed_at__gt=now - _STILL_OPEN).order_by("-changed_at")
    head = ranking.in_order(corpus, Policy.of(corpus.pk).order)
    keys = [
        *leased.values_list("set", flat=True)[:_MOST_OPEN],
        *edited.values_list("pk", flat=True)[:_MOST_OPEN],
        *head.values_list("set", flat=True)[: ranking.HEAD_SIZE],
    ]
    return list(dict.fromkeys(keys))


def _take_turn(corpus: Corpus, lineup: Lineup | None, state: dict[str, Any]) -> bool:
    """Workers claim documents by moving one shared cursor, which goes round. False once it is all done."""
    policy = Policy.objects.get_or_create(corpus=corpus)[0]
    ahead = _waiting(corpus, lineup).filter(pk__gt=policy.swept_to).order_by("pk")
    engines = [lineup.entity_model.engine, lineup.link_model.engine] if lineup else []
    turn = _within_room(corpus, list(ahead.values_list("pk", "document__words")[:_MOST_PER_TURN]), engines)
    cursor = Policy.objects.filter(pk=corpus.pk, swept_to=policy.swept_to)
    if cursor.update(swept_to=turn[-1] if turn else 0) and turn:
        _annotate(corpus, lineup, turn)
    if not turn:
        # A whole round starts at 0, so the second end is the last, even if a blank text is still waiting.
        state["ends"] = state.get("ends", 0) + 1
    return state.get("ends", 0) < 2


def _within_room(corpus: Corpus, sizes: list[tuple[int, int]], engines: list[str]) -> list[int]:
    room, turn = min(_WORDS_PER_TURN[engine] for engine in ("", *engines)), []
    asked = corpus.jobs.filter(kind="annotate_one").order_by("-pk").first()
    if asked and timezone.now() - asked.created_at < _CURATORS_ASKED:
        room //= _SHORTER_TURNS
    for pk, words in sizes:
        if room > 0:
            turn.append(pk)
            room -= words
    return turn


def _annotate(corpus: Corpus, lineup: Lineup | None, keys: list[int], ask_rival: bool = False) -> None:
    sets = list(AnnotationSet.objects.filter(pk__in=keys).select_related("document"))
    ledgers = store.load_many(keys)
    graphs = predict_sets(corpus, lineup, sets, ledgers) if lineup else [Graph()] * len(sets)
    rivals = _second_opinions(corpus, lineup, sets, ledgers) if lineup and ask_rival else None
    ranking.file_passages(corpus, sets, ledgers, graphs, rivals)
    prune_predictions(Prediction.objects.filter(set__in=keys))


def _second_opinions(
    corpus: Corpus, lineup: Lineup, sets: list[AnnotationSet], ledgers: dict[int, Ledger]
) -> list[Graph] | None:
    """From the engine that does not supply the entities. Only the head of the queue is worth the time."""
    for row in live_models(corpus.pk).values():
        if row != lineup.entity_model:
            with suppress(model_files.UnusableModelError):
                requests = [request_for(each.document.text, ledgers[each.pk], corpus) for each in sets]
                return model_files.load(row).predict(requests, corpus.schema)
    return None
