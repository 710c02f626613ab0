"""Running a trained encoder fast on a CPU.

OpenVINO fuses its operations and picks the precision that suits the processor: bfloat16 where that is native.
"""

import logging
import os
import threading
import warnings

import torch
from torch import Tensor

from mlcore.joint.encoder import Encoder, Transformer
from mlcore.joint.network import Body

# Importing OpenVINO would otherwise report to its maker.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino

logger = logging.getLogger(__name__)

_TOLERANCE = 0.1
"""Of a token vector's length. Single numbers stray further in bfloat16, and a wrong trace far further."""


class CompiledBody:
    def __init__(self, encoder: Encoder) -> None:
        with warnings.catch_warnings(action="ignore"), torch.inference_mode(False), torch.no_grad():
            shapes = [[-1, -1, encoder.input_width], [-1, -1]]
            model = openvino.convert_model(encoder.body, example_input=_sample(encoder, 2, 8), input=shapes)
        # Pinned threads would fight with the other workers for the first cores.
        tuning = {"INFERENCE_NUM_THREADS": torch.get_num_threads(), "ENABLE_CPU_PINNING": False}
        self._compiled = openvino.compile_model(model, "CPU", tuning)
        self._busy = threading.Lock()

    def __call__(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        with self._busy:
            return torch.from_numpy(self._compiled([embeddings.numpy(), mask.numpy()])[0])


def fastest_body(encoder: Encoder) -> Body:
    """Any architecture may be named as the encoder, and some do not survive tracing. Those stay in torch."""
    if encoder.embeddings.weight.device.type != "cpu" or not isinstance(encoder.body, Transformer):
        return encoder.body
    embeddings, mask = _sample(encoder, 3, 12)
    try:
        compiled = CompiledBody(encoder)
        with torch.no_grad():
            found, wanted = (body(embeddings, mask)[mask.bool()] for body in (compiled, encoder.body))
        errors = (found - wanted).norm(dim=1) / wanted.norm(dim=1)
        torch.testing.assert_close(errors, torch.zeros_like(errors), rtol=0, atol=_TOLERANCE)
    except Exception:
        logger.warning("OpenVINO cannot run this encoder, so predictions will be slower.", exc_info=True)
        return encoder.body
    return compiled


def _sample(encoder: Encoder, rows: int, length: int) -> tuple[Tensor, Tensor]:
    """A padded batch, so that tracing takes the path that masks."""
    words = encoder.tokenizer.encode("The cells were grown in milk for two days. " * rows * length).ids
    mask = torch.ones(rows, length, dtype=torch.long)
    mask[-1, length // 2 :] = 0
    return encoder.embeddings(torch.tensor(words[: rows * length]).view(rows, length)), mask
