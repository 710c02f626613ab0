from annotator.jobs.queueing import enqueue
from annotator.jobs.runner import Run, claim, execute
from annotator.learning.models import Prediction


def test_a_sweep_takes_shorter_turns_while_curators_ask_for_links(corpus, live, new_document):
    for number in range(30):
        new_document(f"long-{number}", f"Vibrio {number} was found in the gills of oysters. " * 50)
    sweep = corpus.jobs.get(kind="annotate_corpus", state="queued")

    def predicted_in_a_turn():
        before = Prediction.objects.count()
        execute(Run(claim(sweep.pk)))
        return Prediction.objects.count() - before

    predicted_in_a_turn()
    usual = predicted_in_a_turn()
    enqueue("annotate_one", corpus.pk)
    assert 0 < predicted_in_a_turn() <= usual / 3
