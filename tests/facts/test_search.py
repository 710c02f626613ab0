import random

import pytest
from django.urls import reverse

from annotator.curation import editing
from annotator.curation.models import AnnotationSet, Unindexed
from annotator.facts import claims, indexing, searching, term_index
from annotator.facts.claims import claim_page
from annotator.facts.indexing import catch_up, keep_up
from annotator.facts.models import Claim, Wording
from annotator.facts.query import FACTS, MENTIONS, Matcher, Query
from annotator.facts.searching import all_hits, candidates, hit_page
from annotator.jobs.queueing import enqueue
from mlcore.errors import UserError
from mlcore.graph.items import Item, Kind


def found(corpus, query):
    return [
        (hit.set.document.name, " | ".join(hit.reading.text[start:end] for start, end in hit.fragments))
        for hit in hit_page(corpus, query).hits
    ]


CHEESES = [("cheese", "soft cheese"), ("brie", "Soft Cheese")]
SEARCHES = [
    (Query(words="SOFT cheese"), CHEESES),
    (Query(words="liste*"), [("cheese", "Listeria"), ("unread", "Listeria")]),
    (Query(words="liste"), []),
    (Query(words="KÄSE α toxin"), [("unread", "Käse, α-toxin")]),
    (Query(words='"milk" OR \' & NEAR(x)'), []),
    (Query(words="listeria", status="new"), [("unread", "Listeria")]),
    (Query(words="milk", document="900002"), [("operon", "milk")]),
    (Query(words="milk", document="2020"), [("cheese", "milk")]),
    (Query(MENTIONS, words="cheese"), CHEESES),
    (Query(MENTIONS, words="cheese", type="Place"), CHEESES),
    (Query(MENTIONS, words="cheese", type="Microbe"), []),
    (Query(MENTIONS, concept="Places:P:3"), CHEESES),
    (Query(MENTIONS, concept="Dairy product"), [CHEESES[0], ("cheese", "milk"), CHEESES[1]]),
    (Query(MENTIONS, concept="1637"), [("cheese", "Listeria"), ("brie", "L. mono")]),
    (Query(MENTIONS, concept="P:5"), []),
    (Query(MENTIONS, curator="nobody"), []),
    (Query(MENTIONS, type="Gene", how="imported"), [("operon", "SigB"), ("operon", "=opuC")]),
    (Query(FACTS, words="milk", relation="Lives_In"), [("cheese", "Listeria | milk")]),
    (Query(FACTS, words="milk", type="Microbe"), []),
    (Query(FACTS, words="opuc", relation="Activation"), [("operon", "SigB | activates | expression | milk")]),
]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_searches_find_the_same_whether_or_not_the_index_has_caught_up(is_indexed, unindexed):
    if is_indexed:
        catch_up(unindexed.pk, 60)
    assert [(query, found(unindexed, query)) for query, _ in SEARCHES] == SEARCHES


def test_the_index_narrows_a_search_to_the_documents_with_hits(papers):
    for query in (
        Query(MENTIONS, "milk", "Microbe"),
        Query(FACTS, "milk", relation="Lives_In"),
        Query(words="soil"),
    ):
        assert candidates(papers, Matcher(papers, query)) == [hit.set.pk for hit in all_hits(papers, query)]


def test_the_index_misses_nothing_that_reading_everything_finds(corpus, monkeypatch):
    choose, words = random.Random(0).choice, ["", "", "listeria", "raw milk", "exp*", "l monocytogenes", "of"]
    names = ["", "", *(t.name for t in corpus.schema.types)]
    queries = [Query(MENTIONS, choose(words), choose(names)) for _ in range(15)]
    queries += [Query(FACTS, choose(words), choose(names[:6]), relation=choose(names)) for _ in range(40)]
    everything = [[(hit.set.pk, hit.fragments) for hit in all_hits(corpus, query)] for query in queries]
    catch_up(corpus.pk, 60)
    assert [
        [(hit.set.pk, hit.fragments) for hit in all_hits(corpus, query)] for query in queries
    ] == everything
    assert sum(map(bool, everything)) > 8


