"""Turning raw scores into probabilities, and choosing each layer's threshold, on held-out text.

The held-out set may be a few documents, or none. So both start from values that suit the public corpora,
and move as far as the evidence carries them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import exp
from operator import mul
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from mlcore.engine import Example, confident
from mlcore.graph.fingerprints import fingerprints
from mlcore.graph.items import Graph, Kind, Layer
from mlcore.graph.schema import Schema
from mlcore.joint.evidence import evidence_for
from mlcore.scoring import Counts, Scores

Curve = tuple[float, ...]
"""A weight for each field of `Evidence`. A fine-tuned network is too sure of itself: slopes are below 1."""

USUAL_CURVES: dict[str, Curve] = {
    "span": (0.48, -0.25, 0, -0.45),
    "trigger": (0.6, -0.3, 0, 0),
    "relation": (0.5, -0.75, -2.0, -0.95),
    "event": (0.63, -1.1, -1, 0),
    "attribute": (0.6, -0.3, 0, 0),
}
USUAL_THRESHOLDS = {
    "ser": {Layer.ENTITIES: 0.36, Layer.RELATIONS: 0.36, Layer.EVENTS: 0.15},
    "f1": {Layer.ENTITIES: 0.36, Layer.RELATIONS: 0.27, Layer.EVENTS: 0.15},
}
_CURVE_STIFFNESS = np.array([60.0, 15.0, 2.0, 4.0])
_HALF_TRUSTED_AT = 400
"""With this many confirmed items in a layer, its threshold lies halfway from the usual to the best seen."""
_GRID = np.linspace(0.05, 0.75, 15)


@dataclass(frozen=True)
class Calibration:
    curves: dict[str, Curve] = field(default_factory=dict)
    thresholds: dict[Layer, float] = field(default_factory=dict)

    def apply(self, text: str, graph: Graph) -> Graph:
        calibrated, curves = Graph(graph), USUAL_CURVES | self.curves
        for item, curve, evidence in evidence_for(text, graph):
            score = 1 / (1 + exp(-sum(map(mul, curves[curve], evidence))))
            # Nothing is likelier than what it rests on.
            for key in item.references:
                score = min(score, calibrated[key].score or 1.0)
            calibrated[item.key] = item._replace(score=max(round(score, 4), 1e-4))
        return calibrated

    @classmethod
    def fit(cls, trials: Sequence[tuple[Example, Graph]], schema: Schema, objective: str) -> "Calibration":
        """`trials` pairs held-out examples with uncalibrated predictions. Only reviewed text counts."""
        outcomes = defaultdict(list)
        for example, graph in trials:
            right, found = set(fingerprints(example.graph, schema).values()), fingerprints(graph, schema)
            settled = example.coverage.settled_keys(graph)
            for item, curve, evidence in evidence_for(example.text, graph):
                if item.key in settled:
                    outcomes[curve].append((*evidence, found[item.key] in right))
        curves = {curve: _platt(np.array(rows), USUAL_CURVES[curve]) for curve, rows in outcomes.items()}
        calibrated = [(example, cls(curves).apply(example.text, graph)) for example, graph in trials]
        usual = USUAL_THRESHOLDS[objective]
        return cls(curves, {layer: _threshold(calibrated, layer, objective, usual[layer]) for layer in usual})

    def to_json(self) -> dict[str, Any]:
        return {"curves": self.curves, "thresholds": self.thresholds}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Calibration":
        return cls(
            {curve: tuple(weights) for curve, weights in data["curves"].items()},
            {Layer(layer): threshold for layer, threshold in data["thresholds"].items()},
        )


def _platt(outcomes: np.ndarray, usual: Curve) -> Curve:
    inputs, right = outcomes[:, :-1], outcomes[:, -1]

    def cost(curve: np.ndarray) -> tuple[float, np.ndarray]:
        logits, strayed = inputs @ curve, curve - usual
        loss = (np.logaddexp(0, logits) - right * logits).sum() + _CURVE_STIFFNESS @ strayed**2 / 2
        return loss, (expit(logits) - right) @ inputs + _CURVE_STIFFNESS * strayed

    return tuple(minimize(cost, usual, jac=True, bounds=[(0.1, 3), *[(-5, 5)] * 3]).x.tolist())


def _threshold(trials: Sequence[tuple[Example, Graph]], layer: Layer, objective: str, usual: float) -> float:
    measures = {Layer.ENTITIES: ["mentions"], Layer.EVENTS: ["events", "triggers"]}.get(layer)
    merits, gold = [], 0
    for threshold in _GRID:
        scores = Scores()
        for example, graph in trials:
            # Trials with given entities say nothing of how well entities are found.
            if layer is not Layer.ENTITIES or all(
                span.score is not None for span in graph.of_kind(Kind.SPAN)
            ):
                only_this = dict.fromkeys(Layer, 2.0) | {layer: float(threshold)}
                scores.add(example.graph, confident(graph, only_this), example.coverage)
        totals: list[Counts] = [
            scores.total(m) for m in measures or ["slots" if objective == "ser" else "links"]
        ]
        gold = totals[0].gold
        merits.append(-totals[0].ser if not measures and objective == "ser" else sum(t.f1 for t in totals))
    # The middle of the high ground, since the very best point of a small sample is mostly luck.
    weights = np.exp((np.array(merits) - max(merits)) / 0.01)
    trust = gold / (gold + _HALF_TRUSTED_AT)
    return round(usual + trust * (float(np.average(_GRID, weights=weights)) - usual), 3)
