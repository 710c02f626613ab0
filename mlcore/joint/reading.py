"""The one path from text to arrays, for training and prediction alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
from tokenizers import Tokenizer

from mlcore.graph.items import Range
from mlcore.joint.features import Features
from mlcore.text.words import word_ranges

Pieces = tuple[Range, ...]
"""A mention as runs of word numbers; the ends are excluded."""


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences of a text. Offsets are into the whole text."""

    text: str
    starts: np.ndarray
    ends: np.ndarray
    sentences: np.ndarray
    """For each word, the number of its sentence."""
    features: np.ndarray
    names: np.ndarray
    tokens: np.ndarray
    token_words: np.ndarray
    word_tokens: np.ndarray
    """For each word, its first token and the end of its tokens."""
    windows: list[Range]
    """The runs of tokens that the encoder reads, one at a time. The heads read across them."""

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sentence_bounds(self) -> np.ndarray:
        return np.append(np.flatnonzero(np.diff(self.sentences, prepend=-1)), len(self))

    def words_of(self, fragments: Iterable[Range]) -> Pieces:
        """The words that these characters touch; nothing if a fragment lies outside the passage."""
        runs: list[Range] = []
        for start, end in sorted(fragments):
            if end <= self.starts[0] or start >= self.ends[-1]:
                return ()
            first, stop = int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))
            if runs and first <= runs[-1][1]:
                runs[-1] = (runs[-1][0], max(stop, runs[-1][1]))
            elif first < stop:
                runs.append((first, stop))
        return tuple(runs)

    def fragments_of(self, pieces: Pieces) -> tuple[Range, ...]:
        return tuple([(int(self.starts[first]), int(self.ends[end - 1])) for first, end in pieces])


class Reader:
    def __init__(self, tokenizer: Tokenizer, features: Features, window: int) -> None:
        self._tokenizer, self.features, self._window = tokenizer, features, window

    def read(self, text: str, sentences: Sequence[Range]) -> Passage:
        by_sentence = [word_ranges(text, *sentence) for sentence in sentences]
        words = [word for sentence in by_sentence for word in sentence]
        lengths = [len(sentence) for sentence in by_sentence]
        numbers = np.repeat(np.arange(len(sentences)), lengths)
        starts, ends = np.array(words).T.copy()
        return self._tokenised(text, starts, ends, numbers, *self.features.of(text, words, numbers))

    def reread(self, read: Passage) -> Passage:
        """Another reader's passage, in this one's tokens."""
        return self._tokenised(read.text, read.starts, read.ends, read.sentences, read.features, read.names)

    def _tokenised(
        self,
        text: str,
        starts: np.ndarray,
        ends: np.ndarray,
        sentences: np.ndarray,
        features: np.ndarray,
        names: np.ndarray,
    ) -> Passage:
        encoding = self._tokenizer.encode(text[starts[0] : ends[-1]], add_special_tokens=False)
        # A tokenizer drops control characters, which can leave it nothing at all.
        tokens = np.array(encoding.ids or [0])
        offsets = np.array(encoding.offsets or [(0, 1)]) + starts[0]
        first = np.minimum(offsets[:, 1].searchsorted(starts, "right"), len(tokens) - 1)
        last = np.maximum(offsets[:, 0].searchsorted(ends), first + 1)
        token_words = np.minimum(ends.searchsorted(offsets[:, 0], "right"), len(starts) - 1)

        windows = split_evenly(first[1:][np.diff(sentences) > 0], len(tokens), self._window)
        word_tokens = np.column_stack([first, last])
        return Passage(
            text, starts, ends, sentences, features, names, tokens, token_words, word_tokens, windows
        )


def split_evenly(boundaries: np.ndarray, total: int, limit: int) -> list[Range]:
    """Runs of like length and at most `limit`, cut at `boundaries` unless none is near enough."""
    runs, start = [], 0
    while total - start > limit:
        ideal = start + ceil((total - start) / ceil((total - start) / limit))
        near = boundaries[
            boundaries.searchsorted(start, "right") : boundaries.searchsorted(start + limit, "right")
        ]
        end = int(near[np.abs(near - ideal).argmin()]) if len(near) else ideal
        runs.append((start, end))
        start = end
    return [*runs, (start, total)]
