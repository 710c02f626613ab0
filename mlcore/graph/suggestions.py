"""What to offer a curator: a pure function of what was proposed and what has been decided."""

from collections.abc import Iterable
from typing import NamedTuple

from mlcore.graph.coverage import Coverage
from mlcore.graph.fingerprint_index import FingerprintIndex
from mlcore.graph.fingerprints import fingerprint, fingerprints
from mlcore.graph.items import Graph, Item, Kind
from mlcore.graph.ledger import Ledger
from mlcore.graph.renaming import FormerMarks
from mlcore.graph.schema import Category, Schema
from mlcore.graph.validation import violation

_PREFIX, _TIE_BREAKER = "s", "x"


class Proposals(NamedTuple):
    """A prediction keyed by fingerprint, so that a suggestion has one key in every prediction."""

    graph: Graph
    context: frozenset[str] = frozenset()
    """Items that were confirmed already, and are here only for others to refer to."""

    @classmethod
    def of(cls, graph: Graph, context: Iterable[str], schema: Schema) -> "Proposals":
        keys = {key: _PREFIX + mark for key, mark in fingerprints(graph, schema).items()}
        keyed = Graph.of(
            graph[old].repointed(keys.__getitem__)._replace(key=new) for old, new in keys.items()
        )
        return cls(keyed, frozenset(keys[key] for key in context))

    def joined(self, other: "Proposals") -> "Proposals":
        """Both together. Where they agree, this one's item stands."""
        graph = Graph(other.graph | self.graph)
        graph.update({key: other.graph[key] for key in self.context & other.graph.keys()})
        offered = (self.graph.keys() - self.context) | (other.graph.keys() - other.context)
        return Proposals(graph, frozenset(graph.keys() - offered))

    def find(self, fingerprint: str) -> Item | None:
        return self.graph.get(_PREFIX + fingerprint)


def proposal_key(suggestion_key: str) -> str:
    return suggestion_key.rstrip(_TIE_BREAKER)


def proposed_fingerprint(suggestion_key: str) -> str:
    """A suggestion's fingerprint as it was proposed, before any correction re-pointed it."""
    return proposal_key(suggestion_key).removeprefix(_PREFIX)


class Matching:
    """Proposals laid over a ledger: each is confirmed already, still open, or ruled out."""

    def __init__(self, proposals: Proposals, ledger: Ledger, schema: Schema) -> None:
        self._proposals, self._ledger, self._schema = proposals, ledger, schema
        self.known = Graph(ledger.items)
        """Confirmed items and open suggestions together."""
        self.fingerprints = FingerprintIndex(self.known, schema)
        self._former_marks = FormerMarks(self.known, schema)
        self.open = Graph()
        self.stands_for: dict[str, str] = {}
        """For each proposal that is not ruled out, its key in `known`."""

    def match(self, keys: Iterable[str] | None = None) -> "Matching":
        """Work out these proposals (all by default) and what they need."""
        for proposal in self._proposals.graph.in_order(keys):
            if key := self._place(proposal):
                self.stands_for[proposal.key] = key
        return self

    def _place(self, proposal: Item) -> str:
        as_proposed = mark = proposed_fingerprint(proposal.key)
        if same := self.fingerprints.keys_of(mark, proposal.type):
            return same[-1]
        item = proposal
        if references := proposal.references:
            if not all(key in self.stands_for for key in references):
                return ""
            item = proposal.repointed(self.stands_for.__getitem__)
            if item.kind is Kind.EVENT and item.target:
                item = item._replace(type=self.known[item.target].type)
            mark = fingerprint(item, self.fingerprints, self._schema)
            if same := self.fingerprints.keys_of(mark, item.type):
                return same[-1]
        for rejected in (mark, as_proposed, *self._former_marks.of(item)):
            if rejected in self._ledger.rejections:
                corrected = self._ledger.items.get(self._ledger.rejections[rejected])
                return corrected.key if corrected and corrected.kind is item.kind else ""
        if proposal.key in self._proposals.context or self._is_impossible(item, mark != as_proposed):
            return ""
        key = proposal.key
        while key in self.known:
            key += _TIE_BREAKER
        self.open[key] = item if key == item.key else item._replace(key=key)
        self.fingerprints.add(self.open[key], mark)
        return key

    def _is_impossible(self, item: Item, was_repointed: bool) -> bool:
        if was_repointed and item.kind is not Kind.EVENT and len(set(item.references)) < len(item.references):
            return True
        # An imported suggestion, which has no score, is shown even against the schema, lest it be lost.
        return (item.score is not None or was_repointed) and bool(violation(item, self.known, self._schema))


def suggestions(proposals: Proposals, ledger: Ledger, text: str, schema: Schema) -> Graph:
    """The open suggestions. They refer to each other and to the confirmed items, never repeating either."""
    if not proposals.graph:
        return Graph()
    matching = Matching(proposals, ledger, schema).match()
    offered = matching.open
    hidden = _already_described(offered, ledger.items)
    if ledger.reviews and offered:
        coverage = Coverage(text, ledger.reviews.values(), schema)
        hidden |= coverage.settled_keys(matching.known.with_needs(offered)) & offered.keys()
    hidden = offered.dependents(hidden)
    in_use = {key for item in offered.values() if item.key not in hidden for key in _triggers(item)}
    idle_triggers = {
        span.key
        for span in offered.of_kind(Kind.SPAN)
        if span.key not in in_use and span.score is not None and not schema.get(Category.ENTITY, span.type)
    }
    hidden |= offered.dependents(idle_triggers)
    return offered.without(hidden)


def _triggers(item: Item) -> tuple[str, ...]:
    return (item.target,) if item.kind is Kind.EVENT else ()


def _already_described(offered: Graph, confirmed: Graph) -> set[str]:
    """Rival values for an attribute, and rival concepts for a mention, that the curator has chosen."""
    described = (Kind.ATTRIBUTE, Kind.CONCEPT)
    chosen = {(item.kind, item.type, item.target) for item in confirmed.values() if item.kind in described}
    return {key for key, item in offered.items() if (item.kind, item.type, item.target) in chosen}
