"""Everything that can be chosen about a joint model, and the presets that choose it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import Flag, auto
from itertools import product
from typing import Any

from mlcore.engine import Options
from mlcore.errors import UserError


class Task(Flag):
    MENTIONS = auto()
    LINKS = auto()
    BOTH = MENTIONS | LINKS


@dataclass(frozen=True)
class Settings:
    """docs/joint-engine.md says what each one does."""

    encoder: str = "intfloat/e5-small-v2"
    companions: str = ""
    layers: int = 0
    window: int = 192
    transformer: bool = True

    dot_flag: bool = True
    capitalisation: bool = True
    shape: bool = True
    dictionary: bool = True
    pos: bool = False
    dependency: bool = False
    word_vectors: str = ""

    span_head: bool = True
    widest_span: int = 10
    link_context: bool = True
    joint: bool = True

    epochs: int = 16
    least_steps: int = 200
    step_words: int = 200
    learning_rate: float = 0.0
    head_learning_rate: float = 1e-3
    layer_decay: float = 1.0
    dropout: float = 0.1
    masking: float = 0.08
    swapping: float = 0.2
    adversarial: float = 0.03
    given_share: float = 0.6

    agreement: float = 0.3
    objective: str = "auto"

    @property
    def parts(self) -> list[tuple[str, Task]]:
        """The encoder of each network, and what that network learns."""
        encoders = [self.encoder, *filter(None, map(str.strip, self.companions.split(",")))]
        tasks = [Task.BOTH] if self.joint else [Task.MENTIONS, Task.LINKS]
        return list(product(encoders, tasks))


PRESETS = {
    "fast": Settings(),
    "best": Settings("sentence-transformers/all-mpnet-base-v2", companions=Settings.encoder, epochs=12),
}
OBJECTIVES = ("auto", "ser", "f1")
_RANGES = {
    "layers": (0, 200),
    "window": (16, 8192),
    "widest_span": (1, 40),
    "epochs": (1, 1000),
    "least_steps": (0, 100_000),
    "step_words": (1, 100_000),
    "learning_rate": (0, 0.1),
    "head_learning_rate": (0, 0.1),
    "layer_decay": (0.1, 1),
    "dropout": (0, 0.9),
    "masking": (0, 0.9),
    "swapping": (0, 1),
    "adversarial": (0, 1),
    "given_share": (0, 0.9),
    "agreement": (0, 1),
}


def settings_for(options: Options) -> Settings:
    preset = PRESETS.get(options.preset or "fast")
    if preset is None:
        raise UserError(f"The joint engine has no preset {options.preset!r}. Choose {' or '.join(PRESETS)}.")
    # Whoever names an encoder may have no network, and expects no other to be fetched.
    if encoder := options.settings.get("encoder", options.encoder):
        preset = replace(preset, encoder=encoder, companions="")
    return overridden(preset, options.settings)


def overridden(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    """Values may come as text, as they do from a command line."""
    names = [field.name for field in fields(Settings)]
    for name, value in overrides.items():
        if name not in names:
            raise UserError(f"The joint engine has no setting {name!r}. It has: {', '.join(names)}.")
        settings = replace(settings, **{name: _checked(name, value, type(getattr(Settings(), name)))})
    if settings.objective not in OBJECTIVES:
        raise UserError(f"The setting objective must be one of {', '.join(OBJECTIVES)}.")
    return settings


def _checked(name: str, written: Any, kind: type) -> Any:
    wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[kind]
    try:
        value = json.loads(written.lower()) if isinstance(written, str) and kind is not str else written
    except ValueError:
        value = None
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise UserError(f"The setting {name} must be {wanted}, not {written!r}.")
    if name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1]:
        raise UserError(f"The setting {name} must be between {_RANGES[name][0]} and {_RANGES[name][1]}.")
    return kind(value)
