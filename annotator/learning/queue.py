"""What a curator should review next. Each answer is a lease, so that no two get the same passage."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from annotator.corpora.documents import HELD_OUT_ONE_IN
from annotator.corpora.models import Corpus
from annotator.curation.models import AnnotationSet
from annotator.curation.progress import shared_sets, unfinished
from annotator.learning import ranking
from annotator.learning.models import Order, Passage, Policy, Visit
from annotator.learning.visits import LEASE, comes_with_suggestions
from annotator.team.assignments import assigned_to, reserved
from mlcore.graph.items import Range
from mlcore.ranking.doubt import Doubt
from mlcore.ranking.passages import ABSTRACT_WORDS, cut
from mlcore.ranking.selection import reason

_RECENT_VISITS = 60
_BATCH = 25
_HELD_OUT = "Drawn at random. It is held out, to test the models, and is never trained on."
_UNASSISTED = "Suggestions are off in this document, so that the corpus can measure what they change."


@dataclass(frozen=True)
class _Pick:
    set: AnnotationSet
    passage: Range
    reason: str


@transaction.atomic
def next_visit(
    corpus: Corpus, user: User, leaving: AnnotationSet | None = None, current: int | None = None
) -> Visit | None:
    """None only if all that is unreviewed is in other people's hands.

    Asking again gives the same answer, so it may be fetched ahead. From within the editor, `leaving` is the
    open document and `current` the visit to it, if the queue led there. From elsewhere, a curator returns
    to the passage that they left unfinished.
    """
    policy = Policy.locked(corpus.pk)
    leases = list(corpus.visits.filter(expires_at__gt=timezone.now()).order_by("pk"))
    search = _Search(corpus, user, policy, leases, leaving, current)
    own = [
        visit for visit in leases if visit.user_id == user.pk and visit.reason and not search.is_here(visit)
    ]
    seen = sorted(
        (visit for visit in own if visit.seen_at), key=lambda visit: visit.seen_at or visit.leased_at
    )
    resumed = [*([] if leaving else seen[-1:]), *(visit for visit in own if not visit.seen_at)]
    if visit := next(filter(search.still_open, resumed), None):
        return _renewed(visit)
    if pick := next(search.picks(), None):
        return _leased(pick, corpus, user, policy)
    # What the curator has passed over comes round again, once there is nothing else.
    return next(map(_renewed, filter(search.still_open, seen)), None)


def following_document(leaving: AnnotationSet) -> int | None:
    """For those who only read."""
    later = leaving.corpus.sets.filter(owner=None, document__gt=leaving.document_id).order_by("document")
    return later.values_list("document", flat=True).first()


def _renewed(visit: Visit) -> Visit:
    visit.expires_at = timezone.now() + LEASE
    visit.save(update_fields=["expires_at"])
    return visit


def _leased(pick: _Pick, corpus: Corpus, user: User, policy: Policy) -> Visit:
    assisted = comes_with_suggestions(pick.set, policy)
    return Visit.objects.create(
        corpus=corpus,
        set=pick.set,
        start=pick.passage[0],
        end=pick.passage[1],
        user=user,
        # The usual reason would give away what the model thinks.
        reason=_UNASSISTED if assisted is False else pick.reason,
        held_out=pick.set.document.held_out,
        assisted=assisted,
        expires_at=timezone.now() + LEASE,
    )


@dataclass
class _Search:
    corpus: Corpus
    user: User
    policy: Policy
    leases: list[Visit]
    leaving: AnnotationSet | None
    current: int | None
    _runs: dict[int, list[list[Range]]] = field(default_factory=dict)

    def is_here(self, visit: Visit) -> bool:
        if self.current:
            return visit.pk == self.current
        return self.leaving is not None and visit.set_id == self.leaving.pk

    def still_open(self, visit: Visit) -> bool:
        wanted = AnnotationSet.objects.filter(unfinished(self.corpus.schema), pk=visit.set_id)
        each = wanted.select_related("document").first()
        if each is None or not any(
            visit.start <= start < visit.end for run in self._open(each) for start, _ in run
        ):
            return False
        is_reserved = reserved(self.corpus).filter(set__document=each.document_id).exists()
        return not is_reserved or assigned_to(self.user, self.corpus).filter(pk=each.pk).exists()

    def picks(self) -> Iterator[_Pick]:
        yield from self._assigned()
        others = {visit.set_id for visit in self.leases if visit.user_id != self.user.pk}
        here = {self.leaving.pk} if self.leaving and not self.current else set()
        # A document to oneself if there is one; otherwise a part of one that nobody is working on.
        for avoided in (others | here, here) if others - here else (here,):
            if self.policy.order == Order.IN_ORDER:
                yield from self._by_document(avoided, "The next unfinished document.", filed_too=True)
                continue
            for held_out in (True, False) if self._owes_held_out() else (False, True):
                yield from self._ranked(avoided, held_out)
            yield from self._by_document(avoided, "It has not been ranked yet.", filed_too=False)
        # Text that was reopened is missing from the entries of its document.
        yield from self._by_document(here, "It has been reopened.", filed_too=True)

    def _assigned(self) -> Iterator[_Pick]:
        taken = {visit.set_id for visit in self.leases if visit.user_id == self.user.pk}
        taken |= {self.leaving.pk} if self.leaving else set()
        for each in (
            assigned_to(self.user, self.corpus).exclude(pk__in=taken).select_related("document")[:_BATCH]
        ):
            runs = self._open(each) or [[(0, len(each.document.text))]]
            yield _Pick(each, (runs[0][0][0], runs[-1][-1][1]), "Assigned to you.")

    def _owes_held_out(self) -> bool:
        """Whether a held-out item would leave them at no more than their share of the recent text."""
        recent = self.corpus.visits.exclude(reason="").order_by("-expires_at")[:_RECENT_VISITS]
        sizes = [(held, end - start) for held, start, end in recent.values_list("held_out", "start", "end")]
        usual = 3 * ABSTRACT_WORDS
        tested = sum(size for held, size in sizes if held) + usual / 2
        return tested * HELD_OUT_ONE_IN <= sum(size for _, size in sizes)

    def _ranked(self, avoided: set[int], held_out: bool) -> Iterator[_Pick]:
        entries = ranking.in_order(self.corpus, self.policy.order, held_out).exclude(set__in=avoided)
        entries = entries.exclude(set__in=AnnotationSet.objects.filter(document__in=reserved(self.corpus)))
        in_use = 0
        while batch := list(entries[in_use : in_use + _BATCH]):
            to_do = AnnotationSet.objects.filter(unfinished(self.corpus.schema))
            sets = set(to_do.filter(pk__in=[entry.set_id for entry in batch]).values_list("pk", flat=True))
            Passage.objects.filter(set__in={entry.set_id for entry in batch} - sets).delete()
            for entry in (entry for entry in batch if entry.set_id in sets):
                if self._is_leased(entry.set_id, entry.start, entry.end):
                    in_use += 1
                    continue
                each = AnnotationSet.objects.select_related("document").get(pk=entry.set_id)
                left = [s for run in self._open(each) for s in run if entry.start <= s[0] < entry.end]
                if left:
                    yield _Pick(each, (left[0][0], left[-1][1]), self._why(entry))
                    in_use += 1
                else:
                    entry.delete()

    def _why(self, entry: Passage) -> str:
        if entry.held_out:
            return _HELD_OUT
        if self.policy.order == Order.FACTS and entry.fact_chance:
            return f"The model gives it a chance of {min(entry.fact_chance, 0.99):.0%} of holding a fact."
        if self.policy.order != Order.INFORMATIVE:
            return "Drawn at random."
        if not entry.reason:
            # The head of the queue is used up, as it is when no new model comes for a long time.
            ranking.request_ranking(self.corpus)
        return entry.reason or (reason(Doubt(**entry.doubt)) if entry.doubt else "Drawn at random.")

    def _by_document(self, avoided: set[int], why: str, filed_too: bool) -> Iterator[_Pick]:
        """Straight from the documents, so that the queue needs no worker."""
        sets = shared_sets(self.corpus).filter(unfinished(self.corpus.schema)).exclude(pk__in=avoided)
        sets = sets.exclude(document__in=reserved(self.corpus)).order_by("document")
        if not filed_too:
            sets = sets.filter(~Exists(Passage.objects.filter(set=OuterRef("pk"))))
        last = 0
        while batch := list(sets.filter(document__gt=last).values_list("pk", "document")[:_BATCH]):
            for pk, last in batch:  # noqa: B007
                each = AnnotationSet.objects.select_related("document").get(pk=pk)
                for run in self._open(each):
                    free = [sentence for sentence in run if not self._is_leased(pk, *sentence)]
                    for passage in cut(each.document.text, free, ABSTRACT_WORDS):
                        if not self._is_leased(pk, *passage):
                            yield _Pick(each, passage, why)

    def _is_leased(self, set_id: int, start: int, end: int) -> bool:
        return any(
            visit.set_id == set_id and visit.start < end and start < visit.end for visit in self.leases
        )

    def _open(self, each: AnnotationSet) -> list[list[Range]]:
        if each.pk not in self._runs:
            self._runs[each.pk] = ranking.unreviewed(each, self.corpus)
        return self._runs[each.pk]
