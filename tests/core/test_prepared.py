from random import Random

import pytest

from annotator.jobs.models import Job
from annotator.prepared import prepared_first, prepared_rows

pytestmark = pytest.mark.django_db
LANES = ["", "a", "argument 0", "argument 1", "100% 'x' %s"]


def jobs(lane, corpus_id, *keys):
    return Job.objects.filter(lane=lane, corpus=corpus_id, state="done", pk__in=keys).order_by("-pk")


def test_a_prepared_query_answers_as_the_queryset_does():
    random = Random(0)
    keys = [
        Job.objects.create(kind="prune", lane=random.choice(LANES), state=state, params={"n": n}).pk
        for n, state in enumerate(["done", "done", "failed"] * 8)
    ]
    columns = ("created_at", "params", "attempt", "pk")
    rows, first = prepared_rows(lambda *given: jobs(*given).values_list(*columns)), prepared_first(jobs)
    found = 0
    for _ in range(80):
        given = (
            random.choice(LANES),
            random.choice([None, None, 1]),
            *random.sample(keys, random.randrange(9)),
        )
        assert rows(*given) == list(jobs(*given).values_list(*columns))
        assert first(*given) == jobs(*given).first()
        if job := first(*given):
            assert (job.created_at, job.params, job.attempt, job.pk) == rows(*given)[0]
            found += 1
    assert found > 10


def test_a_number_too_large_for_the_database_finds_nothing():
    assert prepared_first(jobs)("a", None, 10**30) is None
