"""From trained models to a whole annotation graph, in the schema as it stands today."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from pathlib import Path
from typing import Protocol

from mlcore.engine import Model, Request
from mlcore.graph.items import Graph, Item, Kind, Layer
from mlcore.graph.renaming import renamed, renaming
from mlcore.graph.schema import Schema
from mlcore.graph.validation import violation

_WORTH_A_KEY = {Layer.ENTITIES: 0.42, Layer.RELATIONS: 0.35, Layer.EVENTS: 0.13}
"""Below these scores, suggestions cost more actions than they save: see docs/benchmarks/curation.md."""


class ConceptLinker(Protocol):
    @property
    def threshold(self) -> float: ...

    def link(self, text: str, graph: Graph) -> Graph: ...

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Trained:
    model: Model
    schema: Schema
    """The one that it was trained under."""
    linker: ConceptLinker | None = None

    def predict(self, requests: Sequence[Request], schema: Schema) -> list[Graph]:
        to_model, from_model = renaming(schema, self.schema), renaming(self.schema, schema)

        def understood(request: Request) -> Request:
            given = renamed(Graph.of(request.given), to_model).values()
            return replace(request, given=tuple(span for span in given if self.schema.span_type(span.type)))

        graphs = self.model.predict([understood(request) for request in requests])
        if self.linker:
            graphs = [self.linker.link(r.text, graph) for r, graph in zip(requests, graphs, strict=True)]
        graphs = [
            Graph(renamed(graph, from_model) | Graph.of(request.given))
            for request, graph in zip(requests, graphs, strict=True)
        ]
        return graphs if schema == self.schema else [_within(schema, graph) for graph in graphs]


def _within(schema: Schema, graph: Graph) -> Graph:
    """Without the predictions that the schema no longer allows, or never did."""
    refused = (
        key for key, item in graph.items() if item.score is not None and violation(item, graph, schema)
    )
    kept = graph.without(graph.dependents(refused))
    return kept.without(kept.dependents(graph.trigger_keys() - kept.trigger_keys()))


@dataclass(frozen=True)
class Predictor:
    """One model finds the entities. The same or another links them, taking them as given."""

    entities: Trained
    links: Trained
    schema: Schema

    @property
    def thresholds(self) -> Mapping[Layer, float]:
        chosen = dict.fromkeys(Layer, 0.5) | dict(self.links.model.thresholds)
        chosen[Layer.ENTITIES] = self.entities.model.thresholds.get(Layer.ENTITIES, 0.5)
        return chosen | ({Layer.CONCEPTS: self.links.linker.threshold} if self.links.linker else {})

    @property
    def shown_from(self) -> Mapping[Layer, float]:
        """What the editor offers by default."""
        return {layer: max(least, _WORTH_A_KEY.get(layer, 0)) for layer, least in self.thresholds.items()}

    def predict(self, requests: Sequence[Request]) -> list[Graph]:
        if self.entities is self.links:
            return self.links.predict(requests, self.schema)
        first_pass = replace(self.entities, linker=None).predict(requests, self.schema)
        found = [[_set_apart(span) for span in graph.entities()] for graph in first_pass]
        least = self.thresholds[Layer.ENTITIES]
        second = [
            Request(
                request.text,
                tuple(
                    span._replace(score=None) for span in spans if span.score is None or span.score >= least
                ),
                ((0, len(request.text)),),
            )
            for request, spans in zip(requests, found, strict=True)
        ]
        return list(map(_with_entity_doubt, self.links.predict(second, self.schema), found))


def _set_apart(span: Item) -> Item:
    """Under a key that the second model cannot also make up."""
    return span if span.score is None else span._replace(key=f"entity-{span.key}")


def _with_entity_doubt(links: Graph, entities: list[Item]) -> Graph:
    """A link is right only if its entities are, which the model that took them as given did not weigh."""
    scores = {span.key: span.score for span in entities if span.score is not None}
    doubtful: dict[str, set[str]] = {}
    graph = Graph.of(entities)
    for item in links.in_order():
        own = {item.key} & scores.keys() if item.kind is Kind.SPAN else set()
        doubtful[item.key] = own.union(*(doubtful[key] for key in item.references))
        if item.score is not None:
            graph.add(item._replace(score=item.score * prod(scores[key] for key in doubtful[item.key])))
    return graph
