import sys
from dataclasses import replace

import pytest
import torch

from mlcore.engine import Example, Options, Request, TrainingSet, confident
from mlcore.errors import UserError
from mlcore.graph.coverage import Coverage, Review
from mlcore.graph.items import Graph, Layer
from mlcore.graph.schema import Category, Schema, TypeDef
from mlcore.joint import checkpoint, engine, training
from mlcore.joint.settings import Task, settings_for
from mlcore.text.syntax import require_parser
from tests.joint.tiny_corpus import DATA, FEW, HELD_OUT, LAYERS, SCHEMA, content, options, span


def same_weights(one, other):
    pairs = zip(one.networks[0].parameters(), other.networks[0].parameters(), strict=True)
    return all(torch.equal(ours, theirs) for ours, theirs in pairs)


def reloaded(model, folder):
    model.save(folder)
    return engine.load(folder)


def test_one_reviewed_sentence_with_entities_alone_is_enough():
    text = "Vibrio swims."
    schema = Schema((TypeDef("Microbe", Category.ENTITY),))
    graph = Graph.of([span(text, "m", "Microbe", "Vibrio")])
    data = TrainingSet(schema, [Example(text, graph, Coverage.whole(text, [Layer.ENTITIES], schema))])
    model = engine.train(data, options(25))
    assert content(confident(model.predict([Request(text)])[0], model.thresholds)) == content(graph)


def test_a_type_newer_than_every_review_and_an_unreviewed_layer_change_nothing_that_is_suggested():
    newer = TypeDef("Antibiotic", Category.ENTITY, since=SCHEMA.version + 1)
    schema = replace(SCHEMA, types=(*SCHEMA.types, newer), version=newer.since)
    text, graph = HELD_OUT[0].text, HELD_OUT[0].graph
    coverage = Coverage(text, [Review(0, len(text), (Layer.ENTITIES,), SCHEMA.version)], schema)
    model = engine.train(TrainingSet(schema, [Example(text, graph, coverage)]), options(40, swapping=0))
    (found,) = model.predict([Request(text)])
    assert {item.type for item in found.values()} == {"Microbe", "Habitat"}
    assert content(confident(found, model.thresholds)) == content(Graph.of(graph.entities()))


def test_unreviewed_text_alone_is_refused_with_advice():
    examples = [replace(example, coverage=Coverage(example.text, [], SCHEMA)) for example in FEW.examples]
    with pytest.raises(UserError, match="mark them reviewed"):
        engine.train(replace(FEW, examples=examples), options())


def test_a_missing_encoder_is_refused_with_advice(tmp_path):
    with pytest.raises(UserError, match="give its folder"):
        engine.train(FEW, Options(encoder=str(tmp_path)))


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (Options(preset="huge"), "fast or best"),
        (Options(settings={"epoch": 3}), "no setting 'epoch'"),
        (Options(settings={"epochs": "many"}), "whole number"),
        (Options(settings={"epochs": 0}), "between 1 and"),
        (Options(settings={"dropout": "nan"}), "a number"),
        (Options(settings={"pos": 1}), "true or false"),
        (Options(settings={"objective": "luck"}), "auto, ser, f1"),
    ],
)
def test_wrong_settings_are_named(wrong, message):
    with pytest.raises(UserError, match=message):
        settings_for(wrong)


def test_settings_may_come_as_text():
    settings = settings_for(Options(settings={"pos": "True", "epochs": "3", "learning_rate": "1e-4"}))
    assert (settings.pos, settings.epochs, settings.learning_rate) == (True, 3, 1e-4)


