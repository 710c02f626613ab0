"""Comparing predicted graphs with gold ones. Scores are counts, so they add up over documents and types."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from mlcore.graph.coverage import Coverage
from mlcore.graph.items import Graph, Item, Kind, base_role

MEASURES = {
    "mentions": "entities: exact type and fragments",
    "triggers": "event triggers: exact type and fragments",
    "links": "relations: exact type and arguments, an event standing for its trigger",
    "slots": "relations with credit for overlapping arguments, as in the Bacteria Biotope task",
    "arguments": "trigger, role and argument",
    "events": "whole events, nested ones compared throughout",
    "graph": "whole events and relations together",
}

Facts = dict[str, set[tuple[str, Hashable]]]
"""By measure: each thing to be found, as its type and the rest of its content."""


@dataclass
class Counts:
    gold: int = 0
    predicted: int = 0
    correct: float = 0
    paired: int = 0
    """Predictions that met a gold item, in full or in part."""

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.gold + other.gold,
            self.predicted + other.predicted,
            self.correct + other.correct,
            self.paired + other.paired,
        )

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.gold + self.predicted, 1)

    @property
    def ser(self) -> float:
        """Slot error rate: misses, inventions and the shortfall of partial matches, per gold item."""
        missed, invented = self.gold - self.paired, self.predicted - self.paired
        return (missed + invented + self.paired - self.correct) / max(self.gold, 1)


class Scores:
    def __init__(self, pairs: Iterable[tuple[Graph, Graph]] = ()) -> None:
        self.by_type: dict[str, dict[str, Counts]] = {measure: defaultdict(Counts) for measure in MEASURES}
        for gold, predicted in pairs:
            self.add(gold, predicted)

    def add(self, gold: Graph, predicted: Graph, coverage: Coverage | None = None) -> None:
        """Count one document; with `coverage`, only where it has been reviewed."""
        gold_keys = coverage.settled_keys(gold) if coverage else gold.keys()
        predicted_keys = coverage.settled_keys(predicted) if coverage else predicted.keys()
        self.add_items(gold, gold_keys, predicted, predicted_keys)

    def add_items(
        self, gold: Graph, gold_keys: Iterable[str], predicted: Graph, predicted_keys: Iterable[str]
    ) -> None:
        wanted_items, found_items = [gold[k] for k in gold_keys], [predicted[k] for k in predicted_keys]
        shapes: dict[Hashable, int] = {}
        wanted, found = _facts(gold, wanted_items, shapes), _facts(predicted, found_items, shapes)
        for measure in wanted:
            for type_name, _ in wanted[measure]:
                self.by_type[measure][type_name].gold += 1
            for fact in found[measure]:
                hit = int(fact in wanted[measure])
                self.by_type[measure][fact[0]] += Counts(0, 1, hit, hit)
        for type_name, counts in _slots(gold, wanted_items, predicted, found_items):
            self.by_type["slots"][type_name] += counts

    def total(self, measure: str) -> Counts:
        return sum(self.by_type[measure].values(), Counts())

    def summary(self) -> dict[str, dict[str, float]]:
        return summary_of(self.by_type)


def summary_of(by_type: dict[str, dict[str, Counts]]) -> dict[str, dict[str, float]]:
    """The totals of each measure that has any gold items."""
    report = {}
    for measure, counts in by_type.items():
        total = sum(counts.values(), Counts())
        if total.gold:
            row = {"precision": total.precision, "recall": total.recall, "f1": total.f1}
            row |= {"ser": total.ser} if measure == "slots" else {}
            report[measure] = {name: round(value, 4) for name, value in row.items()} | {"gold": total.gold}
    return report


def _place(graph: Graph, key: str) -> Hashable:
    anchor = graph.anchor(key)
    return anchor.type, tuple(sorted(anchor.fragments))


def _facts(graph: Graph, items: list[Item], shapes: dict[Hashable, int]) -> Facts:
    # Each distinct nested structure gets a number, so that comparing two costs the same at any depth.
    whole: dict[str, int] = {}
    for item in graph.in_order():
        shape = _place(graph, item.key)
        if item.kind is Kind.EVENT:
            shape = shape, frozenset((base_role(role), whole[key]) for role, key in item.args)
        whole[item.key] = shapes.setdefault(shape, len(shapes))

    facts: Facts = {measure: set() for measure in MEASURES if measure != "slots"}
    triggers = graph.trigger_keys()
    for item in items:
        place = _place(graph, item.key)
        if item.kind is Kind.SPAN and item.key not in triggers and not item.is_layout:
            facts["mentions"].add((item.type, place))
        elif item.kind is Kind.EVENT:
            name = graph.anchor(item.key).type
            facts["triggers"].add((name, place))
            facts["arguments"].update(
                (base_role(role), (place, _place(graph, key))) for role, key in item.args
            )
            facts["events"].add((name, whole[item.key]))
            facts["graph"].add((name, whole[item.key]))
        elif item.kind is Kind.RELATION:
            facts["links"].add((item.type, tuple(_place(graph, key) for key in item.references)))
            facts["graph"].add((item.type, tuple(whole[key] for key in item.references)))
    return facts


def _overlap(one: Item, other: Item) -> float:
    """The Jaccard index of two spans' characters, or 0 if their types differ."""
    if one.type != other.type or not one.overlaps(other):
        return 0.0
    ours, theirs = ({i for start, end in span.fragments for i in range(start, end)} for span in (one, other))
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _slots(
    gold: Graph, wanted_items: list[Item], predicted: Graph, found_items: list[Item]
) -> Iterator[tuple[str, Counts]]:
    """Pair relations greedily, closest first. A gold argument may be met through any equivalent of it."""
    equivalents = {
        _place(gold, key): [gold.anchor(member) for member in group.references]
        for group in gold.of_kind(Kind.EQUIVALENCE)
        for key in group.references
    }
    wanted = [item for item in wanted_items if item.kind is Kind.RELATION]
    found = [item for item in found_items if item.kind is Kind.RELATION]
    found_ends = [[predicted.anchor(key) for key in guess.references] for guess in found]
    matches = []
    for row, relation in enumerate(wanted):
        sources, targets = (
            equivalents.get(_place(gold, key), [gold.anchor(key)]) for key in relation.references
        )
        for column, (source, target) in enumerate(found_ends):
            if found[column].type == relation.type and (credit := max(_overlap(s, source) for s in sources)):
                credit *= max(_overlap(t, target) for t in targets)
                if credit:
                    matches.append((-credit, row, column))
    free_rows, free_columns = set(range(len(wanted))), set(range(len(found)))
    for cost, row, column in sorted(matches):
        if row in free_rows and column in free_columns:
            free_rows.remove(row)
            free_columns.remove(column)
            yield wanted[row].type, Counts(correct=-cost, paired=1)
    yield from ((relation.type, Counts(gold=1)) for relation in wanted)
    yield from ((guess.type, Counts(predicted=1)) for guess in found)
