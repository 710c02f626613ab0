"""A training run, from the request to the gate."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from annotator.corpora.models import Corpus
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, enqueue
from annotator.jobs.runner import Run
from annotator.learning import gate, model_files
from annotator.learning.encoders import encoder_source
from annotator.learning.examples import (
    Snapshot,
    reviewed_sets,
    reviewed_texts,
    size_of,
    training_set,
    types_never_given,
)
from annotator.learning.lineups import live_models
from annotator.learning.models import TrainedModel, Watermark
from mlcore.engine import Options, get_engine
from mlcore.errors import UserError
from mlcore.model_archives import ENGINE_FOLDER
from mlcore.ontology.linker import Linker
from mlcore.predictor import Trained

RESUMABLE = "joint"
"""The engine whose runs are long enough to need checkpoints, and whose weights can be trained further."""
_SHARE_OF_TRAINING = 0.93


def training_lane(corpus: Corpus, engine: str) -> str:
    return f"train:{corpus.pk}:{engine}"


def make_way(corpus: Corpus, engine: str) -> None:
    """A run that somebody asks for does not wait behind one that the schedule started."""
    for job in Job.objects.filter(lane=training_lane(corpus, engine), state__in=Job.UNFINISHED):
        if job.params.get("automatic"):
            cancel(job)


def start_training(
    corpus: Corpus, engine: str, user: User | None = None, fine_tune: bool = False, **options: Any
) -> Job:
    """`options` are the preset, encoder, seed and settings of `mlcore.engine.Options`."""
    make_way(corpus, engine)
    lane = training_lane(corpus, engine)
    return enqueue(
        "train", corpus.pk, lane=lane, user=user, engine=engine, options=options, fine_tune=fine_tune
    )


def retrain(corpus: Corpus, engine: str, user: User) -> Job:
    """With the options of the engine's live model."""
    live = live_models(corpus.pk).get(engine)
    return start_training(corpus, engine, user, **(live.options if live else {}))


def train(run: Run) -> dict[str, Any]:
    job, corpus, engine = run.job, run.job.corpus, run.job.params["engine"]
    assert corpus

    def progress(fraction: float, message: str, loss: float | None = None) -> None:
        run.progress(fraction * _SHARE_OF_TRAINING, message, loss)

    progress(0, "Reading the reviewed text")
    checkpoints = model_files.checkpoints_folder() / str(corpus.pk) if engine == RESUMABLE else None
    texts = _snapshot(job, corpus, checkpoints).texts
    data = training_set(corpus, texts)
    candidate = TrainedModel(
        corpus=corpus,
        engine=engine,
        schema_revision_id=corpus.schema_revision_id,
        options=job.params["options"],
        trained_on=size_of(data.examples) | {"types_never_given": types_never_given(data.examples)},
    )
    options = Options(**job.params["options"], checkpoints=checkpoints)
    if parent := _parent(job, corpus, engine):
        start = model_files.unpacked(parent) / ENGINE_FOLDER
        options = replace(options, start_from=start, encoder="")
        candidate.options = candidate.options | {"encoder": parent.options.get("encoder", "")}
        inherited = parent.words_learned if parent.origin else parent.trained_on.get("inherited_words", 0)
        candidate.trained_on |= {"continues": str(parent), "inherited_words": inherited}
    options = replace(options, encoder=encoder_source(corpus, options.encoder))

    model = get_engine(engine).train(data, options, progress)
    progress(1, "Learning concept links")
    trained = Trained(model, data.schema, Linker.train(data))
    run.progress(0.96, "Comparing it with the live model")
    result = gate.admit(run, candidate, trained, texts)
    if checkpoints:
        shutil.rmtree(checkpoints, ignore_errors=True)
    return result


def _snapshot(job: Job, corpus: Corpus, checkpoints: Path | None) -> Snapshot:
    name = f"{job.pk} {corpus.schema_revision_id}"
    path = checkpoints and checkpoints / "reviewed.json"
    if path and path.exists() and (kept := Snapshot.load(path)).name == name:
        return kept
    mark_as_read(corpus, job.params["engine"])
    snapshot = Snapshot(name, reviewed_texts(reviewed_sets(corpus)))
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        snapshot.save(path)
    return snapshot


def mark_as_read(corpus: Corpus, reader: str) -> None:
    """Before the work, so that a run which fails or is cancelled is not tried again on the same text."""
    now = timezone.now()
    Watermark.objects.update_or_create(
        corpus=corpus, reader=reader, defaults={"read_at": now, "checked_at": now}
    )


def _parent(job: Job, corpus: Corpus, engine: str) -> TrainedModel | None:
    """The model to continue from. The schedule falls back on training afresh; a person is told."""
    if not job.params.get("fine_tune"):
        return None
    try:
        if engine != RESUMABLE:
            raise UserError("The pipeline engine always learns afresh, which takes only seconds.")
        if not (live := live_models(corpus.pk).get(engine)):
            raise UserError("There is no live joint model to continue from. Train one afresh.")
        model_files.unpacked(live)
    except UserError:
        if job.params.get("automatic"):
            return None
        raise
    return live
