"""A trained joint model: predicting, saving and loading."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from mlcore.engine import Request
from mlcore.errors import UserError
from mlcore.graph.items import Graph, Layer
from mlcore.graph.schema import Schema
from mlcore.joint.assembly import Assembly
from mlcore.joint.calibration import Calibration
from mlcore.joint.checkpoint import save_tensors
from mlcore.joint.encoder import Encoder, best_device
from mlcore.joint.features import Features
from mlcore.joint.labels import Habits, Labels
from mlcore.joint.mention_head import LEAST_SCORE
from mlcore.joint.mentions import Mention, Mentions, averaged
from mlcore.joint.network import Body, Input, Network
from mlcore.joint.reading import Reader
from mlcore.joint.runtime import fastest_body
from mlcore.joint.settings import Settings, Task
from mlcore.text.sentences import sentence_ranges

FORMAT = 1
_CHARACTERS_AT_ONCE = 60_000


class JointModel:
    def __init__(
        self,
        settings: Settings,
        labels: Labels,
        habits: Habits,
        features: Features,
        encoders: Sequence[Encoder],
    ) -> None:
        """There is an encoder for each of `settings.parts`. Networks with the same task are averaged."""
        self.settings, self.labels, self.habits = settings, labels, habits
        self.readers = [Reader(encoder.tokenizer, features, encoder.window) for encoder in encoders]
        self.tasks = [task for _, task in settings.parts]
        self.networks = [Network(encoder, features, labels, habits.reach, settings) for encoder in encoders]
        nn.ModuleList(self.networks).to(best_device()).eval()
        self.calibration = Calibration()
        self._taught_spans, self._taught_links, self._taught_attributes = (
            np.array([name not in habits.untaught for name in names], bool)
            for names in (labels.span_names, labels.link_names, labels.attribute_names)
        )

    @cached_property
    def bodies(self) -> list[Body]:
        """Compiled at the first prediction, which takes a second or two and is cheaper than storing them."""
        return [fastest_body(network.encoder) for network in self.networks]

    @property
    def thresholds(self) -> Mapping[Layer, float]:
        return self.calibration.thresholds

    def predict(self, requests: Sequence[Request]) -> list[Graph]:
        texts = [request.text for request in requests]
        return list(map(self.calibration.apply, texts, self.predict_uncalibrated(requests)))

    @torch.inference_mode()
    def predict_uncalibrated(self, requests: Sequence[Request]) -> list[Graph]:
        graphs = [Graph.of(request.given) for request in requests]
        for batch in self._batches(requests):
            inputs = [list(batch.values())]
            for reader in self.readers[1:]:
                inputs.append([each._replace(passage=reader.reread(each.passage)) for each in inputs[0]])
            encoded = map(Network.encode, self.networks, inputs, self.bodies)
            for (number, each), *vectors in zip(batch.items(), *encoded, strict=True):
                graphs[number] = self._graph(requests[number], each, vectors)
        return graphs

    def _batches(self, requests: Sequence[Request]) -> Iterator[dict[int, Input]]:
        batch, size = {}, 0
        for number, request in enumerate(requests):
            if sentences := sentence_ranges(request.text):
                passage = self.readers[0].read(request.text, sentences)
                closed = np.zeros(len(passage), bool)
                for start, end in request.closed:
                    closed[passage.ends.searchsorted(start, "right") : passage.starts.searchsorted(end)] = (
                        True
                    )
                numbers = self.labels.span_numbers
                given = Mentions(
                    Mention(pieces, numbers[span.type], key=span.key)
                    for span in request.given
                    if span.type in numbers and (pieces := passage.words_of(span.fragments))
                )
                batch[number] = Input(passage, closed, given)
                size += len(request.text)
            if batch and (size >= _CHARACTERS_AT_ONCE or number == len(requests) - 1):
                yield batch
                batch, size = {}, 0

    def _graph(self, request: Request, each: Input, vectors: Sequence[Tensor]) -> Graph:
        passage, closed, given, _ = each
        taken = {mention.pieces for mention in given.each}
        parts = list(zip(self.networks, vectors, self.tasks, strict=True))
        opinions = [
            network.mention_head.find(own, passage, closed)
            for network, own, task in parts
            if Task.MENTIONS in task
        ]
        found = [
            mention
            for mention in averaged(opinions)
            if mention.score >= LEAST_SCORE
            and self._taught_spans[mention.type]
            and mention.pieces not in taken
        ]
        mentions = Mentions([*given.each, *found])
        if not len(mentions):
            return Graph.of(request.given)
        judged = [
            network.link_head.find(own, passage, mentions)
            for network, own, task in parts
            if Task.LINKS in task
        ]
        links = judged[0]._replace(
            scores=np.mean([each.scores for each in judged], 0) * self._taught_links,
            attributes=np.mean([each.attributes for each in judged], 0) * self._taught_attributes,
        )
        return Assembly(self.labels, self.habits, passage, mentions, request.given).graph(links)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        description = {
            "format": FORMAT,
            "settings": asdict(self.settings),
            "schema": self.labels.schema.to_json(),
            "habits": asdict(self.habits),
            "calibration": self.calibration.to_json(),
        }
        (folder / "joint.json").write_text(json.dumps(description))
        self.readers[0].features.save(folder)
        for number, network in enumerate(self.networks):
            network.encoder.describe(_encoder_folder(folder, number))
        save_tensors(nn.ModuleList(self.networks).state_dict(), folder / "weights.safetensors")

    @classmethod
    def load(cls, folder: Path) -> "JointModel":
        description = json.loads((folder / "joint.json").read_text())
        if description["format"] != FORMAT:
            raise UserError("This joint model was saved by another version of Annotope. Train it again.")
        settings = Settings(**description["settings"])
        model = cls(
            settings,
            Labels(Schema.from_json(description["schema"])),
            Habits(**description["habits"]),
            Features.load(settings, folder),
            [
                Encoder.blank(_encoder_folder(folder, number), settings)
                for number in range(len(settings.parts))
            ],
        )
        nn.ModuleList(model.networks).load_state_dict(load_file(folder / "weights.safetensors"))
        model.calibration = Calibration.from_json(description["calibration"])
        return model


def _encoder_folder(folder: Path, number: int) -> Path:
    return folder / (f"encoder-{number + 1}" if number else "encoder")
