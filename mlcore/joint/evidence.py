"""What calibration knows of a predicted item: its raw score, and two things that the network overlooks."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import product
from math import log
from typing import NamedTuple

from mlcore.graph.items import Graph, Item, Kind
from mlcore.text.sentences import sentence_ranges


class Evidence(NamedTuple):
    log_odds: float
    constant: float
    crosses_sentences: float
    """Such links are few, so the network learns them by heart and is far too sure of new ones."""
    rival: float
    """The score of a likelier item of the same type that differs only in the bounds of its spans."""


def evidence_for(text: str, graph: Graph) -> Iterator[tuple[Item, str, Evidence]]:
    """Each predicted item after what it refers to, with the name of its curve."""
    triggers, extents, overlapping = graph.trigger_keys(), graph.extents(), _overlapping(graph)
    starts = [start for start, _ in sentence_ranges(text)]
    scores = {
        (item.type, *(item.references or [item.key])): item.score
        for item in graph.values()
        if item.kind in (Kind.SPAN, Kind.RELATION) and item.score is not None
    }
    for item in graph.in_order():
        if item.score is None:
            continue
        rival = 0.0
        if item.kind in (Kind.SPAN, Kind.RELATION):
            ends = [overlapping.get(key, [key]) for key in item.references or [item.key]]
            others = [scores.get((item.type, *keys), 0) for keys in product(*ends)]
            rival = max([score for score in others if score > item.score], default=0)
        first, last = extents[item.key]
        crosses = bisect_right(starts, first) != bisect_right(starts, last - 1)
        odds = log((item.score + 1e-6) / (1 - item.score + 1e-6))
        yield item, "trigger" if item.key in triggers else item.kind.value, Evidence(odds, 1, crosses, rival)


def _overlapping(graph: Graph) -> dict[str, list[str]]:
    """For each span, itself and the spans of its type that share text with it."""
    found: dict[str, list[str]] = {}
    reaching: list[Item] = []
    for span in sorted(graph.of_kind(Kind.SPAN), key=lambda span: span.fragments):
        reaching = [other for other in reaching if other.fragments[-1][1] > span.fragments[0][0]]
        found[span.key] = [span.key]
        for other in reaching:
            if other.type == span.type and span.overlaps(other):
                found[span.key].append(other.key)
                found[other.key].append(span.key)
        reaching.append(span)
    return found
