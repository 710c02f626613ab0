"""The pretrained transformer (the paper's section 2.2), from Hugging Face or from a saved model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from mlcore.errors import UserError
from mlcore.joint.layers import Dropout
from mlcore.joint.settings import Settings

# Its reports of unused and missing weights are expected here, and would only alarm.
logging.set_verbosity_error()
logging.disable_progress_bar()

_DROPOUT_SETTINGS = ("attention_probs_dropout_prob", "attention_dropout")


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def reduced_precision(device: torch.device) -> torch.autocast:
    """bfloat16 where the hardware has it. Emulated, it is slower than float32."""
    if device.type == "cpu":
        native = torch.cpu._is_avx512_bf16_supported()
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


@contextmanager
def fetching(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot load the encoder {name!r}. Check its name, and that this machine can reach "
            "huggingface.co; or download it elsewhere and give its folder as the encoder. "
            "The pipeline engine needs no download. "
            f"({str(error).strip().splitlines()[0]})"
        ) from error


def cheapen_dropout(model: nn.Module, rate: float) -> None:
    """Attention gets none: its masks are the largest, and it does without."""
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Dropout) and child.p:
                setattr(parent, name, Dropout(rate))


def configuration(name: str) -> Any:
    config = AutoConfig.from_pretrained(name, trust_remote_code=False)
    if config.is_encoder_decoder:
        raise UserError(f"{name} is a text generator. Choose an encoder such as BERT, RoBERTa or MPNet.")
    config.update({setting: 0.0 for setting in _DROPOUT_SETTINGS if hasattr(config, setting)})
    return config


class Encoder(nn.Module):
    """Takes embeddings rather than token numbers, so that features can be added to them first."""

    def __init__(self, model: Any, tokenizer: Any, settings: Settings) -> None:
        super().__init__()
        self._config, self._pretrained_tokenizer = model.config, tokenizer
        self.tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        probe = self.tokenizer.encode("a")
        inner = [at for at, special in enumerate(probe.special_tokens_mask) if not special]
        self.opening, self.closing = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self.mask_token: int = tokenizer.mask_token_id or tokenizer.unk_token_id or 0
        # RoBERTa and its kin keep two positions to themselves.
        positions = getattr(model.config, "max_position_embeddings", settings.window + 2) - 2
        self.window = min(settings.window, positions) - len(self.opening) - len(self.closing)

        # Frozen: most tokens never occur in a small corpus, and must stay in step with those that do.
        self.embeddings = model.get_input_embeddings().requires_grad_(False)
        self.input_width: int = self.embeddings.embedding_dim
        self.width: int = model.config.hidden_size
        model.set_input_embeddings(None)
        if hasattr(model, "pooler"):
            model.pooler = None
        cheapen_dropout(model, settings.dropout)
        self.body = Transformer(model) if settings.transformer else BiLstm(self.input_width, self.width)

    @classmethod
    def pretrained(cls, name: str, settings: Settings) -> "Encoder":
        with fetching(name):
            config = configuration(name)
            config.num_hidden_layers = min(
                config.num_hidden_layers, settings.layers or config.num_hidden_layers
            )
            # On a CPU the fused attention's gradient is the slower one.
            attention = "eager" if best_device().type == "cpu" else None
            model = AutoModel.from_pretrained(
                name,
                config=config,
                dtype=torch.float32,
                attn_implementation=attention,
                trust_remote_code=False,
            )
            return cls(model, AutoTokenizer.from_pretrained(name, trust_remote_code=False), settings)

    @classmethod
    def blank(cls, folder: Path, settings: Settings) -> "Encoder":
        """The encoder that `describe` wrote down, awaiting its weights."""
        model = AutoModel.from_config(
            configuration(str(folder)), attn_implementation="eager", trust_remote_code=False
        )
        return cls(model, AutoTokenizer.from_pretrained(folder, trust_remote_code=False), settings)

    def describe(self, folder: Path) -> None:
        self._config.save_pretrained(folder)
        self._pretrained_tokenizer.save_pretrained(folder)


class Transformer(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        return self.model(inputs_embeds=embeddings, attention_mask=mask).last_hidden_state


class BiLstm(nn.Module):
    """The transformer's stand-in in the paper's ablation. It keeps the pretrained token embeddings."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.before = nn.Sequential(nn.LayerNorm(input_width), Dropout(0.3))
        self.lstm = nn.LSTM(input_width, width // 2, batch_first=True, bidirectional=True)
        self.after = nn.LayerNorm(width)

    def forward(self, embeddings: Tensor, mask: Tensor) -> Tensor:
        with torch.autocast(embeddings.device.type, enabled=False):
            packed = pack_padded_sequence(
                self.before(embeddings), mask.sum(1).cpu(), True, enforce_sorted=False
            )
            return self.after(pad_packed_sequence(self.lstm(packed)[0], True, total_length=mask.shape[1])[0])
