"""Where a model that has not learned from a text confidently reads it otherwise than its curator did."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from mlcore.engine import Example, Options, Progress, Request, TrainingSet, get_engine
from mlcore.errors import UserError
from mlcore.graph.fingerprints import fingerprints
from mlcore.graph.items import Graph, Item, Kind, Range
from mlcore.graph.schema import Schema
from mlcore.graph.summaries import describe

FOLDS = 4
CONFIDENT = 0.8
_DOUBTED = 0.3
_CHECKED = (Kind.SPAN, Kind.RELATION, Kind.EVENT)


class Dispute(NamedTuple):
    start: int
    end: int
    confirmed: str
    confirmed_mark: str
    proposed: str
    proposed_mark: str
    score: float


def out_of_fold_disputes(data: TrainingSet, progress: Progress) -> Iterator[tuple[int, Dispute]]:
    """Each with its example's number. The pipeline engine is the judge, since it takes several trainings."""
    groups = sorted({example.group for example in data.examples})
    if len(groups) < FOLDS:
        raise UserError(
            f"This needs reviewed text from at least {FOLDS} articles, and there are {len(groups)}."
        )
    fold_of = {group: at % FOLDS for at, group in enumerate(groups)}

    def report(fold: int, fraction: float, message: str, loss: float | None = None) -> None:
        progress((fold + fraction) / FOLDS, f"Fold {fold + 1} of {FOLDS}")

    for fold in range(FOLDS):
        others = [example for example in data.examples if fold_of[example.group] != fold]
        model = get_engine("pipeline").train(replace(data, examples=others), Options(), partial(report, fold))
        for at, example in enumerate(data.examples):
            if fold_of[example.group] == fold:
                text, entities = example.text, tuple(example.graph.entities())
                alone, given = model.predict([Request(text), Request(text, entities, ((0, len(text)),))])
                found = [
                    *disputes(example, Graph.of(alone.entities()), data.schema),
                    *disputes(example, given, data.schema),
                ]
                yield from ((at, dispute) for dispute in found)


def disputes(example: Example, predicted: Graph, schema: Schema) -> Iterator[Dispute]:
    """Each confident item that the review rules out, with the doubted annotation that it would replace.

    That a model merely fails to find an annotation is no evidence against it: models miss much.
    """
    gold, text = example.graph, example.text
    theirs, ours = fingerprints(gold, schema), fingerprints(predicted, schema)
    confirmed, believed = (
        set(theirs.values()),
        {ours[key]: item.score or 0 for key, item in predicted.items()},
    )
    settled, triggers = example.coverage.settled_keys(predicted), predicted.trigger_keys()
    gold_triggers, extents = gold.trigger_keys(), (gold.extents(), predicted.extents())
    doubted = [
        item
        for key, item in gold.items()
        if not item.is_layout and key not in gold_triggers and believed.get(theirs[key], 0) < _DOUBTED
    ]
    for key, item in predicted.items():
        is_claim = item.kind in _CHECKED and key not in triggers and (item.score or 0) >= CONFIDENT
        if not is_claim or key not in settled or ours[key] in confirmed:
            continue
        rivals = [other for other in doubted if _are_rivals(other, gold, item, predicted)]
        rival = min(rivals, key=lambda other: _distance(extents[0][other.key], extents[1][key]), default=None)
        if rival and _is_part(item, rival):
            continue
        yield Dispute(
            *(extents[0][rival.key] if rival else extents[1][key]),
            _in_words(rival, gold, text) if rival else "",
            theirs[rival.key] if rival else "",
            _in_words(item, predicted, text),
            ours[key],
            float(item.score or 0),
        )


def _are_rivals(one: Item, one_graph: Graph, other: Item, other_graph: Graph) -> bool:
    """Relations between the same two ends; entities, or events' triggers, on overlapping words."""
    if one.kind is not other.kind:
        return False
    if one.kind is Kind.RELATION:
        ends = [
            {graph.anchor(k).fragments for k in i.references}
            for i, graph in ((one, one_graph), (other, other_graph))
        ]
        return ends[0] == ends[1]
    return one_graph.anchor(one.key).overlaps(other_graph.anchor(other.key))


def _is_part(found: Item, confirmed: Item) -> bool:
    """Finding only the familiar part of a long name is a model's usual mistake, not a curator's."""
    return (found.kind, found.type) == (Kind.SPAN, confirmed.type) and all(
        any(a <= start and end <= b for a, b in confirmed.fragments) for start, end in found.fragments
    )


def _distance(one: Range, other: Range) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def _in_words(item: Item, graph: Graph, text: str) -> str:
    """Two events on one trigger differ only in their arguments."""
    arguments = item.args if item.kind is Kind.EVENT else ()
    roles = ", ".join(f"{role}: {describe(graph[key], graph, text)}" for role, key in arguments)
    return describe(item, graph, text) + (f" ({roles})" if roles else "")
