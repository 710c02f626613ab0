"""Kinder ways to count, for schemas drawn from a large ontology (Lévy et al. 2014, section 3.2.1)."""

from collections import defaultdict
from collections.abc import Mapping

from mlcore.graph.items import Graph, Item
from mlcore.scoring import Counts

LENIENT_MEASURES = {
    "al1": "spans that overlap, with the same type or the same bounds (the paper's AL1)",
    "parent": "spans with exact bounds, and the right type or its parent",
}


class LenientScores:
    def __init__(self, parents: Mapping[str, set[str]]) -> None:
        self._parents = parents
        self.by_type: dict[str, dict[str, Counts]] = defaultdict(lambda: defaultdict(Counts))
        """By measure, such as "triggers-al1"."""

    def add(self, gold: Graph, predicted: Graph) -> None:
        for name, wanted, found in zip(
            ("mentions", "triggers"), _spans(gold), _spans(predicted), strict=True
        ):
            for rule, fits in (("al1", self._fits_al1), ("parent", self._fits_parent)):
                counts = self.by_type[f"{name}-{rule}"]
                # Exact matches first, so that a near miss cannot take the place of a hit.
                exact = wanted.keys() & found.keys()
                free = [span for place, span in found.items() if place not in exact]
                for place, span in wanted.items():
                    partner = None if place in exact else next((s for s in free if fits(span, s)), None)
                    if partner:
                        free.remove(partner)
                    hit = int(place in exact or partner is not None)
                    counts[span.type] += Counts(1, hit, hit, hit)
                for span in free:
                    counts[span.type].predicted += 1

    @staticmethod
    def _fits_al1(gold: Item, guess: Item) -> bool:
        is_alike = gold.type == guess.type or sorted(gold.fragments) == sorted(guess.fragments)
        return is_alike and gold.overlaps(guess)

    def _fits_parent(self, gold: Item, guess: Item) -> bool:
        return sorted(gold.fragments) == sorted(guess.fragments) and guess.type in self._parents.get(
            gold.type, ()
        )


def _spans(graph: Graph) -> list[dict[object, Item]]:
    groups = graph.entities(), [graph[key] for key in sorted(graph.trigger_keys())]
    return [{(span.type, tuple(sorted(span.fragments))): span for span in group} for group in groups]
