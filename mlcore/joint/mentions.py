"""Entities and triggers as the heads pass them to one another."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mlcore.joint.reading import Pieces

SURE = 0.5
"""Only mentions this likely shape the context in which others are judged."""


class Mention(NamedTuple):
    pieces: Pieces
    type: int
    score: float = 1.0
    key: str = ""
    """Set where it stands for an item of a graph: a confirmed span, or a given one."""


class Mentions:
    """In the order of their first words, with their fields as arrays too."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.each = sorted(mentions)
        self.first = np.array([mention.pieces[0][0] for mention in self.each], np.int64)
        self.end = np.array([mention.pieces[-1][1] for mention in self.each], np.int64)
        self.type = np.array([mention.type for mention in self.each], np.int64)
        self.sure = np.array([mention.score >= SURE for mention in self.each], bool)

    def __len__(self) -> int:
        return len(self.each)


def averaged(opinions: Sequence[Iterable[Mention]]) -> list[Mention]:
    """What several networks found. One that missed a mention counts as having scored it zero."""
    scores: dict[tuple[Pieces, int], float] = defaultdict(float)
    for mention in chain.from_iterable(opinions):
        scores[mention.pieces, mention.type] += mention.score / len(opinions)
    return [Mention(pieces, number, score) for (pieces, number), score in scores.items()]


def runs(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every number in each of these ranges, and the place of the range that it is from."""
    counts = ends - starts
    owners = np.repeat(np.arange(len(starts)), counts)
    return np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners], owners