def test_an_edit_is_found_at_once_and_after_indexing(papers):
    editing.edit(
        papers.set_of("unread"), papers.ada, "1", lambda d: d.put(Item("m", Kind.SPAN, "Food", ((22, 28),)))
    )
    for _ in range(2):
        assert found(papers, Query(MENTIONS, curator="ada", how="manual")) == [("unread", "cheese")]
        keep_up()
    assert not Unindexed.objects.exists()


def test_blind_work_and_other_corpora_stay_out(papers, corpus):
    shared = papers.set_of("unread")
    own = AnnotationSet.objects.create(document=shared.document, corpus=papers, owner=papers.ada)
    editing.edit(own, papers.ada, "1", lambda draft: draft.put(Item("m", Kind.SPAN, "Microbe", ((6, 14),))))
    for _ in range(2):
        assert found(papers, Query(MENTIONS, "listeria")) == [("cheese", "Listeria")]
        keep_up()
        catch_up(corpus.pk, 60)
    assert len(claim_page(papers, Query(FACTS, "listeria")).claims) == 2


def test_a_document_with_too_many_terms_is_still_searched(unindexed, monkeypatch):
    monkeypatch.setattr(term_index, "_MOST_BYTES", 10)
    catch_up(unindexed.pk, 60)
    assert found(unindexed, Query(words="soft cheese")) == CHEESES


@pytest.mark.parametrize("most_read", [1, 100])
def test_pages_give_each_hit_once(most_read, papers, monkeypatch):
    monkeypatch.setattr(searching, "_MOST_READ_FOR_A_PAGE", most_read)
    pages = [hit_page(papers, Query(MENTIONS), size=2)]
    while pages[-1].cursor:
        pages.append(hit_page(papers, Query(MENTIONS), pages[-1].cursor, 2))
    keys = [(hit.set.pk, hit.findable.item.key) for page in pages for hit in page.hits]
    assert len(keys) == len(set(keys)) == 11
    with pytest.raises(UserError, match="no cursor"):
        hit_page(papers, Query(MENTIONS), "x")


def test_a_large_backlog_goes_to_one_job(unindexed, run_jobs, monkeypatch):
    monkeypatch.setattr(indexing, "_LARGE_BATCH", 1)
    keep_up()
    keep_up()
    assert [job.state for job in run_jobs() if job.kind == "index"] == ["done"]
    assert Wording.objects.count() == 4


def test_an_indexer_that_was_overtaken_counts_nothing_twice(unindexed, monkeypatch):
    def overtaken(set_ids, load=indexing.load_signed):
        loaded = load(set_ids)
        monkeypatch.undo()
        editing.edit(unindexed.set_of("brie"), None, "1", lambda draft: draft.delete("R1"))
        catch_up(unindexed.pk, 60)
        return loaded

    monkeypatch.setattr(indexing, "load_signed", overtaken)
    catch_up(unindexed.pk, 60)
    assert set(Claim.objects.values_list("documents", flat=True)) == {1}


def grouped(corpus, query, **paging):
    return [
        ([argument["text"] for argument in claim["arguments"]], claim["attributes"], claim["documents"])
        for claim in claim_page(corpus, query, **paging).claims
    ]


@pytest.mark.parametrize("most_sorted", [0, 100])
def test_where_does_listeria_live(most_sorted, papers, monkeypatch):
    monkeypatch.setattr(claims, "_MOST_SORTED", most_sorted)
    best, *others = grouped(papers, Query(FACTS, concept="Taxa:1637", relation="Lives_In"))
    assert best == (["Listeria", "soft cheese"], [], 2)
    assert sorted(others) == [(["L. mono", "soil"], ["Negation"], 1), (["Listeria", "milk"], [], 1)]
    assert grouped(papers, Query(FACTS, "mon*"))[0] == best
    first = claim_page(papers, Query(FACTS), size=2)
    assert len(first.claims + claim_page(papers, Query(FACTS), first.cursor).claims) == 5
    assert [name for name, _ in found(papers, Query(FACTS, claim=first.claims[0]["claim"]))] == [
        "cheese",
        "brie",
    ]


