"""The joint engine's entry points: `train` and `load`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path

import torch

from mlcore.engine import Example, Options, Progress, Request, TrainingSet, no_progress
from mlcore.errors import UserError
from mlcore.graph.items import Graph, Kind, Layer
from mlcore.joint.calibration import Calibration
from mlcore.joint.checkpoint import Checkpoint
from mlcore.joint.encoder import Encoder
from mlcore.joint.features import Features
from mlcore.joint.labels import Habits, Labels
from mlcore.joint.lessons import Course
from mlcore.joint.model import JointModel
from mlcore.joint.settings import Settings, overridden, settings_for
from mlcore.joint.training import fit

MOST_CALIBRATION_CHARACTERS = 200_000
_RATE_TIMES_WIDTH = 1.5e-4 * 384
"""A wider encoder needs smaller steps, so that any encoder can be named with any preset."""
_FITTING = (0.02, 0.97)
"""Where fitting begins and ends on the progress bar."""
_SHAPING = ("encoder", "companions", "layers", "transformer", "widest_span", "joint")
"""Settings that decide what weights there are, and so cannot change when training continues."""


def train(data: TrainingSet, options: Options, progress: Progress = no_progress) -> JointModel:
    settings, labels = settings_for(options), Labels(data.schema)
    _require_annotations(data, labels)
    progress(0.0, "Loading the encoder")
    torch.manual_seed(options.seed)
    older = JointModel.load(options.start_from) if options.start_from else None
    if older:
        settings = _continuing(older.settings, options)
        encoders = [network.encoder for network in older.networks]
    else:
        encoders = [Encoder.pretrained(name, settings) for name, _ in settings.parts]
    rate = settings.learning_rate or _RATE_TIMES_WIDTH / encoders[0].width
    settings = replace(settings, learning_rate=rate)
    taught = older.labels.names.difference(older.habits.untaught) if older else ()
    habits = Habits.observe(data.examples, labels, taught)
    features = Features.build(settings, data, options.seed)
    model = JointModel(settings, labels, habits, features, encoders)
    if older:
        for network, parent in zip(model.networks, older.networks, strict=True):
            network.inherit(parent)

    identity = _identity(data, settings, features, options.seed)
    for number, (network, reader, task) in enumerate(
        zip(model.networks, model.readers, model.tasks, strict=True)
    ):
        path = options.checkpoints / f"network-{number}.safetensors" if options.checkpoints else None
        fit(
            network,
            Course(data, reader, labels, settings),
            replace(settings, learning_rate=rate * encoders[0].width / network.encoder.width),
            task,
            options.seed + number,
            _part(progress, number, encoders),
            Checkpoint(path, identity),
        )

    progress(_FITTING[1], "Choosing thresholds")
    calibrate(model, data)
    progress(1.0, "Trained")
    return model


def load(folder: Path) -> JointModel:
    return JointModel.load(folder)


def calibrate(model: JointModel, data: TrainingSet) -> None:
    # Slot error rate suits a schema of facts between entities. With events it would suggest almost nothing.
    usual = "f1" if model.labels.is_trigger.any() else "ser"
    objective = usual if model.settings.objective == "auto" else model.settings.objective
    model.calibration = Calibration.fit(list(_trials(model, data)), data.schema, objective)


def _trials(model: JointModel, data: TrainingSet) -> Iterator[tuple[Example, Graph]]:
    """Held-out predictions, made in each way that the model was trained for."""
    room = MOST_CALIBRATION_CHARACTERS
    for example in data.held_out:
        requests = [Request(example.text)]
        if model.networks[0].reads_given and (closed := example.coverage.ranges(Layer.ENTITIES)):
            requests.append(Request(example.text, tuple(example.graph.entities()), tuple(closed)))
        yield from ((example, graph) for graph in model.predict_uncalibrated(requests))
        if (room := room - len(example.text)) <= 0:
            return


def _require_annotations(data: TrainingSet, labels: Labels) -> None:
    for example in data.examples:
        graph = example.graph
        for key in example.coverage.settled_keys(graph):
            if graph[key].kind is Kind.RELATION or graph[key].type in labels.span_numbers:
                return
    raise UserError(
        "There is nothing to learn from yet: no reviewed text holds an annotation. "
        "Annotate a few sentences and mark them reviewed, or import an annotated corpus."
    )


def _continuing(older: Settings, options: Options) -> Settings:
    """A model that already knows the task needs fewer and gentler steps."""
    gentle = replace(settings_for(options), **{name: getattr(older, name) for name in _SHAPING})
    gentle = replace(gentle, epochs=max(1, gentle.epochs // 3), learning_rate=min(older.learning_rate, 6e-5))
    settings = overridden(gentle, dict(options.settings) | {"encoder": options.encoder or older.encoder})
    if changed := [name for name in _SHAPING if getattr(settings, name) != getattr(older, name)]:
        raise UserError(f"Training cannot continue from a model with another {changed[0]}. Train afresh.")
    return settings


def _identity(data: TrainingSet, settings: Settings, features: Features, seed: int) -> str:
    digest = blake2b(repr((settings, seed, data.schema, features.names)).encode())
    for example in data.examples:
        reviewed = [example.coverage.ranges(layer) for layer in Layer]
        digest.update(repr((example.text, sorted(example.graph.items()), reviewed)).encode())
    return digest.hexdigest()


def _part(progress: Progress, number: int, encoders: Sequence[Encoder]) -> Progress:
    """Each network's share of the bar follows its size, so that the time left is about right."""
    sizes = [sum(weights.numel() for weights in encoder.body.parameters()) for encoder in encoders]

    def report(fraction: float, message: str, loss: float | None = None) -> None:
        start, end = _FITTING
        done = (sum(sizes[:number]) + fraction * sizes[number]) / sum(sizes)
        which = f", network {number + 1} of {len(sizes)}" if len(sizes) > 1 else ""
        progress(start + (end - start) * done, message + which, loss)

    return report
