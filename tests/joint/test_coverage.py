"""Unannotated is not negative."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from mlcore.engine import Example
from mlcore.graph.coverage import Coverage, Review
from mlcore.graph.items import Graph, Layer
from mlcore.joint.lessons import reviewed_stretches
from mlcore.joint.mentions import Mentions
from mlcore.joint.network import Input
from mlcore.joint.targets import Targets
from mlcore.text.sentences import sentence_ranges
from tests.joint.tiny_corpus import LAYERS, SCHEMA, nested

STORY, GOLD = nested("Vibrio", "milk")
TEXT = f"{STORY} Nobody has read this."


def lesson(model, reviews, graph=GOLD):
    passage = model.readers[0].read(TEXT, sentence_ranges(TEXT))
    return passage, Targets(Example(TEXT, graph, Coverage(TEXT, reviews, SCHEMA)), passage, model.labels)


def review(end, layers=LAYERS, hidden=()):
    return Review(0, end, layers, SCHEMA.version, hidden)


def test_unreviewed_words_get_no_gradient_from_the_mention_head(model):
    passage, targets = lesson(model, [review(len(STORY))])
    vectors = torch.randn(len(passage), model.networks[0].encoder.width, requires_grad=True)
    loss, _ = model.networks[0].mention_head.loss(vectors, passage, targets, False)
    moved = torch.autograd.grad(loss, vectors)[0].abs().sum(1).numpy() > 1e-4
    assert moved[passage.ends <= len(STORY)].any() and not moved[passage.starts > len(STORY)].any()


@pytest.mark.parametrize(
    ("reviewed", "is_known"),
    [
        (review(len(TEXT)), True),
        (review(len(STORY)), False),
        (review(len(TEXT), (Layer.ENTITIES,)), False),
        (review(len(TEXT), hidden=("Lives_In",)), False),
    ],
)
def test_a_pair_across_sentences_is_known_only_in_a_text_reviewed_throughout(model, reviewed, is_known):
    _, targets = lesson(model, [reviewed])
    keys = [mention.key for mention in targets.mentions.each]
    _, known = targets.links(targets.mentions, np.array([keys.index("m")]), np.array([keys.index("g")]))
    assert known.any() == is_known


def test_a_hidden_type_is_not_punished_for_being_found(model):
    without_microbe = Graph.of([GOLD["h"], GOLD["g"]])

    def loss(hidden):
        passage, targets = lesson(model, [review(len(STORY), hidden=hidden)], without_microbe)
        each = Input(passage, np.zeros(len(passage), bool), Mentions([]))
        with torch.no_grad():
            (vectors,) = model.networks[0].encode([each])
            return float(model.networks[0].mention_head.loss(vectors, passage, targets, False)[0])

    assert loss(("Microbe",)) < 1 and loss(()) > 4


def test_a_long_text_is_read_only_around_its_reviewed_sentences():
    text = "Cells grow. " * 50
    example = Example(text, Graph(), Coverage(text, [Review(120, 131, LAYERS, SCHEMA.version)], SCHEMA))
    assert reviewed_stretches(example) == [[(108, 119), (120, 131), (132, 143)]]
    assert reviewed_stretches(replace(example, coverage=Coverage(text, [], SCHEMA))) == []
