"""A few invented, model-labelled sentences with every kind of structure that the joint engine learns."""

from dataclasses import replace
from itertools import product

from mlcore.engine import Example, Options, TrainingSet
from mlcore.graph.coverage import Coverage
from mlcore.graph.fingerprints import fingerprints
from mlcore.graph.items import Graph, Item, Kind, Layer
from mlcore.graph.schema import Schema
from mlcore.graph.schema_inference import Usage
from mlcore.ontology.concepts import Concept, Ontology

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS = (Layer.ENTITIES, Layer.RELATIONS, Layer.EVENTS)
MICROBES = ("Listeria", "Vibrio", "Bacillus", "Yersinia")
FOODS = ("milk", "cheese", "meat")
GENES = ("lacZ", "recA", "toxR")


def options(steps=1, **settings):
    small = {"layers": 1, "epochs": 1, "least_steps": steps, "step_words": 30, "head_learning_rate": 3e-3}
    return Options(encoder=ENCODER, settings=small | {"adversarial": 0} | settings)


def span(text, key, type_name, *phrases):
    fragments = tuple((text.index(phrase), text.index(phrase) + len(phrase)) for phrase in phrases)
    return Item(key, Kind.SPAN, type_name, fragments)


def lives_in(microbe, habitat):
    return Item(
        f"{microbe}-{habitat}", Kind.RELATION, "Lives_In", args=(("Who", microbe), ("Where", habitat))
    )


def nested(microbe, food):
    """A mention inside another, and a relation across sentences."""
    text = f"We studied {microbe}. It grows in goat {food}."
    spans = [("m", "Microbe", microbe), ("h", "Habitat", f"goat {food}"), ("g", "Habitat", "goat")]
    return text, Graph.of([*(span(text, *found) for found in spans), lives_in("m", "h")])


def discontinuous(microbe, food):
    text = f"{microbe} spoils fresh and frozen {food}."
    spans = [("m", "Microbe", microbe), ("a", "Habitat", "fresh", food), ("b", "Habitat", f"frozen {food}")]
    return text, Graph.of([*(span(text, *found) for found in spans), lives_in("m", "a"), lives_in("m", "b")])


def regulation(agent, gene, negated):
    text = f"Here {agent} {'never' if negated else 'always'} blocks the expression of {gene}."
    items = [
        span(text, "a", "Gene", agent),
        span(text, "g", "Gene", gene),
        span(text, "t1", "Expression", "expression"),
        span(text, "t2", "Inhibition", "blocks"),
        Item("e1", Kind.EVENT, "Expression", target="t1", args=(("Theme", "g"),)),
        Item("e2", Kind.EVENT, "Inhibition", target="t2", args=(("Cause", "a"), ("Theme", "e1"))),
    ]
    return text, Graph.of(items + [Item("n", Kind.ATTRIBUTE, "Negated", target="e2")] * negated)


DOCUMENTS = [
    *(make(microbe, food) for make in (nested, discontinuous) for microbe, food in product(MICROBES, FOODS)),
    *(regulation(a, b, negated) for a, b, negated in product(GENES, GENES, (False, True)) if a != b),
]
SCHEMA = Usage(graph for _, graph in DOCUMENTS).extend(Schema())
EXAMPLES = [Example(text, graph, Coverage.whole(text, LAYERS, SCHEMA)) for text, graph in DOCUMENTS]
HELD_OUT = [EXAMPLES[number] for number in (0, 13, 25)]
ONTOLOGY = Ontology("microbes", [Concept(f"M:{number}", name) for number, name in enumerate(MICROBES)])
DATA = TrainingSet(SCHEMA, [e for e in EXAMPLES if e not in HELD_OUT], HELD_OUT, [ONTOLOGY])
FEW = replace(DATA, examples=DATA.examples[::8], held_out=())


def content(graph, schema=SCHEMA):
    return set(fingerprints(graph, schema).values())


def scores(graph, least=0.2):
    prints = fingerprints(graph, SCHEMA)
    return {prints[key]: item.score for key, item in graph.items() if item.score >= least}
