import zipfile

import pytest

from mlcore.engine import Request, confident
from mlcore.graph.items import Item, Kind
from mlcore.joint import engine, link_head, mention_head
from mlcore.joint.runtime import CompiledBody
from tests.joint.tiny_corpus import HELD_OUT, content, nested, regulation, scores, span


def suggest(model, request):
    return confident(model.predict([request])[0], model.thresholds)


@pytest.mark.parametrize("example", HELD_OUT, ids=["nested", "discontinuous", "events"])
def test_it_finds_each_structure_in_text_that_it_was_not_fitted_to(model, example):
    assert content(suggest(model, Request(example.text))) == content(example.graph)


def test_progress_rises_to_the_end_while_the_loss_falls(joint_run):
    fractions, losses = zip(*joint_run[2], strict=True)
    losses = [loss for loss in losses if loss is not None]
    assert list(fractions) == sorted(fractions) and fractions[-1] == 1
    assert losses[-1] < losses[0] / 4


def test_a_saved_model_reloads_the_same_and_holds_no_pickles(joint_run):
    model, folder, _ = joint_run
    requests = [Request(example.text) for example in HELD_OUT]
    loaded = engine.load(folder)
    assert loaded.predict(requests) == model.predict(requests)
    assert loaded.thresholds == model.thresholds
    assert {path.suffix for path in folder.rglob("*.*")} == {".json", ".safetensors", ".npz"}
    assert not any(
        b"'|O'" in zipfile.ZipFile(folder / "gazetteer.npz").read(n) for n in ("hashes.npy", "labels.npy")
    )


def test_batched_equals_single(model):
    requests = [Request(example.text) for example in HELD_OUT]
    for request, graph in zip(requests, model.predict(requests), strict=True):
        assert scores(graph) == pytest.approx(scores(model.predict([request])[0]), abs=0.02)


def test_the_compiled_encoder_is_used_and_agrees_with_torch(model, monkeypatch):
    request = Request(" ".join(example.text for example in HELD_OUT))
    assert isinstance(model.bodies[0], CompiledBody)
    compiled = scores(model.predict([request])[0], 0.6)
    monkeypatch.setattr(model, "bodies", [model.networks[0].encoder.body])
    plain = scores(model.predict([request])[0], 0)
    assert compiled and compiled == pytest.approx({key: plain[key] for key in compiled}, abs=0.05)


def test_given_entities_come_back_unchanged_and_none_is_added_where_closed(model):
    text, gold = regulation("recA", "toxR", False)
    # One has a key that the engine would itself choose, and one a type that it has never met.
    given = (gold["a"]._replace(key="j1"), gold["g"], span(text, "x", "Unheard", "Here"))
    graph = suggest(model, Request(text, given, ((0, len(text)),)))
    assert sorted(graph.entities()) == sorted(given)
    assert content(graph) >= content(gold)


def test_entities_are_still_found_outside_the_closed_range(model):
    text, gold = nested("Vibrio", "milk")
    graph = suggest(model, Request(text, (), ((0, text.index(".")),)))
    assert {entity.fragments for entity in graph.entities()} == {gold["h"].fragments, gold["g"].fragments}


def test_nothing_is_likelier_than_what_it_rests_on(model):
    graph = model.predict([Request(" ".join(example.text for example in HELD_OUT))])[0]
    assert graph.of_kind(Kind.EVENT)
    for item in graph.values():
        assert 0 < item.score <= min((graph[key].score for key in item.references), default=1)


def test_a_long_text_is_read_to_its_end_and_blocks_change_no_score(model, monkeypatch):
    text = " ".join([HELD_OUT[0].text] * 60)
    assert len(model.readers[0].read(text, [(0, len(text))]).windows) > 2
    whole = model.predict([Request(text)])[0]
    assert max(end for entity in whole.entities() for _, end in entity.fragments) == len(text) - 1
    monkeypatch.setattr(link_head, "_SOURCES_AT_ONCE", 25)
    monkeypatch.setattr(mention_head, "_WORDS_AT_ONCE", 100)
    assert scores(model.predict([Request(text)])[0]) == pytest.approx(scores(whole), abs=1e-3)


@pytest.mark.parametrize(
    "text", ["", " \n", "\ufeff", "\x00", "\u200b\u200b", ".", "🦠 牛乳", "a" * 3000, "1;" * 700]
)
def test_odd_texts_give_a_sound_graph(model, text):
    given = (Item("T1", Kind.SPAN, "Microbe", ((0, len(text)),)),)
    plain, with_given = model.predict([Request(text), Request(text, given)])
    assert all(0 <= start < end <= len(text) for item in plain.in_order() for start, end in item.fragments)
    assert with_given["T1"] == given[0]
