"""The search page, the fact table, and bulk edits of what they find."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import path, reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event
from rest_framework.exceptions import ValidationError

from annotator.api.search_shapes import SearchFilters, query_from
from annotator.corpora.access import corpus_for
from annotator.corpora.models import Corpus, Role
from annotator.curation.progress import STATUSES
from annotator.curation.provenance import user_names
from annotator.facts.bulk import retypes, start_bulk_edit, start_undo
from annotator.facts.claims import claim_page
from annotator.facts.exporting import FACT_FILES, start_export
from annotator.facts.indexing import catch_up_for_a_page
from annotator.facts.models import BulkStep
from annotator.facts.query import FACTS, TEXT, Query
from annotator.facts.rows import described, in_context
from annotator.facts.searching import count_hits, hit_page
from annotator.web.notices import errors_as_notices
from annotator.web.pages import corpus_page, signed_in
from mlcore.errors import UserError
from mlcore.graph.edits import How
from mlcore.graph.items import LAYOUT_TYPES
from mlcore.graph.schema import Category


def _query(request: HttpRequest) -> Query:
    try:
        return query_from(SearchFilters().run_validation(request.GET))
    except ValidationError as error:
        faults: Any = error.detail
        raise UserError(" ".join(f"{name}: {causes[0]}" for name, causes in faults.items())) from None


def _as_address(query: Query) -> str:
    return urlencode({name: value for name, value in asdict(query).items() if value})


@contextmanager
def _errors_into(context: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        context["problem"] = str(error)


def _choices(corpus: Corpus) -> dict[str, Any]:
    def names(*categories: Category) -> list[str]:
        found = {t.name for t in corpus.schema.types if t.category in categories} - LAYOUT_TYPES
        return sorted(found, key=str.casefold)

    people = User.objects.filter(Q(memberships__corpus=corpus) | Q(is_superuser=True)).distinct()
    return {
        "types": names(Category.ENTITY, Category.EVENT),
        "relations": names(Category.RELATION, Category.EVENT),
        "curators": people.order_by("username").values_list("username", flat=True),
        "hows": [how.value for how in How],
        "statuses": STATUSES,
    }


def _hits(request: HttpRequest, corpus: Corpus, query: Query) -> dict[str, Any]:
    page, names = hit_page(corpus, query, request.GET.get("cursor", "")), user_names()
    hits = [described(hit, names) | {"passage": in_context(hit)} for hit in page.hits]
    return {"query": query, "address": _as_address(query), "hits": hits, "cursor": page.cursor}


def search(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request.user, corpus_id)
    context = _choices(corpus)
    with _errors_into(context):
        query = _query(request)
        context |= _hits(request, corpus, query)
        if query.within != TEXT and query != Query(query.within):
            context["retypes"] = sorted(set(retypes(corpus, query.within)) - LAYOUT_TYPES, key=str.casefold)
    return corpus_page(request, "search/search.html", corpus, **context, **_bulk_edits(corpus))


def _bulk_edits(corpus: Corpus) -> dict[str, Any]:
    latest = corpus.bulk_edits.select_related("user", "job").order_by("-pk")
    listed = list(latest.annotate(has_steps=Exists(BulkStep.objects.filter(bulk_edit=OuterRef("pk"))))[:10])
    return {"bulk_edits": listed, "is_running": any(each.job and each.job.is_unfinished for each in listed)}


def bulk_edits(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """A POST starts one on the search in the address; a GET is the list, which polls while one runs."""
    corpus = corpus_for(request.user, corpus_id, Role.CURATOR if request.method == "POST" else Role.VIEWER)
    if request.method != "POST":
        context = _bulk_edits(corpus)
        response = corpus_page(request, "search/bulk_edits.html", corpus, **context)
        return response if context["is_running"] else trigger_client_event(response, "edited")
    with errors_as_notices(request):
        action = {
            name: request.POST.get(f"new_{name}", "").replace("\0", "").strip()
            for name in ("type", "concept")
        }
        start_bulk_edit(corpus, signed_in(request), _query(request), **action)
    return redirect(f"{reverse('search', args=[corpus.pk])}?{request.GET.urlencode()}")


@require_POST
def undo(request: HttpRequest, corpus_id: int, bulk_edit_id: int) -> HttpResponse:
    bulk_edit = get_object_or_404(
        corpus_for(request.user, corpus_id, Role.CURATOR).bulk_edits, pk=bulk_edit_id
    )
    with errors_as_notices(request):
        start_undo(bulk_edit, signed_in(request))
    return redirect(f"{reverse('search', args=[corpus_id])}?{_as_address(Query(**bulk_edit.query))}")


def count(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """Asked for once the first hits are on show, since it has to read them all."""
    corpus, context = corpus_for(request.user, corpus_id), dict[str, Any]()
    with _errors_into(context):
        context["count"] = count_hits(corpus, _query(request))
    return corpus_page(request, "search/count.html", corpus, **context)


def facts(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """A POST exports the facts that the address asks for."""
    corpus = corpus_for(request.user, corpus_id)
    if request.method == "POST":
        with errors_as_notices(request):
            if (format := request.POST.get("format", "")) not in FACT_FILES:
                raise UserError("Choose CSV, TSV or Excel.")
            start_export(corpus, signed_in(request), format, False, replace(_query(request), within=FACTS))
        return redirect("export", corpus.pk)
    context = _choices(corpus) | {"is_grouped": "grouped" in request.GET}
    with _errors_into(context):
        query = replace(_query(request), within=FACTS)
        if context["is_grouped"]:
            query = Query(FACTS, query.words, query.type, query.concept, query.relation)
            context |= {"uncounted": catch_up_for_a_page(corpus.pk), "address": _as_address(query)}
            context |= claim_page(corpus, query, request.GET.get("cursor", ""))._asdict()
        else:
            context |= _hits(request, corpus, query)
    return corpus_page(request, "search/facts.html", corpus, **context)


urlpatterns = [
    path("corpora/<int:corpus_id>/search/", search, name="search"),
    path("corpora/<int:corpus_id>/search/count/", count, name="search-count"),
    path("corpora/<int:corpus_id>/search/bulk-edits/", bulk_edits, name="bulk-edits"),
    path("corpora/<int:corpus_id>/search/bulk-edits/<int:bulk_edit_id>/undo/", undo, name="bulk-undo"),
    path("corpora/<int:corpus_id>/facts/", facts, name="facts"),
]
