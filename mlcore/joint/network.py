"""The paper's Figure 1: features and an encoder, shared by the mention head and the link head."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from mlcore.joint.encoder import Encoder, reduced_precision
from mlcore.joint.features import Features
from mlcore.joint.labels import Labels
from mlcore.joint.layers import Dropout, Markers, NamedRows, pool, take
from mlcore.joint.link_head import LinkHead
from mlcore.joint.mention_head import MentionHead
from mlcore.joint.mentions import Mentions
from mlcore.joint.reading import Passage
from mlcore.joint.settings import Settings

Body = Callable[[Tensor, Tensor], Tensor]
"""The encoder's layers, or a faster equivalent: from embeddings and a mask to contextual vectors."""

_INPUT_SCALE = 0.1
"""Token embeddings are small, and would be drowned by features that learn at the heads' rate."""
_BATCH_TOKENS = 1024
_LENGTH_STEP = 16
"""Kernels are compiled for each shape that they meet, so there had better be few."""
_CALL_TOKENS = 48
"""What one more call of the encoder costs, in tokens of padding."""


class Input(NamedTuple):
    passage: Passage
    closed: np.ndarray
    """The words where all entities are given."""
    given: Mentions
    """The entities there."""
    nudge: Tensor | None = None
    """In training, what to add to each token's embedding."""


class Network(nn.Module):
    def __init__(
        self, encoder: Encoder, features: Features, labels: Labels, reach: int, settings: Settings
    ) -> None:
        super().__init__()
        self._masking = settings.masking
        # Only triggers gain from known entities before the link head, which always sees them.
        self.reads_given = bool(settings.given_share and labels.is_trigger.any())
        self.encoder = encoder
        self.features_in = NamedRows(features.names, encoder.input_width)
        self.features_out = NamedRows(features.names, encoder.width)
        self.closed = nn.Parameter(torch.zeros(encoder.input_width))
        self.given = Markers(labels.traits(), encoder.input_width, 0.05)
        self.norm = nn.LayerNorm(encoder.width)
        self.dropout = Dropout(settings.dropout)
        self.mention_head = MentionHead(encoder.width, labels, features.dictionary_labels, settings)
        self.link_head = LinkHead(encoder.width, labels, reach, settings)

    def encode(self, inputs: Sequence[Input], body: Body | None = None) -> list[Tensor]:
        """A vector for each word of each passage."""
        encoder, device = self.encoder, self.closed.device
        opening, closing = (
            encoder.embeddings(torch.tensor(tokens, dtype=torch.long, device=device))
            for tokens in (encoder.opening, encoder.closing)
        )
        features = [torch.as_tensor(passage.features, device=device) for passage, *_ in inputs]
        windows = [
            torch.cat([opening, window, closing])
            for each, columns in zip(inputs, features, strict=True)
            for window in self._embed(each, columns).split(
                [end - start for start, end in each.passage.windows]
            )
        ]
        outputs: dict[int, Tensor] = {}
        # One context for all batches, because the weights are converted once in each.
        with reduced_precision(device):
            for batch in _batches([len(window) for window in windows]):
                lengths = [len(windows[number]) for number in batch]
                padded = pad_sequence([windows[number] for number in batch], batch_first=True)
                padded = functional.pad(padded, (0, 0, 0, -lengths[0] % _LENGTH_STEP))
                mask = torch.as_tensor(np.arange(padded.shape[1]) < np.array(lengths)[:, None], device=device)
                encoded = (body or encoder.body)(padded, mask.long()).float()
                for number, row, length in zip(batch, encoded, lengths, strict=True):
                    outputs[number] = row[len(opening) : length - len(closing)]

        vectors, numbers = [], iter(range(len(windows)))
        for (passage, *_), columns in zip(inputs, features, strict=True):
            tokens = torch.cat([outputs.pop(next(numbers)) for _ in passage.windows])
            words = self.norm(pool(tokens, *passage.word_tokens.T)) + columns @ self.features_out.rows
            vectors.append(self.dropout(words))
        return vectors

    def inherit(self, older: "Network") -> None:
        """Take over what another network has learned, for all the types and features that both have."""
        for name, module in self.named_modules():
            counterpart = older.get_submodule(name)
            if isinstance(module, NamedRows) and isinstance(counterpart, NamedRows):
                module.inherit(counterpart)
            else:
                for own, theirs in zip(module.parameters(False), counterpart.parameters(False), strict=True):
                    own.data.copy_(theirs)

    def _embed(self, each: Input, features: Tensor) -> Tensor:
        passage, device = each.passage, features.device
        tokens = torch.as_tensor(passage.tokens, device=device)
        if self.training:
            # Whole words, so that the network must tell a mention by its context.
            hidden = take(torch.rand(len(passage), device=device) < self._masking, passage.token_words)
            tokens = tokens.masked_fill(hidden, self.encoder.mask_token)
        extras = features @ self.features_in.rows
        if self.reads_given and each.closed.any():
            closed = torch.as_tensor(each.closed, device=device)[:, None]
            extras = extras + closed * (self.closed + self.given(each.given, len(passage)))
        embedded = self.encoder.embeddings(tokens) + _INPUT_SCALE * take(extras, passage.token_words)
        return embedded if each.nudge is None else embedded + each.nudge


def _batches(lengths: list[int]) -> list[list[int]]:
    """Windows of like length, longest first, so that little work goes on padding."""
    batches: list[list[int]] = []
    for number in sorted(range(len(lengths)), key=lambda number: -lengths[number]):
        longest = lengths[batches[-1][0]] if batches else 0
        if (
            batches
            and longest - lengths[number] <= _CALL_TOKENS
            and longest * (len(batches[-1]) + 1) <= _BATCH_TOKENS
        ):
            batches[-1].append(number)
        else:
            batches.append([number])
    return batches
