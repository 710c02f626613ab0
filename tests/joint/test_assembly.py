import numpy as np
import pytest

from mlcore.graph.items import Kind, quoted_text
from mlcore.graph.schema import ANY, Category, Role, Schema, TypeDef
from mlcore.joint.assembly import Assembly
from mlcore.joint.labels import Habits, Labels
from mlcore.joint.link_head import Links
from mlcore.joint.mentions import Mention, Mentions
from tests.joint.tiny_corpus import EXAMPLES

TEXT = "a b bind block"
LABELS = Labels(
    Schema(
        (
            TypeDef("Gene", Category.ENTITY),
            TypeDef("Bind", Category.EVENT, ((Role("Theme", (ANY,), 0, None),),)),
            TypeDef("Block", Category.EVENT, ((Role("Theme", (ANY,), 1, 1),),)),
        )
    )
)


def events(model, edges, together=()):
    """Each event as its trigger and its arguments' words, with its score."""
    words = TEXT.split()
    mentions = Mentions(
        Mention(((at, at + 1),), type_number, 0.9) for at, type_number in enumerate([0, 0, 1, 2])
    )
    sources, targets = (np.array([words.index(edge[end]) for edge in edges], int) for end in (0, 1))
    links = Links(sources, targets, np.array([edge[2] for edge in edges]).reshape(-1, 1), np.zeros((4, 0)))
    passage = model.readers[0].read(TEXT, [(0, len(TEXT))])
    graph = Assembly(LABELS, Habits(0, list(together)), passage, mentions, ()).graph(links)
    assert len(graph.entities()) == 2
    return [
        (" ".join(quoted_text(graph.anchor(key), TEXT) for key in event.references), event.score)
        for event in graph.in_order()
        if event.kind is Kind.EVENT
    ]


def test_fillers_share_an_event_or_get_one_each_as_the_corpus_does(model):
    edges = [("bind", "a", 0.9), ("bind", "b", 0.8), ("block", "bind", 0.9)]
    assert [name for name, _ in events(model, edges)] == ["bind a", "bind b", "block bind", "block bind"]
    assert [name for name, _ in events(model, edges, ["Bind:Theme"])] == ["bind a b", "block bind"]


def test_an_event_is_as_likely_as_all_its_parts_together(model):
    found = dict(events(model, [("bind", "a", 0.8), ("block", "bind", 0.7)]))
    assert found == pytest.approx({"bind a": 0.9 * 0.8 * 0.9, "block bind": 0.9 * 0.7 * (0.9 * 0.8 * 0.9)})


def test_a_cycle_loses_its_weakest_edge(model):
    assert [name for name, _ in events(model, [("bind", "block", 0.7), ("block", "bind", 0.9)])] == [
        "bind",
        "block bind",
    ]


def test_a_required_role_takes_a_doubtful_filler_and_without_any_the_trigger_goes(model):
    assert "block a" in dict(events(model, [("block", "a", 0.2)]))
    assert [name for name, _ in events(model, [])] == ["bind"]


def test_reach_follows_the_corpus():
    assert Habits.observe(EXAMPLES, LABELS).reach == 1
    assert Habits.observe(EXAMPLES[12:], LABELS).reach == 0
