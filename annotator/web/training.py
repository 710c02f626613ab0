"""The panel from which models are trained."""

from django.http import HttpRequest, HttpResponse
from django.urls import path

from annotator.corpora.access import corpus_for
from annotator.corpora.models import Corpus, Role
from annotator.jobs.models import Job
from annotator.learning.lineups import current_lineup, live_models
from annotator.learning.training import retrain, training_lane
from annotator.web import plots
from annotator.web.pages import corpus_page, signed_in
from mlcore.engine import ENGINE_NAMES

_SIDE_JOBS = ("pretrain", "adopt_model", "disputes")


def panel(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """A POST retrains an engine with the options of its live model."""
    corpus = corpus_for(request.user, corpus_id, Role.MANAGER if request.method == "POST" else Role.VIEWER)
    live = live_models(corpus.pk)
    if (engine := request.POST.get("engine", "")) in ENGINE_NAMES:
        retrain(corpus, engine, signed_in(request))
    engines = [{"name": name, "live": live.get(name), **_run(corpus, name)} for name in ENGINE_NAMES]
    sweep, *others = (
        corpus.jobs.filter(kind=kind).order_by("-pk").first() for kind in ("annotate_corpus", *_SIDE_JOBS)
    )
    watched = ["train", "annotate_corpus", *_SIDE_JOBS]
    # When one more has ended since the panel last asked, the models page draws itself again.
    ended = corpus.jobs.filter(kind__in=["train", *_SIDE_JOBS], state=Job.State.DONE).count()
    response = corpus_page(
        request,
        "training/panel.html",
        corpus,
        engines=engines,
        sweep=sweep,
        others=[job for job in others if job and (job.is_unfinished or job.ended_just_now)],
        busy=corpus.jobs.filter(kind__in=watched, state__in=Job.UNFINISHED).exists(),
        lineup=current_lineup(corpus.pk),
        ended=ended,
    )
    if request.GET.get("ended", str(ended)) != str(ended):
        response["HX-Trigger"] = "models-changed"
    return response


def _run(corpus: Corpus, engine: str) -> dict[str, object]:
    runs = corpus.jobs.filter(lane=training_lane(corpus, engine))
    job = runs.filter(state=Job.State.RUNNING).first() or runs.order_by("-pk").first()
    if not job or not job.is_unfinished or len(job.losses) < 2:
        return {"job": job}
    points = [(round(100 * done, 1), loss) for done, loss in job.losses]
    return {"job": job, "loss": plots.lines("Training loss", {"Loss": points}, "percent of the run")}


urlpatterns = [path("corpora/<int:corpus_id>/training/", panel, name="training")]
