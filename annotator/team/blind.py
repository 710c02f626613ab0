"""Two people annotate one document, each in a set of their own."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import F, Q, QuerySet
from django.db.models.lookups import LessThan

from annotator.corpora.models import Corpus
from annotator.curation import store
from annotator.curation.models import AnnotationSet, Unconfirmed
from annotator.curation.progress import layer_bits, status_of
from annotator.prepared import prepared_first
from annotator.team.models import Pair

STAGES = ("annotating", "ready", "adjudicating", "done")


def start_pairs(
    corpus: Corpus, pairs: Sequence[tuple[AnnotationSet, User, User]], with_suggestions: bool
) -> list[AnnotationSet]:
    """Each of the two starts from a copy of what was imported. Returns the new sets."""

    def copy(shared: AnnotationSet, owner: User) -> AnnotationSet:
        return AnnotationSet(
            document_id=shared.document_id,
            corpus=corpus,
            owner=owner,
            item_count=shared.item_count,
            reviewed_words=shared.reviewed_words,
            complete_layers=shared.complete_layers,
        )

    owned = AnnotationSet.objects.bulk_create([copy(shared, one) for shared, *two in pairs for one in two])
    made = Pair.objects.bulk_create(
        Pair(
            shared=shared,
            corpus=corpus,
            first=first,
            second=second,
            with_suggestions=with_suggestions,
            given_layers=shared.complete_layers,
        )
        for (shared, _, _), first, second in zip(pairs, owned[::2], owned[1::2], strict=True)
    )
    by_set = {pair.pk: pair for pair in made}
    for set_id, ledger in store.load_many(list(by_set)).items():
        pair = by_set[set_id]
        rows = {
            table: store.rows(pair.shared, table, getattr(ledger, table)) for table in ("items", "reviews")
        }
        copies = [store.Change(table, key, None, row) for table in rows for key, row in rows[table].items()]
        if copies:
            store.apply([(pair.first_id, copies), (pair.second_id, copies)])
    if with_suggestions:
        Unconfirmed.objects.bulk_create(
            Unconfirmed(set=own, items=offered.items, context=offered.context)
            for offered in Unconfirmed.objects.filter(set__in=list(by_set))
            for own in (by_set[offered.pk].first, by_set[offered.pk].second)
        )
    return owned


@prepared_first
def pair_of(document_id: int) -> QuerySet[Pair]:
    return Pair.objects.filter(shared__document=document_id)


def hides_model(annotation_set: AnnotationSet) -> bool:
    """A model's suggestions would raise blind agreement, and would bury the differences in adjudication."""
    pair = pair_of(annotation_set.document_id)
    if annotation_set.owner_id:
        return not (pair and pair.with_suggestions)
    return bool(pair and pair.merged_at)


def pairs_at(corpus: Corpus, stage: str) -> QuerySet[Pair]:
    def is_unfinished(side: str) -> Q:
        needed = layer_bits(corpus.schema.layers)
        return Q(LessThan(F(f"{side}__complete_layers").bitand(needed), needed))

    is_blind, someone_works = Q(merged_at=None), is_unfinished("first") | is_unfinished("second")
    conditions = {
        "annotating": is_blind & someone_works,
        "ready": is_blind & ~someone_works,
        "adjudicating": ~is_blind & is_unfinished("shared"),
        "done": ~is_blind & ~is_unfinished("shared"),
    }
    return corpus.pairs.filter(conditions[stage])


def stage_of(pair: Pair) -> str:
    def is_finished(*sets: AnnotationSet) -> bool:
        return all(status_of(each, pair.corpus.schema) == "reviewed" for each in sets)

    if pair.merged_at:
        return "done" if is_finished(pair.shared) else "adjudicating"
    return "ready" if is_finished(pair.first, pair.second) else "annotating"


def with_people(pairs: QuerySet[Pair]) -> QuerySet[Pair]:
    related = ("corpus", "shared__document", "shared__assignment__user", "first__owner", "second__owner")
    return pairs.select_related(*related).defer("shared__document__text")
