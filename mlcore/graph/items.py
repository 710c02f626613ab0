"""Annotations and the graph that they form."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

Range = tuple[int, int]
"""Start and end, in Unicode code points; the end is excluded."""

LAYOUT_TYPES = frozenset({"Title", "Paragraph"})
"""Spans that describe the page. They are kept and exported, but never learned, suggested or scored."""


class Kind(StrEnum):
    SPAN = "span"
    RELATION = "relation"
    EVENT = "event"
    ATTRIBUTE = "attribute"
    CONCEPT = "concept"
    EQUIVALENCE = "equivalence"
    NOTE = "note"


class Layer(StrEnum):
    """What a review can declare complete."""

    ENTITIES = "entities"
    RELATIONS = "relations"
    EVENTS = "events"
    CONCEPTS = "concepts"


_KINDS = {kind.value: kind for kind in Kind}


def base_role(role: str) -> str:
    """Drop the number by which standoff files tell repeats apart: `Theme2` is a second `Theme`."""
    return role.rstrip("0123456789") or role


class Item(NamedTuple):
    """One annotation. Its kind says which fields it uses:

    span         fragments, in the order in which they were written
    relation     args: two (role, key) pairs, source first
    event        target: the trigger span's key, or "" for none; args: (role, key) pairs
    attribute    target; value, or "" for a flag
    concept      target; type: the resource (an ontology's name); value: the concept id; label: its name
    equivalence  args: ("", key) for each member
    note         target; value: the text
    """

    key: str
    kind: Kind
    type: str
    fragments: tuple[Range, ...] = ()
    target: str = ""
    args: tuple[tuple[str, str], ...] = ()
    value: str = ""
    label: str = ""
    score: float | None = None
    """A model's probability that the item is right as a whole, with all that it refers to."""
    standoff_id: str = ""
    """The id that it was imported with, which exports keep."""
    form: str = ""
    """How it was written: "a1" or "a2" for the file that a span came from; for an N line that is not brat's
    plain `Reference`, "Referent" (the shared tasks' form) or "type:" and its first word. PubTator and BioC
    readers note their own spellings of concept ids here."""

    @property
    def references(self) -> tuple[str, ...]:
        keys = tuple([key for _, key in self.args]) if self.args else ()
        return (self.target, *keys) if self.target else keys

    @property
    def is_layout(self) -> bool:
        return self.kind is Kind.SPAN and self.type in LAYOUT_TYPES

    def overlaps(self, other: "Item") -> bool:
        """Whether two spans share any text."""
        return any(a < d and c < b for a, b in self.fragments for c, d in other.fragments)

    def repointed(self, new_key: Callable[[str], str]) -> "Item":
        """The same item with each reference mapped through `new_key`."""
        if self.kind is Kind.SPAN:
            return self
        return self._replace(
            target=self.target and new_key(self.target),
            args=tuple([(role, new_key(key)) for role, key in self.args]),
        )

    def to_json(self) -> dict[str, Any]:
        """Empty fields are left out."""
        return {name: value for name, value in zip(self._fields, self, strict=True) if value or value == 0}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Item":
        get = data.get
        return cls(
            data["key"],
            _KINDS[data["kind"]],
            data["type"],
            tuple([(start, end) for start, end in data["fragments"]]) if "fragments" in data else (),
            get("target", ""),
            tuple([(role, key) for role, key in data["args"]]) if "args" in data else (),
            get("value", ""),
            get("label", ""),
            get("score"),
            get("standoff_id", ""),
            get("form", ""),
        )


class CycleError(ValueError):
    def __init__(self, key: str) -> None:
        super().__init__(f"{key} refers to itself, directly or through other items")
        self.key = key


class Graph(dict[str, Item]):
    """The annotations of one text, by key. Every reference resolves, and none forms a cycle."""

    @classmethod
    def of(cls, items: Iterable[Item]) -> "Graph":
        return cls({item.key: item for item in items})

    @classmethod
    def from_json(cls, data: Iterable[dict[str, Any]]) -> "Graph":
        return cls.of(map(Item.from_json, data))

    def to_json(self) -> list[dict[str, Any]]:
        return [item.to_json() for item in self.values()]

    def add(self, item: Item) -> Item:
        self[item.key] = item
        return item

    def of_kind(self, kind: Kind) -> list[Item]:
        return [item for item in self.values() if item.kind is kind]

    def trigger_keys(self) -> set[str]:
        return {item.target for item in self.values() if item.kind is Kind.EVENT and item.target}

    def entities(self) -> list[Item]:
        """Spans that are neither triggers nor layout."""
        triggers = self.trigger_keys()
        return [span for span in self.of_kind(Kind.SPAN) if span.key not in triggers and not span.is_layout]

    def anchor(self, key: str) -> Item:
        """The span that stands for an item in the text: an event's trigger, else the item itself."""
        item = self[key]
        return self[item.target] if item.kind is Kind.EVENT and item.target else item

    def in_order(self, keys: Iterable[str] | None = None) -> Iterator[Item]:
        """The items under `keys` (all by default) and what they need, each after all that it refers to."""
        done: set[str] = set()
        for root in self if keys is None else keys:
            if root in done:
                continue
            item = self[root]
            if item.kind is Kind.SPAN or done.issuperset(item.references):
                done.add(root)
                yield item
                continue
            # An explicit stack, because a file can nest events deeper than Python recurses.
            path = {root: iter(item.references)}
            while path:
                key = next(reversed(path))
                needed = next((ref for ref in path[key] if ref not in done), None)
                if needed is None:
                    del path[key]
                    done.add(key)
                    yield self[key]
                elif needed in path:
                    raise CycleError(needed)
                else:
                    path[needed] = iter(self[needed].references)

    def with_needs(self, keys: Iterable[str]) -> "Graph":
        return Graph.of(self.in_order(keys))

    def without(self, keys: Container[str]) -> "Graph":
        return Graph({key: item for key, item in self.items() if key not in keys})

    def dependents(self, keys: Iterable[str]) -> set[str]:
        """`keys` and everything that refers to them, however indirectly."""
        found = set(keys)
        if not found:
            return found
        users = defaultdict(list)
        for item in self.values():
            for reference in item.references:
                users[reference].append(item.key)
        waiting = list(found)
        while waiting:
            fresh = set(users[waiting.pop()]) - found
            found |= fresh
            waiting += fresh
        return found

    def extents(self) -> dict[str, Range]:
        """For each item, the stretch of text from its first piece of evidence to its last."""
        extents: dict[str, Range] = {}
        for item in self.in_order():
            ranges = item.fragments or [extents[key] for key in item.references] or [(0, 0)]
            extents[item.key] = (min(ranges)[0], max([end for _, end in ranges]))
        return extents

    def layers(self) -> dict[str, Layer]:
        """Each item's layer. Triggers go with events; attributes and notes with what they describe."""
        triggers = self.trigger_keys()
        layers: dict[str, Layer] = {}
        for item in self.in_order():
            if item.kind is Kind.SPAN:
                layers[item.key] = Layer.EVENTS if item.key in triggers else Layer.ENTITIES
            else:
                layers[item.key] = _LAYER_OF_KIND.get(item.kind) or layers[item.target]
        return layers


_LAYER_OF_KIND = {
    Kind.RELATION: Layer.RELATIONS,
    Kind.EQUIVALENCE: Layer.RELATIONS,
    Kind.EVENT: Layer.EVENTS,
    Kind.CONCEPT: Layer.CONCEPTS,
}


def quoted_text(span: Item, text: str) -> str:
    """A span's words on one line, its fragments joined by a space."""
    return " ".join(" ".join([text[start:end] for start, end in span.fragments]).split())