def test_groups_follow_edits(papers):
    editing.edit(papers.set_of("cheese"), None, "1", lambda draft: draft.delete("T1"))
    keep_up()
    assert [documents for _, _, documents in grouped(papers, Query(FACTS, relation="Lives_In"))] == [1, 1]
    assert grouped(papers, Query(FACTS, "milk", relation="Lives_In")) == []


def test_deleting_a_corpus_takes_its_index_along(papers):
    papers.documents.all().delete()
    papers.delete()
    assert not Wording.objects.filter(pk__in=term_index.rows_with(Wording, [["listeria"]])).exists()
    assert not Claim.objects.exists()


def test_the_pages_show_hits_as_text_and_open_at_the_spot(papers, client):
    client.force_login(papers.ada)
    search, facts = (reverse(name, args=[papers.pk]) for name in ("search", "facts"))
    page = client.get(search, {"words": "listeria"}).text
    assert "&lt;b&gt;<mark>Listeria</mark>&lt;/b&gt;" in page
    assert f'/documents/{papers.set_of("unread").document_id}/#at=6-14"' in page
    assert "Retype all" in client.get(search, {"type": "Gene"}).text
    assert "2 hits in 2 documents" in client.get(f"{search}count/", {"words": "listeria"}).text
    assert "<mark>Listeria</mark> lives in <mark>soft cheese</mark>." in client.get(facts).text
    assert "2 passages" in client.get(facts, {"grouped": 1}).text
    for faulty in (
        {"words": "l*"},
        {"words": "%"},
        {"words": "a\0"},
        {"year": "x"},
        {"type": "Gene", "cursor": "9"},
    ):
        assert client.get(search, faulty).context["problem"]


def test_the_api_pages_through_hits_and_groups(papers, client):
    client.force_login(papers.ada)
    page = client.get(reverse("api-facts", args=[papers.pk]), {"relation": "Lives_In", "limit": 3}).json()
    (last,) = client.get(page["next"]).json()["results"]
    assert (last["attributes"], last["pmid"], last["arguments"][0]["concepts"]) == (
        ["Negation"],
        "900001",
        ["Taxa:1637"],
    )
    (hit,) = client.get(reverse("api-search", args=[papers.pk]), {"words": "soil"}).json()["results"]
    assert [piece["text"] for piece in hit["passage"] if piece["is_marked"]] == ["soil"]
    groups = client.get(reverse("api-claims", args=[papers.pk])).json()
    assert (groups["results"][0]["documents"], groups["uncounted"], groups["next"]) == (2, 0, None)
    assert (
        client.get(reverse("api-search", args=[papers.pk]), {"limit": 0}).json()["error"]["code"] == "invalid"
    )


@pytest.mark.parametrize(("load", "is_editing", "rests"), [(999, True, 1), (0, True, 0), (999, False, 0)])
def test_indexing_gives_way_only_to_curators_on_a_full_machine(
    unindexed, run_jobs, monkeypatch, load, is_editing, rests
):
    pauses = []
    monkeypatch.setattr(indexing.os, "getloadavg", lambda: (load, 0, 0))
    monkeypatch.setattr(indexing.time, "sleep", pauses.append)
    if is_editing:
        span = Item("new", Kind.SPAN, "Microbe", ((0, 3),))
        editing.edit(unindexed.set_of("unread"), unindexed.ada, "1", lambda draft: draft.put(span))
    enqueue("index", unindexed.pk)
    run_jobs()
    assert (len(pauses), Unindexed.objects.exists()) == (rests, False)