def test_a_killed_run_resumes_to_the_same_weights_which_held_out_text_never_touches(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL_SECONDS", 0)
    monkeypatch.setattr("mlcore.joint.training._REPORT_SECONDS", 0)
    resumable = replace(options(epochs=2, adversarial=0.03), checkpoints=tmp_path)

    def cancel(done, message, loss=None):
        if message == "Epoch 2 of 2":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        engine.train(FEW, resumable, cancel)
    messages = []
    resumed = engine.train(FEW, resumable, lambda done, message, loss=None: messages.append(message))
    assert "Epoch 1 of 2" not in messages and "Epoch 2 of 2" in messages
    assert same_weights(
        resumed, engine.train(replace(FEW, held_out=HELD_OUT), options(epochs=2, adversarial=0.03))
    )


def test_training_continues_under_a_schema_that_gained_lost_and_renamed_types(joint_run):
    def renamed(name):
        return {"Habitat": "Place"}.get(name, name)

    types = [TypeDef("Antibiotic", Category.ENTITY)] + [
        replace(t, name=renamed(t.name), first_name=t.name) for t in SCHEMA.of_category(Category.ENTITY)
    ]
    schema = Schema(tuple(types), SCHEMA.version)
    examples = [
        Example(
            e.text,
            Graph.of(s._replace(type=renamed(s.type)) for s in e.graph.entities()),
            Coverage.whole(e.text, LAYERS, schema),
        )
        for e in (DATA.examples[-1], HELD_OUT[0])
    ]
    model = engine.train(
        TrainingSet(schema, examples[:1], (), DATA.ontologies),
        replace(options(head_learning_rate=1e-4), start_from=joint_run[1]),
    )
    found = confident(model.predict([Request(examples[1].text)])[0], model.thresholds)
    assert content(found, schema) == content(examples[1].graph, schema)
    with pytest.raises(UserError, match="another layers"):
        engine.train(FEW, replace(options(layers=2), start_from=joint_run[1]))


def test_an_ensemble_averages_networks(tmp_path):
    asked = options(12)
    model = engine.train(FEW, options(12, companions=asked.encoder))
    request = Request(FEW.examples[0].text)
    assert reloaded(model, tmp_path).predict([request]) == model.predict([request])

    def span_scores(*tasks):
        model.tasks = tasks
        return {(s.type, s.fragments): s.score for s in model.predict_uncalibrated([request])[0].entities()}

    both = span_scores(Task.BOTH, Task.BOTH)
    one, other = span_scores(Task.BOTH, Task.LINKS), span_scores(Task.LINKS, Task.BOTH)
    shared = one.keys() & other.keys()
    assert shared and one != other
    assert {key: both[key] for key in shared} == pytest.approx(
        {key: (one[key] + other[key]) / 2 for key in shared}
    )


def test_the_adversarial_pass_is_the_harder_one(monkeypatch):
    losses, true_loss = [], training._loss
    monkeypatch.setattr(training, "_loss", lambda *given: losses.append(true_loss(*given)) or losses[-1])
    engine.train(FEW, options(6, adversarial=0.03))
    assert len(losses) >= 12
    assert all(plain < nudged for plain, nudged in zip(losses[::2], losses[1::2], strict=True))


def test_a_named_encoder_replaces_all_of_a_presets():
    assert len(settings_for(Options(preset="best")).parts) > 1
    assert settings_for(Options(preset="best", encoder="mine")).parts == [("mine", Task.BOTH)]


def test_the_papers_baselines_train_and_reload(tmp_path):
    off = ("transformer", "joint", "span_head", "link_context", "dot_flag", "capitalisation", "shape")
    model = engine.train(FEW, options(12, **dict.fromkeys(off, False)))
    requests = [Request(example.text) for example in FEW.examples]
    graphs = model.predict(requests)
    assert len(model.networks) == 2 and any(graphs)
    assert reloaded(model, tmp_path).predict(requests) == graphs


@pytest.mark.parametrize("source", ["corpus", "vectors.txt"])
def test_word_vectors_travel_with_the_model(source, tmp_path, monkeypatch):
    pytest.importorskip("gensim")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "vectors.txt").write_text("2 3\nlisteria 1 0 0\ngoat 0 1 0\n")
    model = engine.train(FEW, options(word_vectors=source))
    (tmp_path / "vectors.txt").unlink()
    features = reloaded(model, tmp_path / "model").readers[0].read("Listeria xyzzy", [(0, 14)]).features
    assert features[0, -3:].any() and not features[1, -3:].any()


def test_an_unreadable_vector_file_is_named(tmp_path):
    pytest.importorskip("gensim")
    (tmp_path / "notes.txt").write_text("not vectors")
    with pytest.raises(UserError, match=r"notes\.txt"):
        engine.train(FEW, options(word_vectors=str(tmp_path / "notes.txt")))


def test_a_model_with_syntax_never_runs_without_it(tmp_path, monkeypatch):
    pytest.importorskip("en_core_web_sm", reason="spaCy's English model is not installed")
    model = reloaded(engine.train(FEW, options(pos=True, dependency=True)), tmp_path)
    flags = model.readers[0].read("The cells grow.", [(0, 15)]).features[1]
    named = {name for name, flag in zip(model.readers[0].features.names, flags, strict=True) if flag}
    assert named == {"tagger NNS", "parser nsubj"}
    require_parser.cache_clear()
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(UserError, match="spaCy"):
        engine.load(tmp_path)
