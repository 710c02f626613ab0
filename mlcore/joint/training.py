"""Fitting a network to the joint loss (the paper's section 2.5)."""

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlcore.engine import Progress
from mlcore.joint.checkpoint import Checkpoint
from mlcore.joint.lessons import Course, Lesson
from mlcore.joint.network import Network
from mlcore.joint.settings import Settings, Task

MOST_WORDS = 5_000_000
"""A large corpus needs fewer epochs: together they hold at most this many words, or else are two."""
_WARM_UP = 0.08
_REPORT_SECONDS = 2
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class LossReport:
    """Passes on the mean loss every few seconds: a single step's is mostly noise."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._losses: list[float] = []
        self._reported = -np.inf

    def add(self, done: float, message: str, loss: float) -> None:
        self._losses.append(loss)
        if time.monotonic() - self._reported >= _REPORT_SECONDS or done == 1:
            self._progress(done, message, float(np.mean(self._losses)))
            self._losses, self._reported = [], time.monotonic()


def fit(
    network: Network,
    course: Course,
    settings: Settings,
    task: Task,
    seed: int,
    progress: Progress,
    checkpoint: Checkpoint,
) -> None:
    epochs = min(settings.epochs, max(2, MOST_WORDS // course.words))
    epochs = max(epochs, ceil(settings.least_steps / ceil(course.words / settings.step_words)))
    groups = _parameter_groups(network, settings)
    peaks = [group["lr"] for group in groups]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    given_share = settings.given_share if network.reads_given else 0.0
    nudge_length = settings.adversarial * float(network.encoder.embeddings.weight.norm(dim=1).median())
    report = LossReport(progress)
    network.train()
    for epoch in range(checkpoint.restore(network, optimiser), epochs):
        # Seeded by epoch, so that a resumed run goes on exactly as it would have.
        random = np.random.default_rng([seed % 2**32, epoch])
        before = epoch / epochs
        for share, lessons in course.epoch(random, given_share):
            done = (epoch + share) / epochs
            for group, peak in zip(optimiser.param_groups, peaks, strict=True):
                group["lr"] = peak * rate_at((before + done) / 2)
            before = done
            loss = _learn(network, lessons, task, nudge_length, int(random.integers(2**32)))
            step(optimiser)
            words = sum(len(lesson.input.passage) for lesson in lessons)
            report.add(done, f"Epoch {epoch + 1} of {epochs}", 100 * loss / words)
        checkpoint.keep(network, optimiser, epoch + 1)
    network.eval()


def rate_at(done: float) -> float:
    """The share of the peak learning rate: it rises briefly, and then falls to nothing."""
    return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def step(optimiser: torch.optim.Optimizer) -> None:
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
    optimiser.step()
    optimiser.zero_grad()


def _learn(network: Network, lessons: Sequence[Lesson], task: Task, nudge_length: float, seed: int) -> float:
    """Add up the gradient twice: as things are, and with the embeddings nudged the way that hurts most.

    This is the adversarial training of Miyato et al. (2017). Both passes hide the same words and units.
    """

    def gradient(nudges: list[Tensor]) -> float:
        torch.manual_seed(seed)
        inputs = [lesson.input._replace(nudge=nudge) for lesson, nudge in zip(lessons, nudges, strict=True)]
        loss = _loss(network, lessons, network.encode(inputs), task)
        if loss.requires_grad:
            loss.backward()
        return loss.item()

    table = network.encoder.embeddings.weight
    probes = [
        table.new_zeros(len(lesson.input.passage.tokens), table.shape[1], requires_grad=True)
        for lesson in lessons
    ]
    loss = gradient(probes)
    if nudge_length:
        slopes = [torch.zeros_like(probe) if probe.grad is None else probe.grad for probe in probes]
        gradient([slope * (nudge_length * len(slope) ** 0.5 / (slope.norm() + 1e-9)) for slope in slopes])
    return loss


def _loss(network: Network, lessons: Sequence[Lesson], encoded: list[Tensor], task: Task) -> Tensor:
    terms = []
    for ((passage, closed, *_), targets), vectors in zip(lessons, encoded, strict=True):
        mistakes: list = []
        if Task.MENTIONS in task:
            loss, mistakes = network.mention_head.loss(vectors, passage, targets, bool(closed.any()))
            terms.append(loss)
        if Task.LINKS in task:
            terms.append(network.link_head.loss(vectors, passage, targets, mistakes))
    return torch.stack(terms).sum()


def _parameter_groups(network: Network, settings: Settings) -> list[dict[str, Any]]:
    """The heads learn fastest. In the encoder, each layer may learn more slowly than the one above it."""
    pretrained = dict(network.encoder.body.named_parameters()) if settings.transformer else {}
    depths = {
        id(parameter): int(number[1]) if (number := _LAYER_NUMBER.search(name)) else 0
        for name, parameter in pretrained.items()
    }
    top = max(depths.values(), default=0)
    by_rate = defaultdict(list)
    for parameter in network.parameters():
        if id(parameter) in depths:
            by_rate[settings.learning_rate * settings.layer_decay ** (top - depths[id(parameter)])].append(
                parameter
            )
        elif parameter.requires_grad:
            by_rate[settings.head_learning_rate].append(parameter)
    return [{"params": parameters, "lr": rate} for rate, parameters in by_rate.items()]
